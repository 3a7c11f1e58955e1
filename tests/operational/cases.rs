//! Programs with known outputs. Both back ends run each of them.

/// A program, and lines of `input => outputs`. Outputs are separated by ` ; `, and `!text` stands
/// for an error that has `text`.
pub type Case = (&'static str, &'static str);

/// `big` rejects what is no number, and `quiet` is false just at `noise`.
pub const SPEC: &str = "prop quiet : !noise\nprop small : Forall x . big(x) -> x < 10";

pub const CASES: &[Case] = &[
    (
        "on i(x: int) output o(x)
         on f(y: float) output o(y, y * 2, y * 1.0)
         On d(z: double) Output o(z, -z)
         ON b(p: bool, s: string) OUTPUT o(p, s)
         on none() output o(2.50, 007, -1, 1e3, .5f, 3L, true, \"a\\\"\\u00e9\", -9223372036854775808)",
        "i,007 => o,7
         i, +12  => o,12
         i,-0 => o,0
         i,-012 => o,-12
         i,12  => o,12
         i,-3000000000 => o,-3000000000
         i,2.5 => !`x` of `i` is \"2.5\", which is not an `int`
         i,9223372036854775808 => !not an `int`
         i, => !not an `int`
         i,1,2 => !`i` takes 1 value, but this event has 2
         f,17.0 => o,17,34,17
         f,0.1 => o,0.1,0.2,0.10000000149011612
         f,1e39 => !fits a `float`
         f,3e38 => !overflow, on line 2
         d,1e7 => o,10000000,-10000000
         d,1e-7 => o,0.0000001,-0.0000001
         d,1e21 => o,1000000000000000000000,-1000000000000000000000
         d,-0.0 => o,0,0
         d,NaN => !fits a `double`
         b,TRUE, a b  => o,true,a b
         b,yes,a => !not `true` or `false`
         none,ignored => o,2.5,7,-1,1000,0.5,3,true,a\"é,-9223372036854775808
         other,007, x => other,007, x",
    ),
    (
        "on div(a: int, b: int) output o(a / b, a % b)
         on rem(a: int, b: int) output o(a % b)
         on sum(a: int, b: int) output o(a + b * 2 - 1, abs(a), a + 0.5, a ^ b, 2000000000 + 2000000000)
         on real(x: double, y: double) output o(x / y, x % y)
         on pow(x: double, y: double) output o(x ^^ y)
         on mix(a: int, f: float) output o(2 * (a ^^ 2), (2 * a) ^^ 2, a ^^ -1, f ^^ 0.5, a < f, a / 2 * f)
         on lazy(a: int) output o(ite(a == 0, 0, 6 / a), a != 0 && 6 / a > 1, (a != 0) -> (6 / a > 1))",
        "div,-7,2 => o,-3,-1
         div,1,0 => !division by zero, on line 1
         div,-9223372036854775808,-1 => !overflow
         rem,-9223372036854775808,-1 => o,0
         sum,-3,5 => o,6,3,-2.5,-8,4000000000
         sum,9223372036854775807,1 => !overflow, on line 3
         sum,-9223372036854775808,1 => !overflow
         real,-7,2 => o,-3.5,-1
         real,1,0 => !division by zero
         real,1e300,1e-300 => !overflow
         pow,2,10 => o,1024
         pow,-8,0.5 => !fractional power
         pow,0,-1 => !division by zero
         pow,10,400 => !overflow
         mix,4,2 => o,32,64,0.25,1.4142135,false,4
         lazy,0 => o,0,false,true
         lazy,6 => o,1,false,false",
    ),
    (
        "on l(p: bool, q: bool) output o(p && q, p || q, p ^ q, p -> q, p <-> q, !p == q, p || q && !p)
         on c(x: int, y: int) output ite(x > 1 -> y > 1, yes(x in [1, 2.5, y]), ite(x == 5, skip(), no()))
         on s(t: str) output o(t.length, t.substring(1), t.substring(0, 2), t.indexOf(\"b\"), t.indexOf(\"b\", 2))
         on t(t: str, x: int) output o(t + x + true, x + 1 + t, t < \"b\", t in [\"a\"], ite(x > 0, t, t + \"!\").length())",
        "l,false,false => o,false,false,false,true,true,false,false
         l,false,true => o,false,true,true,true,false,true,true
         l,true,false => o,false,true,true,false,false,true,true
         l,true,true => o,true,true,false,true,true,false,true
         c,1,0 => yes,true
         c,3,2 => yes,false
         c,2,0 => no
         c,5,0 =>
         s,ébab => o,4,bab,éb,1,3
         s,aa => o,2,a,aa,-1,-1
         s,a => !`substring` outside its text
         t,a,1 => o,a1true,2a,true,true,1
         t,c,0 => o,c0true,1c,false,false,2",
    ),
    (
        "initiate
             total: int := -1 // a comment
             name: str := \"nobody\"
             ratio: float := 0.1
             flag: bool
         on add(x: int, who: str)
             total: int :=
                 total + x;
             before: str := name
             name: str := who
             total: int := total * 2
             share: int := 12 / x
             output o(total, @total, x, @x, before, share, @share)
         on hide(x: int)
             flag: bool := !flag
             x: int := x + 1
             output skip
         on peek() output o(x, @x, who, flag, ratio)
         on order(who: str)
             total: int := 100
             output big(who)",
        "peek => o,0,0,,false,0.1
         add,3,ann => o,4,-1,3,0,nobody,4,0
         add,0,bob => !division by zero, on line 12
         order,word => !is not a number
         unknown => unknown
         add,1,cy => o,10,4,1,3,ann,12,4
         hide,7 =>
         peek => o,8,8,cy,true,0.1",
    ),
    (
        "initiate stock[product]: int := 10
         on buy(product: str)
             count[product]: int := count[product] + 1
             output skip
         on period_end(product: str)
             count[product]: int := 0
             output ite(@count[product] < 2, low(product, @count[product]), skip)
         on move(from: int, to: int, n: int)
             stock[from]: int := stock[from] - n
             stock[to]: int := stock[to] + n
             output o(stock[from], stock[to], 1 / n)
         on pair(a: str, b: str)
             seen[a, b]: str := seen[a, b] + \"x\"
             output o(seen[a, b], seen[b, a])",
        "buy,tea =>
         buy,tea =>
         buy,jam =>
         period_end,tea =>
         period_end,jam => low,jam,1
         period_end,tea => low,tea,0
         move,1,2,3 => o,7,13,0
         move,1,01,1 => o,7,7,1
         move,1,2,0 => !division by zero
         move,2,1,3 => o,10,10,0
         pair,a,bc => o,x,
         pair,ab,c => o,x,
         pair,a,bc => o,xx,
         pair,a,a => o,x,x",
    ),
    (
        "on two(x: int)
             n: int := n + 1
             output first(n)
             output second(6 / x), ite(x > 1, third(), skip)
         on ask() output noise(), was(last_eval(\"quiet\"))
         on plain(x: int) output a(x), b(x > 1)
         on nothing(x: int) output skip, ite(1 / x > 0, skip, skip)",
        "ask => noise ; was,false
         two,0 => !division by zero
         two,2 => first,1 ; second,3 ; third
         ask => noise ; was,true
         plain,2 => a,2 ; b,true
         nothing,1 =>",
    ),
    (
        "initiate Self: double := 3.14159
         on on(on: bool, output: int, fn: str, next: int, Next: int, größe: int, op: int)
             time: bool := on
             values: int := output
             in: int := next - Next
             output output(time, values, fn, in, größe, Self, op == op, 1 < 2 && 1 > 2, ite(on, 1, 1) * 1.0 < 2)
         on On() output in(fn)",
        "on,true,1,f,5,3,9,0 => output,true,1,f,2,9,3.14159,true,false,true
         On => in,f",
    ),
    (
        "initiate s: str := \"0123456789abcdef\"
         on grow()
             s: str := s + s + s + s + s + s + s + s + s + s + s + s + s + s + s + s
             s: str := s + s + s + s + s + s + s + s + s + s + s + s + s + s + s + s
             output o(s.length)",
        "grow => o,4096
         grow => o,1048576
         grow => !longer than 1 MiB",
    ),
    ("", "any,1 => any,1"),
];

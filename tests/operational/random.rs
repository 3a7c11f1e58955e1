//! Random programs that are well typed, on which the two back ends must agree.

use fastrand::Rng;

const TYPES: [&str; 5] = ["int", "float", "double", "bool", "str"];

/// For each type, its leaves and its operations. `$n` stands for an operand of type number `n`.
const SHAPES: [[&str; 2]; 5] = [
    [
        "0|3|(-2)|4000000000",
        "$0 + $0|$0 - $0|$0 * $0|$0 / $0|$0 % $0|-$0|abs($0)|$0 ^ $0|$4.length|$4.indexOf($4, $0)",
    ],
    ["0.1f|(-2f)", "$1 + $0|$0 * $1|$1 / $1|$1 ^^ $0|-$1"],
    ["0.1|(-2.5)|1e30", "$2 - $1|$0 * $2|$2 % $2|$0 ^^ $2|$2 ^^ 3|abs($2)"],
    [
        "true|false|last_eval(\"quiet\")",
        "!$3|$3 && $3|$3 ^ $3|$3 -> $3|$3 <-> $3|$3 != $3|$0 < $0|$0 <= $2|$1 > $0|$4 >= $4|$4 == $4|\
         $0 in [$0, $2]|$4 in [$4, $4]",
    ],
    ["\"\"|\"ab\"", "$4 + $0|$1 + $4|$4 + $2|$4 + $3|$4.substring(1)|$4.substring(0, $0)"],
];

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(Vec::from_iter(choices.split('|'))).unwrap()
}

fn expression(rng: &mut Rng, ty: usize, depth: u32) -> String {
    let shape = match rng.u8(..if depth == 0 { 4 } else { 12 }) {
        0 => return pick(rng, SHAPES[ty][0]).into(),
        1..4 => return format!("{}{ty}", pick(rng, "p|p|v|@v|@p")),
        4 => format!("{}{ty}[{}]", pick(rng, "k|k|@k"), pick(rng, "$0|$4|p0|p4")),
        5 => format!("ite($3, ${ty}, ${ty})"),
        _ => pick(rng, SHAPES[ty][1]).into(),
    };
    let mut parts = shape.split('$');
    let start = parts.next().unwrap().to_owned();
    let operand = |part: &str| expression(rng, part[..1].parse().unwrap(), depth - 1) + &part[1..];
    format!("({start}{})", parts.map(operand).collect::<String>())
}

/// A program and its inputs.
pub fn case(seed: u64) -> (String, Vec<String>) {
    let (rng, clauses) = (&mut Rng::with_seed(seed), 12);
    let each =
        |line: fn(usize, &str) -> String| TYPES.iter().enumerate().map(move |(n, ty)| line(n, ty));
    let mut program = String::from("initiate\n");
    program.extend(each(|n, ty| format!("v{n}: {ty} k{n}[key]: {ty}\n")));
    let parameters = Vec::from_iter(each(|n, ty| format!("p{n}: {ty}"))).join(", ");
    for clause in 0..clauses {
        program += &format!("on e{clause}({parameters})\n");
        for _ in 0..rng.u8(..5) {
            let (ty, target) = (rng.usize(..5), pick(rng, "v#|p#|k#[p0]|k#[p4]|k#[v0]"));
            let target = target.replace('#', &ty.to_string());
            program += &format!("{target}: {} := {}\n", TYPES[ty], expression(rng, ty, 2));
        }
        for _ in 0..rng.u8(1..3) {
            let [condition, a, b] =
                [3, rng.usize(..5), rng.usize(..5)].map(|ty| expression(rng, ty, 3));
            program += &format!("output ite({condition}, a({a}), b({b}))\n");
        }
    }
    let input = |_| {
        let values =
            ["1|2|-3|0", "0.1|7", "2.5|-1", "true|false", "1|2|abc"].map(|it| pick(rng, it));
        format!("e{},{}", rng.u8(..clauses), values.join(","))
    };
    (program, (0..200).map(input).collect())
}

//! Numbers, times and the letter case of booleans.

use dejavu_runtime::{
    Cell, Context, End, Extremum, Number, Property, SortedIndex, Table, Time, TimeError, Type,
    Value,
};

fn less(a: &str, b: &str) -> bool {
    dejavu_runtime::less(&Cell::number(a), &Cell::number(b))
}

fn at_most(a: &str, b: &str) -> bool {
    dejavu_runtime::at_most(&Cell::number(a), &Cell::number(b))
}

/// Ascending. The spellings in one group are the same number.
const NUMBERS: [&[&str]; 12] = [
    &["-1e9999"],
    &["-9223372036854775809"],
    &["-2.5", "-25e-1", "-02.50"],
    &["0", "-0", "+0.000", "0e9999"],
    &["1e-9999"],
    &["0.0000000000000000001", "1E-19"],
    &["5", "05", "5.0", "0.5e1", "5.000000000000000000000000"],
    &["9007199254740992"],
    &["9007199254740993"],
    &["9223372036854775807", "9.223372036854775807e18"],
    &["9223372036854775808"],
    &["1e40", "10000000000000000000000000000000000000000"],
];

#[test]
fn numbers_compare_exactly() {
    let ranked =
        || (0..).zip(NUMBERS).flat_map(|(rank, group)| group.iter().map(move |text| (rank, *text)));
    for ((a_rank, a), (b_rank, b)) in ranked().flat_map(|a| ranked().map(move |b| (a, b))) {
        assert_eq!((less(a, b), at_most(a, b)), (a_rank < b_rank, a_rank <= b_rank), "{a} {b}");
        assert_eq!(Number::parse(a) == Number::parse(b), a_rank == b_rank, "{a} {b}");
    }
}

/// A number of any sign and size, often close to others.
fn random_number(rng: &mut fastrand::Rng) -> String {
    let mut digits =
        |most| (0..rng.usize(1..=most)).map(|_| ['0', '1', '9'][rng.usize(..3)]).collect();
    let [short, long, fraction]: [String; 3] = [3, 30, 3].map(&mut digits);
    let sign = ["", "", "-", "+"][rng.usize(..4)];
    match rng.usize(..4) {
        0 => format!("{sign}{short}"),
        1 => format!("{sign}{long}"),
        2 => format!("{sign}{short}.{fraction}"),
        _ => format!("{sign}{short}.{fraction}e{}", rng.i32(-30..30)),
    }
}

#[test]
fn cells_keep_the_order_and_the_spelling_of_numbers() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| random_number(&mut rng));
        let (order, cells) =
            (Number::parse(&a).cmp(&Number::parse(&b)), [&a, &b].map(|it| Cell::number(it)));
        assert_eq!((less(&a, &b), at_most(&a, &b)), (order.is_lt(), order.is_le()), "{a} {b}");
        let index = SortedIndex::new(0, &[], Some(0));
        let mut table = Table::new(&[Type::Number]).sorted(index);
        let mut least = Extremum::new(&[Type::Number], &[], 0, End::Least);
        for cell in &cells {
            table.insert(&[cell]);
            least.insert(&[cell]);
        }
        assert_eq!(table.end(index, &[], End::Least), least.rows(&[]), "{a} {b}");
        let first = least.rows(&[])[0].values::<1>()[0];
        assert!(order.is_eq() || first == &*cells[usize::from(order.is_gt())], "{a} {b}");
        assert_eq!(Type::Number.text(&cells[0]), a);
    }
    ["", "x\0y", "\x7f"].iter().for_each(|it| assert_eq!(Type::Number.text(&Cell::number(it)), it));
}

#[test]
fn cells_keep_the_order_of_steps() {
    let steps = [0, 1, 63, 64, 4095, 4096, 1 << 40, u64::MAX];
    assert!(steps.is_sorted_by(|a, b| dejavu_runtime::less(&Cell::step(*a), &Cell::step(*b))));
    assert_eq!(steps.map(|step| Type::Step.text(&Cell::step(step)).parse::<u64>().unwrap()), steps);
}

#[test]
fn sums_and_floors_are_exact() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let [a, b] = [(); 2].map(|()| rng.i64(-3..=3) * rng.i64(0..2000));
        let sum = &Number::new(a, 3) + &Number::new(b, 1);
        assert_eq!(sum, Number::new(a + 100 * b, 3));
        assert_eq!(sum.floor(1), Number::new((a + 100 * b).div_euclid(100), 1));
        assert_eq!(sum.to_string(), ((a + 100 * b) as f64 / 1000.0).to_string());
    }
    let large = &Number::parse("1e30").unwrap() + &Number::new(-1, 2);
    assert_eq!(large.to_string(), format!("{}.99", "9".repeat(30)));
}

#[test]
fn other_text_is_no_number() {
    for text in ["", "-", ".5", "5.", "1.2.3", "1e", "1e10000", "0x10", " 5", "1_000", "NaN", "--1"]
    {
        assert_eq!(Number::parse(text), None, "{text}");
        assert!(!less(text, "1") && !at_most("1", text));
    }
}

#[test]
fn times_are_exact_or_refused() {
    let time = |text: &str| text.parse::<Time>().map(|time| time.to_string());
    assert_eq!(time("5.1752576E8").unwrap(), "517525760");
    assert_eq!(time("-0.25").unwrap(), "-0.25");
    assert_eq!(time("18446744073709551615").unwrap(), "18446744073709551615");
    assert_eq!(time("18446744073709551616"), Err(TimeError::OutOfRange));
    assert_eq!(time("1e-19"), Err(TimeError::OutOfRange));
    assert_eq!(time("noon"), Err(TimeError::NotANumber));
}

#[test]
fn only_booleans_lose_their_letter_case() {
    let values = [Value::from("TRUE"), Value::from(false), Value::from("Open"), Value::from(-7)];
    assert_eq!(values.each_ref().map(|value| &**value), ["true", "false", "Open", "-7"]);
}

#[test]
fn a_violation_prints_its_values_as_text() {
    let mut context = Context::default();
    context.report(
        Property { index: 0, name: "opened", events: &[] },
        &[("file", Some("a\n")), ("mode", None)],
    );
    assert_eq!(context.verdict().unwrap()[0].to_string(), r#"opened with file = "a\n", mode = *"#);
}

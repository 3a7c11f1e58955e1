//! Numbers, times and the letter case of booleans.

use dejavu_runtime::{Context, Number, Property, Time, TimeError, Value, at_most, less};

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

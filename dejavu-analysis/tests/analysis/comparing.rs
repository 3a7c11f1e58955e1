use crate::{budget, budget_of, difference, subject};
use dejavu_analysis::{Budget, Cause, Subject, compare};
use std::time::Duration;

fn property(formula: &str) -> Subject {
    subject(&format!("prop p : {formula}"))
}

/// The rows of a shortest trace on which the formulas differ, or "same".
fn over(values: usize, old: &str, new: &str) -> String {
    let (old, new) = (property(old), property(new));
    let trace = difference(&old, &new, values, &budget()).unwrap();
    let is_timed = old.is_timed() || new.is_timed();
    trace.map_or("same".into(), |trace| trace.csv(is_timed).trim().replace('\n', " "))
}

#[test]
fn a_second_close_tells_once_from_an_interval() {
    let old = "Forall f . close(f) -> P open(f)";
    let new = "Forall f . close(f) -> @ [open(f), close(f))";
    assert_eq!(over(3, old, new), "open,f1 close,f1 close,f1");
}

#[test]
fn rules_can_say_what_operators_say() {
    let rule = "Forall f . close(f) -> was(f) where was(f) := open(f) | @ was(f)";
    assert_eq!(over(3, "Forall f . close(f) -> P open(f)", rule), "same");
}

#[test]
fn an_answer_covers_only_so_many_values() {
    let three =
        "!Exists x . Exists y . Exists z . a(x) & P a(y) & P a(z) & x != y & y != z & x != z";
    assert_eq!(over(2, three, "true"), "same");
    assert_eq!(over(3, three, "true").split(' ').count(), 3);
}

#[test]
fn there_are_always_enough_unseen_values() {
    let three =
        "Exists x . Exists y . Exists z . x != y & y != z & x != z & H !(a(x) | a(y) | a(z))";
    assert_eq!(over(1, three, "true"), "same");
    assert_eq!(over(2, "Forall x . P a(x)", "false"), "same");
    assert_eq!(over(2, "forall x . P a(x)", "true"), "same");
}

#[test]
fn unmentioned_events_are_steps() {
    assert_eq!(over(1, "a | b", "true"), "other");
    assert_eq!(over(1, "Other | b", "true"), "other_");
    assert_eq!(over(1, "a -> @ b", "a -> @ b | @ c"), "c a");
}

#[test]
fn numbers_fall_around_between_and_on_the_constants() {
    let all = |test: &str| format!("Forall x . a(x) -> {test}");
    assert_eq!(over(1, &all("x > 5"), &all("x >= 6")), "a,5.1");
    assert_eq!(over(1, &all("x >= -3"), "true"), "a,-4");
    assert_eq!(over(1, &all("x <= 1e30"), "true"), "a,1000000000000000000000000000001");
    assert_eq!(over(1, &all("x <= 5 & x >= 5"), &all("x = 5")), "a,5.0");
    assert_eq!(over(1, &all("x <= 0.001 | x >= 0.0011"), "true"), "a,0.00101");
    assert_eq!(over(3, &all("x < 5"), &all("!(x >= 5)")), "same");
}

#[test]
fn numbers_can_tie_with_each_other() {
    let pair = |test: &str| format!("Forall x . Forall y . a(x, y) -> {test}");
    assert_eq!(over(2, &pair("x <= y"), &pair("x < y | x = y")), "a,1,1.0");
}

#[test]
fn ordered_positions_take_no_text() {
    let old = subject("prop p : !a(\"k\") prop q : Forall x . a(x) -> x > 0");
    let comparison = compare(&old, &property("true"), 2, &budget()).unwrap();
    assert!(matches!(comparison.properties[0].1, Ok(None)));
    assert_eq!(comparison.stricter, ["a"]);
}

#[test]
fn time_bounds_are_exact_at_any_size() {
    assert_eq!(over(1, "b -> P[<=3600000] a", "b -> P[<=3600001] a"), "a,0 b,3600001");
    assert_eq!(over(1, "P[<=3600000] a -> P[<=7200000] a", "true"), "same");
    assert_eq!(over(1, "P[>7200000] a -> P[>3600000] a", "true"), "same");
    assert_eq!(over(1, "P[<=60000] P[<=60000] a -> P[<=120000] a", "true"), "same");
    assert_eq!(over(1, "P[<=5] P[<=5] a -> P[<=9] a", "true"), "a,0 other,5 other,10");
    assert_eq!(
        over(2, "Forall x . b(x) -> H[<=9] !a(x)", "Forall x . b(x) -> !P[<=9] a(x)"),
        "same"
    );
}

#[test]
fn times_need_not_be_whole_numbers() {
    let crowded = "!(c & P[>0] (b & P[>0] a) & !P[>1] a)";
    assert_eq!(over(1, crowded, "true"), "a,0 b,0.1 c,0.2");
}

#[test]
fn a_trace_beyond_the_latest_time_is_undecided() {
    let late = property("!P[>18446744073709551615] P[>18446744073709551615] a");
    let undecided = difference(&late, &property("true"), 1, &budget()).unwrap_err();
    assert_eq!(undecided.cause, Cause::TimeRange);
}

#[test]
fn a_spent_budget_is_undecided() {
    let bit = |n: usize| {
        let carry: String = (0..n).map(|lower| format!(" & @ b{lower}")).collect();
        format!("b{n} := !((tick{carry}) <-> @ b{n})")
    };
    let rules: Vec<_> = (0..30).map(bit).collect();
    let (counter, never) =
        (property(&format!("!b29 where {}", rules.join(", "))), property("true"));
    let no_time = Budget::new(Duration::ZERO, usize::MAX);
    assert_eq!(difference(&counter, &never, 1, &no_time).unwrap_err().cause, Cause::Time);
    let undecided = difference(&counter, &never, 1, &budget_of(5000)).unwrap_err();
    assert!(undecided.cause == Cause::Size && undecided.depth > 100, "{undecided}");
}

#[test]
fn specs_that_share_no_trace_are_refused() {
    let error =
        |old, new| compare(&subject(old), &subject(new), 1, &budget()).err().unwrap().message;
    assert!(error("prop p : a(1)", "prop p : a(1, 2)").contains("the old spec has `a("));
    assert!(error("prop p : open", "prop p : Open").contains("`Open`"));
    assert!(error("prop p : a", "prop q : a").contains("no property of the same name"));
}

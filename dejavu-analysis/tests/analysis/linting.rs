use crate::{budget, events, subject, verdicts};
use dejavu_analysis::{automaton, examples, lint};
use dejavu_oracle::corpus::root;
use std::fs;

fn findings(source: &str) -> Vec<String> {
    let subject = subject(source);
    let lint = lint(&subject, 2, &budget());
    assert!(lint.undecided.is_empty() && !lint.is_cut_short, "{source}");
    lint.findings.iter().map(|f| format!("{} {:?}", subject.spec.text(f.span), f.flaw)).collect()
}

#[test]
fn trivial_properties_get_one_finding() {
    assert_eq!(findings("prop p : Forall f . open(f) -> P open(f) prop q : !a"), ["p NeverFails"]);
    assert_eq!(findings("prop p : Forall f . P open(f) prop q : !a"), ["p FailsAtOnce"]);
    assert_eq!(findings("prop p : @ a"), ["p FailsAtOnce"]);
    assert_eq!(findings("prop p : a -> P[<=5] a"), ["p NeverFails"]);
}

#[test]
fn a_weaker_property_is_implied() {
    let weak = "prop weak : Forall f . close(f) -> P open(f)";
    let strong = "prop strong : Forall f . close(f) -> P[<=3600000] open(f)";
    assert_eq!(findings(&format!("{weak} {strong}")), ["weak ImpliedBy(1)"]);
}

#[test]
fn only_the_outermost_idle_part_is_reported() {
    assert_eq!(findings("prop p : a -> P b | @ @ b"), ["@ @ b SameAs(false)"]);
    assert_eq!(findings("prop p : Forall x . a(x) -> x > 5 & x > 3"), ["x > 3 SameAs(true)"]);
    assert_eq!(findings("prop p : a -> r where r := b & !c | @ r"), ["!c SameAs(true)"]);
}

#[test]
fn a_part_of_a_macro_may_matter_to_any_caller() {
    let first = "pred m = P b | c prop p : a -> m";
    assert_eq!(findings(first), ["c SameAs(false)"]);
    assert_eq!(findings(&format!("{first} prop q : d -> !@ m")), [""; 0]);
}

#[test]
fn the_examples_and_workloads_are_decided_and_their_traces_replay() {
    let list = |folder| fs::read_dir(root().join(folder)).into_iter().flatten().flatten();
    let own = list("examples").map(|entry| entry.path().join("spec.qtl"));
    let paths = own.chain(list("benchmarks/specs").map(|entry| entry.path()));
    let sources: Vec<_> = paths.filter_map(|path| fs::read_to_string(path).ok()).collect();
    assert!(sources.len() > 30);
    for source in &sources {
        findings(source);
        let subject = subject(source);
        for (property, examples) in examples(&subject, 2, &budget()).into_iter().enumerate() {
            let replay = |trace| verdicts(&subject, property, &events(&trace)).unwrap();
            assert_eq!(examples.passing.unwrap().map(replay), Some(vec![true]), "{source}");
            if let Some(verdicts) = examples.failing.unwrap().map(replay) {
                assert_eq!(verdicts.iter().position(|holds| !holds), Some(verdicts.len() - 1));
            }
        }
    }
}

fn graph(formula: &str, values: usize) -> String {
    automaton(&subject(&format!("prop p : {formula}")), 0, values, &budget()).unwrap()
}

#[test]
fn the_state_graph_is_minimal() {
    let states = |graph: String| {
        let is_state =
            |line: &&str| line.trim().starts_with(char::is_numeric) && !line.contains("->");
        graph.lines().filter(is_state).count()
    };
    // A state for each set of opened files, and a violated twin unless all are open.
    assert_eq!(states(graph("Forall f . close(f) -> P open(f)", 3)), 8 + 7);
    assert_eq!(states(graph("a -> P b | @ @ b", 1)), 3);
    assert_eq!(states(graph("P a | !P a", 1)), 1);
}

#[test]
fn edges_show_clocks_and_keep_text_as_text() {
    let timed = graph("b -> P[<=3600000] a", 1);
    assert!(timed.contains("\"a / c1 := 0\"") && timed.contains("\"b [c1 > 3600000]\""), "{timed}");
    assert!(graph(r#"!a("\"]")"#, 1).contains(r#"[label="a(\"\\\"]\")"]"#));
}

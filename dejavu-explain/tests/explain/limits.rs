//! Long specs, values and histories give small trees.

use crate::{explain_last, nodes};
use dejavu_explain::{Basis, Explanation};

#[track_caller]
fn assert_small(explanation: &Explanation, most_nodes: usize) {
    let nodes = nodes(&explanation.tree);
    assert!(nodes.len() <= most_nodes, "{explanation}");
    assert!(nodes.iter().all(|node| node.text.len() < 1000), "{explanation}");
    serde_json::from_str::<Explanation>(&dejavu_explain::json(explanation)).unwrap();
}

#[test]
fn chains_of_previous_and_macros_are_one_step() {
    let macros: String = (1..=60).map(|at| format!("pred m{at} = @ m{}\n", at - 1)).collect();
    let specs = [
        format!("prop p : {} m0", "@ ".repeat(60)),
        format!("prop p : {} m0", "@ ! ".repeat(60)),
        macros + "prop p : m60",
    ];
    for spec in specs {
        let explanation = explain_last(&spec, &"tick\n".repeat(100));
        assert_small(&explanation, 2);
        assert!(explanation.tree.children[0].text.starts_with("m0 does not happen at event 40 "));
    }
}

#[test]
fn deep_and_wide_formulas_are_cut() {
    let deep = format!("prop p : {} a {}", "a & @ (".repeat(60), ")".repeat(60));
    let wide = format!("prop p : {} a", "a & ".repeat(1000));
    for spec in [deep, wide] {
        let explanation = explain_last(&spec, &"a\n".repeat(100));
        assert_small(&explanation, 80);
        assert!(nodes(&explanation.tree).iter().any(|node| node.basis == Basis::Limit));
    }
}

#[test]
fn a_rule_that_changes_at_every_step_is_cut() {
    let explanation = explain_last("prop p : odd where odd := ! @ odd", &"tick\n".repeat(20_000));
    assert_small(&explanation, 8);
    let last = nodes(&explanation.tree).pop().unwrap();
    assert_eq!((last.basis, last.to, last.holds), (Basis::Limit, 19_997, true));
}

#[test]
fn a_long_derivation_is_cut() {
    let spec = "prop p : Forall a . Forall b . ask(a, b) -> !above(a, b)
        where above(a, b) := @ above(a, b) | fork(a, b) | Exists c . @ above(a, c) & fork(c, b)";
    let forks: String = (0..200).map(|at| format!("fork,{at},{}\n", at + 1)).collect();
    let explanation = explain_last(spec, &(forks + "ask,0,200\n"));
    assert_small(&explanation, 35);
    assert!(explanation.to_string().contains("fork(199, 200) happens at event 200 "));
}

#[test]
fn a_value_may_be_longer_than_a_constant() {
    let value = "é".repeat(200_000);
    let trace = format!("open,{value}\nopen,{value}!\nclose,{value}\n");
    let explanation = explain_last("prop p : Forall f . close(f) -> !P open(f)", &trace);
    assert_small(&explanation, 5);
    let opening = &nodes(&explanation.tree)[4].events[0];
    assert_eq!((opening.number, &opening.values[0]), (1, &value));
}

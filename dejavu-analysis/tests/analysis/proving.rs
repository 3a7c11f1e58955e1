use crate::{budget, events, subject, verdicts};
use dejavu_analysis::{Contradiction, prove};

/// Proves the first property from the others. Returns the replayed counterexample's length.
fn from_the_rest(source: &str) -> (Option<usize>, Vec<Contradiction>) {
    let subject = subject(source);
    let assumptions: Vec<_> = (1..subject.properties().len()).collect();
    let proof = prove(&subject, 0, &assumptions, 2, &budget());
    let trace = proof.counterexample.unwrap().map(|trace| events(&trace));
    if let Some(trace) = &trace {
        assert_eq!(verdicts(&subject, 0, trace).unwrap().pop(), Some(false));
        assert!(
            assumptions.iter().all(|&a| !verdicts(&subject, a, trace).unwrap().contains(&false))
        );
    }
    (trace.map(|trace| trace.len()), proof.contradictions.unwrap())
}

#[test]
fn assumptions_count_at_every_event_so_far() {
    let goal = "prop g : Forall x . c(x) -> P a(x) prop upper : Forall x . c(x) -> P b(x)";
    assert_eq!(from_the_rest(goal), (Some(2), vec![]));
    let lower = "prop lower : Forall x . b(x) -> P a(x)";
    assert_eq!(from_the_rest(&format!("{goal} {lower}")), (None, vec![]));
}

#[test]
fn delays_add_up_across_layers() {
    let layers = "prop upper : Forall x . c(x) -> P[<=60000] b(x)
                  prop lower : Forall x . b(x) -> P[<=3600000] a(x)";
    let within = |bound| format!("prop g : Forall x . c(x) -> P[<={bound}] a(x) {layers}");
    assert_eq!(from_the_rest(&within(3_660_000)), (None, vec![]));
    assert_eq!(from_the_rest(&within(3_659_999)), (Some(3), vec![]));
}

#[test]
fn contradictions_are_noticed() {
    let found = |assumptions| from_the_rest(&format!("prop g : !z {assumptions}")).1;
    assert_eq!(found("prop x : a prop y : b"), [Contradiction::After(0)]);
    assert_eq!(found("prop x : a prop y : !@ @ a"), [Contradiction::After(2)]);
    assert_eq!(found("prop x : a -> P b prop y : a -> !P b"), [Contradiction::Event("a".into())]);
    assert_eq!(found("prop x : !a prop y : !b"), []);
}

//! Explanations of chosen and of random specs.

mod entailment;
mod examples;
mod limits;
mod random;

use dejavu_driver::TraceOptions;
use dejavu_explain::{Explanation, Node};
use dejavu_syntax::Spec;

fn parse(text: &str) -> Spec {
    let parsed = dejavu_syntax::parse(text);
    parsed.spec.unwrap_or_else(|| panic!("{text}\n{:#?}", parsed.diagnostics))
}

/// Explains the first property at the last event. The trace is timed if the spec has a bound.
fn explain_last(spec: &str, trace: &str) -> Explanation {
    let (spec, file) = (parse(spec), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, trace).unwrap();
    let timed = spec.first_time_bound(&spec.properties).is_some();
    let options = TraceOptions { timed, ..TraceOptions::new([file.path()]) };
    let last = trace.lines().filter(|line| !line.is_empty()).count() as u64;
    let mut explanation = dejavu_explain::explain(&spec, &options, &[(0, last)]).unwrap().remove(0);
    explanation.event.file = "trace.csv".into();
    explanation
}

fn nodes(node: &Node) -> Vec<&Node> {
    [node].into_iter().chain(node.children.iter().flat_map(nodes)).collect()
}

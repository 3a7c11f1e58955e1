//! The analyses, against known answers and against the naive evaluator.

mod comparing;
mod estimating;
mod linting;
mod proving;
mod random;

use dejavu_analysis::{Budget, Subject, Trace};
use dejavu_oracle::{Event, Oracle};
use std::time::Duration;

fn subject(source: &str) -> Subject {
    let parsed = dejavu_syntax::parse(source);
    Subject::new(parsed.spec.unwrap_or_else(|| panic!("{:?}", parsed.diagnostics))).unwrap()
}

/// Only size limits a test, so that a slow machine gives the same answers.
fn budget_of(size: usize) -> Budget {
    Budget::new(Duration::MAX, size)
}

fn budget() -> Budget {
    budget_of(2_000_000)
}

fn cases(default: u64) -> u64 {
    std::env::var("DEJAVU_CASES").map_or(default, |cases| cases.parse().unwrap())
}

fn events(trace: &Trace) -> Vec<Event> {
    let event = |(event, time): &(dejavu_analysis::Event, dejavu_runtime::Time)| Event {
        name: event.name.to_string(),
        values: event.values.iter().map(ToString::to_string).collect(),
        time: time.to_string(),
    };
    trace.0.iter().map(event).collect()
}

/// Whether the property holds after each event, by the naive evaluator, if it accepts them all.
fn verdicts(subject: &Subject, property: usize, trace: &[Event]) -> Option<Vec<bool>> {
    let oracle = Oracle::new(&subject.spec, trace);
    let holds = |step| !oracle.violated(step).contains(&property);
    (oracle.step_count() == trace.len()).then(|| (1..=trace.len()).map(holds).collect())
}

/// The first event of the trace, counted from 1, on which the first properties of the specs differ.
fn first_difference(old: &Subject, new: &Subject, trace: &[Event]) -> Option<usize> {
    let (old, new) = (verdicts(old, 0, trace)?, verdicts(new, 0, trace)?);
    old.iter().zip(new).position(|(old, new)| *old != new).map(|at| at + 1)
}

/// A shortest trace on which the first properties differ, after it has been replayed.
fn difference(
    old: &Subject,
    new: &Subject,
    values: usize,
    budget: &Budget,
) -> dejavu_analysis::Decided<Option<Trace>> {
    let mut comparison = dejavu_analysis::compare(old, new, values, budget).unwrap();
    let Some(found) = comparison.properties.remove(0).1? else { return Ok(None) };
    let trace = events(&found.trace);
    let case = format!("{}\n{}\n{}", old.spec.source, new.spec.source, found.trace.csv(true));
    assert_eq!(first_difference(old, new, &trace), Some(trace.len()), "{case}");
    assert_eq!(verdicts(old, 0, &trace).unwrap().pop(), Some(found.old_holds), "{case}");
    Ok(Some(found.trace))
}

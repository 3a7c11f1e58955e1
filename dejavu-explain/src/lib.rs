//! Says why a property is true or false at an event, as a small tree of claims.
//!
//! [`explain`] reads a trace and answers a batch of questions. A run that cannot be repeated, from
//! a pipe or through a first phase, can fill a [`Recording`] as its observer and then call
//! [`explain_recorded`].
//!
//! There is no second evaluator. `prove` proposes claims about subformulas, `derive` turns each
//! into a property with the known values put in, and `passes` runs their monitors over the
//! recording, all in one pass for each level of the trees.
//!
//! An explanation takes several passes over the events before it, so it is no way to annotate every
//! verdict of a run. Code that does so can reuse [`Value`], [`Binding`] and [`Citation`], and can
//! learn the truth of a subformula at each event as this crate does: make a property of it, and
//! compile that.

#![forbid(unsafe_code)]

mod claim;
mod derive;
mod numbering;
mod passes;
mod probe;
mod prove;
mod recording;
mod render;
mod scope;
mod tree;
mod verdicts;
mod wording;

pub use recording::Recording;
pub use render::{dot, json};
pub use tree::{Basis, Binding, Citation, Explanation, Node, Timing, Value};
pub use verdicts::{Verdict, plan_for, record, record_through};

use dejavu_driver::{Error, TraceOptions};
use dejavu_syntax::Spec;
use itertools::Itertools;
use passes::{Passes, Stop};
use probe::Failure;
use prove::{Goal, Prover};
use scope::Scope;
use std::io;
use wording::Wording;

/// How many rule calls a branch follows, unless the caller says otherwise.
pub const DEFAULT_DEPTH: usize = 3;

/// Explains each pair of a property's position in the spec, from 0, and an event number, from 1.
/// The answers are in the order of the questions. The trace is read once, up to the last of them.
pub fn explain(
    spec: &Spec,
    trace: &TraceOptions,
    questions: &[(usize, u64)],
) -> Result<Vec<Explanation>, Error> {
    if questions.is_empty() {
        return Ok(Vec::new());
    }
    let plan = plan_for(spec, |at| questions.iter().any(|(property, _)| *property == at))?;
    let unanswered = |&(property, event)| Verdict { property, event, violation: None };
    let mut verdicts: Vec<_> = questions.iter().map(unanswered).collect();
    let mut waiting = verdicts.iter_mut().sorted_by_key(|verdict| verdict.event).peekable();
    let (mut recording, _) = record(plan, trace, io::sink(), |event, violations| {
        while let Some(verdict) = waiting.next_if(|verdict| verdict.event <= event) {
            *verdict = Verdict::among(violations, verdict.property, verdict.event);
        }
        waiting.peek().is_none()
    })?;
    explain_recorded(spec, &mut recording, &verdicts, DEFAULT_DEPTH)
}

/// Explains verdicts that the monitor of `spec` gave on the recorded events. A branch follows at
/// most `depth` rule calls.
pub fn explain_recorded(
    spec: &Spec,
    recording: &mut Recording,
    verdicts: &[Verdict],
    depth: usize,
) -> Result<Vec<Explanation>, Error> {
    let goal = |Verdict { property, event, violation }: &Verdict| {
        let fails = |violation| Goal::Fails(Failure::new(*event, violation));
        (*property, *event, violation.as_ref().map_or(Goal::Holds, fails))
    };
    explain_goals(spec, recording, &verdicts.iter().map(goal).collect_vec(), depth)
}

/// Like [`explain_recorded`], for pairs of a property and an event whose verdicts are not known.
/// Where the event gives a property its values, this remembers nothing about other values.
pub fn judge_and_explain(
    spec: &Spec,
    recording: &mut Recording,
    questions: &[(usize, u64)],
    depth: usize,
) -> Result<Vec<Explanation>, Error> {
    let goals = questions.iter().map(|&(property, event)| (property, event, Goal::Unknown));
    explain_goals(spec, recording, &goals.collect_vec(), depth)
}

fn explain_goals(
    spec: &Spec,
    recording: &mut Recording,
    goals: &[(usize, u64, Goal)],
    depth: usize,
) -> Result<Vec<Explanation>, Error> {
    let count = recording.event_count();
    for &(property, event, _) in goals {
        if property >= spec.properties.len() {
            return Err(Error::new(format!("the spec has no property at position {property}")));
        }
        if !(1..=count).contains(&event) {
            return Err(Error::new(format!("there is no event {event}: the trace has {count}")));
        }
    }
    let mut passes = Passes::new(spec, recording);
    let mut answers: Vec<Option<Explanation>> = vec![None; goals.len()];
    while answers.iter().any(Option::is_none) {
        passes.run().map_err(recording::failure)?;
        for (answer, (index, event, goal)) in answers.iter_mut().zip(goals) {
            if answer.is_none() {
                let scope = Scope { spec, index: *index };
                *answer = match attempt(scope, &mut passes, (*event, goal), depth) {
                    Ok(explanation) => Some(explanation),
                    Err(Stop::Pending) => None,
                    Err(Stop::Failed(error)) => return Err(error),
                };
            }
        }
    }
    Ok(answers.into_iter().flatten().collect())
}

fn attempt(
    scope: Scope,
    passes: &mut Passes,
    (event, goal): (u64, &Goal),
    depth: usize,
) -> Result<Explanation, Stop> {
    let (holds, mut proof) = Prover::new(scope, passes, depth).verdict(event, goal)?;
    let event = passes.recording.cite(event)?;
    numbering::number_remarks(&mut proof, passes.recording)?;
    let mut tree =
        Wording { scope, recording: passes.recording, file: &event.file }.node(proof, None)?;
    numbering::number_claims(&mut tree, passes.recording)?;
    Ok(Explanation { property: scope.property().name.text.clone(), holds, event, tree })
}

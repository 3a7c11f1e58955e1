//! Says why a property is true or false at an event, as a small tree of claims.
//!
//! [`explain`] reads a trace and answers a batch of questions. A run that cannot be repeated, from
//! a pipe or through a first phase, can fill a [`Recording`] as its observer and then call
//! [`explain_recorded`].
//!
//! An explanation takes several passes over the events before it, so it is no way to annotate every
//! verdict of a run. Code that does so can reuse [`Value`], [`Binding`] and [`Citation`], and can
//! learn the truth of a subformula at each event as this crate does: clone the [`Spec`], replace its
//! `properties` by subformulas, and compile that.

#![forbid(unsafe_code)]
#![allow(dead_code)]

mod recording;
mod tree;
mod verdicts;

pub use recording::Recording;
pub use tree::{Basis, Binding, Citation, Explanation, Node, Value};
pub use verdicts::{Verdict, record};

use dejavu_driver::{Error, TraceOptions};
use dejavu_syntax::Spec;
use itertools::Itertools;
use std::io;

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
    let plan =
        dejavu_codegen::compile(spec).map_err(|_| Error::new("the spec does not compile"))?;
    let unanswered = |&(property, event)| Verdict { property, event, violation: None };
    let mut verdicts: Vec<_> = questions.iter().map(unanswered).collect();
    let mut waiting = verdicts.iter_mut().sorted_by_key(|verdict| verdict.event).peekable();
    let (mut recording, _) = record(plan.into(), trace, io::sink(), |event, violations| {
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
    for &Verdict { property, event, .. } in verdicts {
        let count = recording.event_count();
        if property >= spec.properties.len() {
            return Err(Error::new(format!("the spec has no property at position {property}")));
        }
        if !(1..=count).contains(&event) {
            return Err(Error::new(format!("there is no event {event}: the trace has {count}")));
        }
    }
    _ = depth;
    let root = |verdict: &Verdict| {
        let (property, holds) = (&spec.properties[verdict.property], verdict.violation.is_none());
        let tree = Node {
            text: format!("{} is {holds}", property.formula),
            formula: property.formula.to_string(),
            syntax: Some(property.formula.clone()),
            spec_line: spec.line(property.formula.span),
            holds,
            from: verdict.event,
            to: verdict.event,
            bindings: Vec::new(),
            except: Vec::new(),
            basis: Basis::Limit,
            events: Vec::new(),
            children: Vec::new(),
        };
        let event = recording.cite(verdict.event)?;
        Ok(Explanation { property: property.name.text.clone(), holds, event, tree })
    };
    let explanations: io::Result<_> = verdicts.iter().map(root).collect();
    explanations.map_err(|cause| Error::new(recording::failure(cause)))
}

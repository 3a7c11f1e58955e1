//! The one reading of the trace, in which the spec's monitor gives the verdicts to explain.

use crate::recording::Recording;
use dejavu_codegen::{Interpreter, Plan};
use dejavu_driver::{Check, Error, Observer, Options, Step, Summary, TraceOptions};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Formula, FormulaKind};
use std::io::{self, Write};
use std::sync::Arc;

/// What a monitor said of one property at one event.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The property's position in the spec, from 0.
    pub property: usize,
    /// The event's position in the [`Recording`], from 1.
    pub event: u64,
    /// `None` if the property holds.
    pub violation: Option<Violation>,
}

impl Verdict {
    /// Picks the verdict on `property` from all violations at `event`.
    pub fn among(violations: &[Violation], property: usize, event: u64) -> Self {
        let violation = violations.iter().find(|violation| violation.index == property).cloned();
        Self { property, event, violation }
    }
}

/// Checks and records a trace until `is_enough`, which hears of each event's number and
/// violations, says so. Warnings and skipped events go to `messages`.
pub fn record(
    plan: Arc<Plan>,
    trace: &TraceOptions,
    messages: impl Write,
    is_enough: impl FnMut(u64, &[Violation]) -> bool,
) -> Result<(Recording, Summary), Error> {
    let options = Options { trace: trace.clone(), quiet: true, ..Options::default() };
    let mut recorder = Recorder { recording: Recording::default(), is_enough, is_done: false };
    let check = Check::new(&options).output(io::sink()).messages(messages);
    let outcome = check.observer(&mut recorder).run(&mut Interpreter::new(plan));
    match outcome.error {
        Some(error) if !recorder.is_done && !outcome.vacuous => Err(error),
        _ => Ok((recorder.recording, outcome.summary)),
    }
}

/// Plans a monitor that accepts the same events as the spec's, but judges only some properties and
/// stores nothing for the others.
pub fn plan_for(spec: &Spec, is_judged: impl Fn(usize) -> bool) -> Result<Arc<Plan>, Error> {
    let mut spec = spec.clone();
    for (_, property) in spec.properties.iter_mut().enumerate().filter(|(at, _)| !is_judged(*at)) {
        // The orderings of an operand that does not matter still demand numbers.
        let always = Formula { kind: FormulaKind::Constant(true), span: property.formula.span };
        property.formula.kind = FormulaKind::Or(vec![always, property.formula.clone()]);
    }
    let plan =
        dejavu_codegen::compile(&spec).map_err(|_| Error::new("the spec does not compile"))?;
    Ok(plan.into())
}

struct Recorder<F> {
    recording: Recording,
    is_enough: F,
    is_done: bool,
}

impl<F: FnMut(u64, &[Violation]) -> bool> Observer for Recorder<F> {
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError> {
        self.recording.observe(step, violations)?;
        self.is_done = (self.is_enough)(step.number, violations);
        // Only an error ends a run at once, before a later bad event can.
        if self.is_done { Err("enough has been read".into()) } else { Ok(()) }
    }
}

//! The one reading of the trace, in which the spec's monitor gives the verdicts to explain.

use crate::recording::Recording;
use dejavu_driver::{Check, Error, Observer, Options, Step, Summary, TraceOptions};
use dejavu_logic::{Formula, lower};
use dejavu_planner::{Interpreter, Plan, Strategy};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::{Phase, PhaseError};
use dejavu_syntax::Spec;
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
    record_through(None, plan, trace, messages, is_enough)
}

/// Like [`record`], behind a first phase. Reading ends only after all that the phase makes of one
/// event of the trace, so `is_enough` may hear of more.
pub fn record_through(
    phase: Option<&mut dyn Phase>,
    plan: Arc<Plan>,
    trace: &TraceOptions,
    messages: impl Write,
    is_enough: impl FnMut(u64, &[Violation]) -> bool,
) -> Result<(Recording, Summary), Error> {
    let trace = TraceOptions { allow_vacuous: true, ..trace.clone() };
    let options = Options { trace, quiet: true, ..Options::default() };
    let (recording, has_phase) = (Recording::default(), phase.is_some());
    let mut recorder = Recorder { recording, is_enough, has_phase, last: None };
    let check = Check::new(&options).output(io::sink()).messages(messages);
    let check = phase.into_iter().fold(check, |check, phase| check.phase(phase));
    let outcome = check.observer(&mut recorder).run(&mut Interpreter::new(plan));
    match outcome.error {
        Some(error) if recorder.last.is_none() => Err(error),
        _ => Ok((recorder.recording, outcome.summary)),
    }
}

/// Plans a monitor that accepts the same events as the spec's, but judges only some properties and
/// stores nothing for the others.
pub fn plan_for(spec: &Spec, is_judged: impl Fn(usize) -> bool) -> Result<Arc<Plan>, Error> {
    let plan = lower(spec, &spec.properties).ok().and_then(|mut core| {
        for (_, property) in
            core.properties.iter_mut().enumerate().filter(|(at, _)| !is_judged(*at))
        {
            property.violation = Formula::constant(false);
        }
        dejavu_planner::plan(&core, &Strategy::default()).ok()
    });
    plan.map(Arc::new).ok_or_else(|| Error::new("the spec does not compile"))
}

struct Recorder<F> {
    recording: Recording,
    is_enough: F,
    has_phase: bool,
    /// The event of the trace that was enough.
    last: Option<u64>,
}

impl<F> Recorder<F> {
    /// Only an error ends a run at once, before a later bad event can.
    fn end_if_done(&self) -> Result<(), PhaseError> {
        if self.last.is_some() { Err("enough has been read".into()) } else { Ok(()) }
    }
}

impl<F: FnMut(u64, &[Violation]) -> bool> Observer for Recorder<F> {
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError> {
        if self.last != Some(step.raw_number) {
            self.end_if_done()?;
        }
        self.recording.observe(step, violations)?;
        if (self.is_enough)(step.number, violations) {
            self.last = Some(step.raw_number);
        }
        if self.has_phase { Ok(()) } else { self.end_if_done() }
    }

    fn flush(&mut self) -> Result<(), PhaseError> {
        self.end_if_done()
    }
}

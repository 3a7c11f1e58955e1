//! Gives one event to the monitor, and passes on what it says.

use crate::error::Error;
use crate::options::Options;
use crate::output::Output;
use crate::summary::Tally;
use crate::trace::{Event, Flow, with_decimal_point};
use dejavu_runtime::phase::{EventIndex, Next, Numbering, Phase, PhaseError, Verdicts};
use dejavu_runtime::{EventError, Monitor, Time, Violation};

/// An event that the monitor has judged.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// The event number, from 1.
    pub number: u64,
    /// The same in the trace, before any first phase.
    pub raw_number: u64,
    /// After a first phase, this is the emitted event, with the raw event's file and line.
    pub event: &'a Event<'a>,
}

/// Watches a run. An error from an observer ends the run.
pub trait Observer {
    /// Called for each event that the monitor has judged, whether or not it has violations.
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError>;

    /// Called whenever the output is flushed: before each read of the trace, and at the end.
    fn flush(&mut self) -> Result<(), PhaseError> {
        Ok(())
    }

    /// Called before each checkpoint, which counts on what was flushed to survive a power cut.
    fn sync(&mut self) -> Result<(), PhaseError> {
        Ok(())
    }

    /// Called for input that was not judged while the run goes on: a bad event that is skipped, or
    /// a gap in a followed file.
    fn unjudged(&mut self, _reason: &Error) -> Result<(), PhaseError> {
        Ok(())
    }
}

pub(crate) struct Judge<'a> {
    pub options: &'a Options,
    pub monitor: &'a mut dyn Monitor,
    pub observer: Option<&'a mut dyn Observer>,
    pub output: Output<'a>,
    pub tally: Tally,
    pub verdicts: Verdicts,
    pub index: EventIndex,
}

impl Judge<'_> {
    /// Judges an event of the trace.
    #[inline]
    pub fn event(&mut self, event: &Event<'_>) -> Result<Flow, Error> {
        let totals = &self.tally.totals;
        let step = Step { number: totals.events + 1, raw_number: totals.raw_events + 1, event };
        self.step(&step)
    }

    /// Judges what `phase` makes of an event of the trace.
    pub fn event_through(&mut self, phase: &mut dyn Phase, raw: &Event<'_>) -> Result<Flow, Error> {
        let (raw_number, numbering) = (self.tally.totals.raw_events + 1, phase.numbering());
        let mut next = Emitted { judge: self, raw, raw_number, numbering, end: Ok(Flow::Continue) };
        let processed = phase.process(raw.name, raw.values, raw.time, &mut next);
        let flow = next.end?;
        processed.map_err(Error::bad_event)?;
        self.tally.totals.raw_events = raw_number;
        if numbering == Numbering::Raw {
            self.tally.totals.events = raw_number;
        }
        Ok(flow)
    }

    #[inline(always)]
    fn step(&mut self, step: &Step<'_>) -> Result<Flow, Error> {
        let event = step.event;
        let verdict = self.monitor.step(event.index, event.values, event.time);
        let violations = verdict.map_err(|error| rejection(error, event))?;
        (self.tally.totals.events, self.tally.totals.raw_events) = (step.number, step.raw_number);
        self.tally.count(event.index, event.name);
        self.verdicts.set(violations.iter().map(|violation| violation.index));
        for violation in violations {
            self.tally.totals.properties[violation.index].1 += 1;
            self.output.violation(step, violation);
        }
        // The observer may be what takes the process past `--max-memory`.
        let written = if violations.is_empty() { Ok(()) } else { self.output.flush_if_due() };
        if let Some(observer) = &mut self.observer {
            observer.observe(step, violations).map_err(Error::new)?;
        }
        if violations.is_empty() {
            return Ok(Flow::Continue);
        }
        written?;
        Ok(if self.options.fail_fast { Flow::Stop } else { Flow::Continue })
    }
}

/// Receives what a phase emits for one raw event.
struct Emitted<'j, 'a> {
    judge: &'j mut Judge<'a>,
    raw: &'j Event<'j>,
    raw_number: u64,
    numbering: Numbering,
    /// Kept here, so that a phase which ignores an error cannot hide it.
    end: Result<Flow, Error>,
}

impl Next for Emitted<'_, '_> {
    fn emit(&mut self, name: &str, values: &[&str], time: Time) -> Result<(), PhaseError> {
        if self.end.is_ok() {
            let event =
                &Event { name, index: self.judge.index.get(name), values, time, ..*self.raw };
            let number = match self.numbering {
                Numbering::Emitted => self.judge.tally.totals.events + 1,
                Numbering::Raw => self.raw_number,
            };
            match self.judge.step(&Step { number, raw_number: self.raw_number, event }) {
                Ok(Flow::Continue) => {}
                end => self.end = end,
            }
        }
        self.end.as_ref().map(drop).map_err(|error| error.to_string().into())
    }

    fn verdicts(&self) -> &Verdicts {
        &self.judge.verdicts
    }
}

#[cold]
fn rejection(error: EventError, event: &Event<'_>) -> Error {
    let is_timed = event.written_time.is_some();
    let starts_with_digit = |value: &&str| value.starts_with(|c: char| c.is_ascii_digit());
    let hint = match &error {
        EventError::Arity { expected, found, .. } if *found == expected + 1 => {
            let is_number = event.values.last().is_some_and(starts_with_digit);
            is_number.then_some(if is_timed {
                "a value with a decimal comma needs quotes and --decimal-comma"
            } else {
                "if each event ends with its time, pass --timed; \
                 a value with a decimal comma needs quotes and --decimal-comma"
            })
        }
        EventError::Arity { expected, found, .. } if found + 1 == *expected && is_timed => {
            Some("the last field was read as the time, because the trace is timed")
        }
        EventError::NotANumber { value, .. } if with_decimal_point(value).is_some() => {
            Some("if that is a decimal comma, pass --decimal-comma")
        }
        _ => None,
    };
    hint.into_iter().fold(Error::bad_event(error), Error::with_hint)
}

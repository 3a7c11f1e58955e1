//! Counts what the pipeline judges, and tells an observer.

use crate::error::Error;
use crate::observer::{Observer, Step};
use crate::summary::{Summary, Tally};
use crate::trace::{Event, with_decimal_point};
use dejavu_runtime::phase::Phase;
use dejavu_runtime::pipeline::{Backend, Input, Numbered, Sink, Stepper};
use dejavu_runtime::{EventError, Signature, Violation};
use std::ops::DerefMut;

/// A monitor with its counts and its observer. A [`Check`](crate::Check) has one for a run, and a
/// program that supplies the events itself can keep one for as long as it likes.
pub struct Ledger<M, O> {
    pub stepper: Stepper<M>,
    pub observer: Option<O>,
    pub(crate) tally: Tally,
}

/// Gets the violations of one call, before the observer does.
pub trait Reporter {
    fn report(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), Error>;
}

/// Input that a run goes on without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    BadEvent,
    Gap,
}

impl<M: Backend<Rejection: Rejection>, O: DerefMut<Target: Observer>> Ledger<M, O> {
    pub fn new(signature: &Signature, monitor: M, observer: Option<O>) -> Self {
        let (stepper, tally) = (Stepper::new(signature, monitor), Tally::new(signature));
        Self { stepper, observer, tally }
    }

    /// Goes on counting from an earlier run, whose state the monitor has been given.
    pub fn resume(&mut self, earlier: &Summary) {
        self.tally.add(earlier);
        (self.stepper.events, self.stepper.raw_events) = (earlier.events, earlier.raw_events);
    }

    /// Judges the next event. It is the raw event of this number, or was made of that.
    #[inline(always)]
    pub fn judge(
        &mut self,
        event: &Event<'_>,
        raw_number: u64,
        reporter: &mut impl Reporter,
    ) -> Result<(), Error> {
        let Self { stepper, observer, tally } = self;
        let Event { name, index, values, time, .. } = *event;
        let input = Input { name, index, values, time };
        let numbered = Numbered { number: stepper.events + 1, raw_number, input };
        stepper.step_as(numbered, &mut Sinks { raw: event, tally, reporter, observer })
    }

    /// Judges what `phase` makes of the next raw event.
    pub fn feed(
        &mut self,
        phase: &mut dyn Phase,
        raw: &Event<'_>,
        reporter: &mut impl Reporter,
    ) -> Result<(), Error> {
        let Self { stepper, observer, tally } = self;
        let (numbering, event) = (phase.numbering(), (raw.name, raw.values, raw.time));
        let sinks = &mut Sinks { raw, tally, reporter, observer };
        stepper.feed(phase, numbering, event, sinks)?.map_err(Error::bad_event)?;
        (tally.totals.events, tally.totals.raw_events) = (stepper.events, stepper.raw_events);
        Ok(())
    }

    pub fn lose(&mut self, loss: Loss, reason: &Error) -> Result<(), Error> {
        match loss {
            Loss::BadEvent => self.tally.totals.bad_events += 1,
            Loss::Gap => self.tally.totals.gaps += 1,
        }
        self.observer.iter_mut().try_for_each(|it| it.unjudged(reason)).map_err(Error::new)
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.observer.iter_mut().try_for_each(|it| it.flush()).map_err(Error::new)
    }

    pub(crate) fn sync(&mut self) -> Result<(), Error> {
        self.observer.iter_mut().try_for_each(|it| it.sync()).map_err(Error::new)
    }

    pub fn summary(&self) -> Summary {
        self.tally.summary()
    }
}

/// Where the verdicts on one raw event go.
struct Sinks<'a, R, O> {
    raw: &'a Event<'a>,
    tally: &'a mut Tally,
    reporter: &'a mut R,
    observer: &'a mut Option<O>,
}

impl<Cause: Rejection, R: Reporter, O: DerefMut<Target: Observer>> Sink<Cause> for Sinks<'_, R, O> {
    type Error = Error;

    #[inline(always)]
    fn judged(&mut self, event: Numbered<'_>, violations: &[Violation]) -> Result<(), Error> {
        let (Numbered { number, raw_number, input }, tally) = (event, &mut *self.tally);
        tally.count(input.index, input.name);
        (tally.totals.events, tally.totals.raw_events) = (number, raw_number);
        if violations.is_empty() && self.observer.is_none() {
            return Ok(());
        }
        violations.iter().for_each(|violation| tally.totals.properties[violation.index].1 += 1);
        let step = &Step { number, raw_number, event: &in_place_of(self.raw, input) };
        // Before the observer, which may be what takes the process past `--max-memory`.
        let reported =
            if violations.is_empty() { Ok(()) } else { self.reporter.report(step, violations) };
        if let Some(observer) = self.observer {
            observer.observe(step, violations).map_err(Error::new)?;
        }
        reported
    }

    #[inline(always)]
    fn rejected(&self, input: Input<'_>, cause: Cause) -> Error {
        cause.of(&in_place_of(self.raw, input))
    }
}

#[inline(always)]
fn in_place_of<'a>(raw: &Event<'a>, Input { name, index, values, time }: Input<'a>) -> Event<'a> {
    Event { name, index, values, time, ..*raw }
}

/// Why a monitor did not judge an event.
pub trait Rejection {
    fn of(self, event: &Event<'_>) -> Error;
}

impl Rejection for Error {
    fn of(self, _: &Event<'_>) -> Error {
        self
    }
}

/// Adds the option of the command that may help.
impl Rejection for EventError {
    #[cold]
    fn of(self, event: &Event<'_>) -> Error {
        let is_timed = event.written_time.is_some();
        let starts_with_digit = |value: &&str| value.starts_with(|c: char| c.is_ascii_digit());
        let hint = match &self {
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
        hint.into_iter().fold(Error::bad_event(self), Error::with_hint)
    }
}

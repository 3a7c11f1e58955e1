//! The one way from an event to its verdicts, for the command, generated programs, C and Python.
//!
//! A [`Stepper`] gives each event to a monitor, numbers it, and hands the result to a [`Sink`].
//! All counting and output is a sink's. A first phase goes in front with [`Stepper::feed`].

use crate::monitor::Monitor;
use crate::signature::Signature;
use crate::time::Time;
use crate::value::Text;
use crate::verdict::{EventError, Verdict, Violation};
use hashbrown::HashMap;

/// An event as a monitor takes it.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub name: &'a str,
    /// The event's position in [`Signature::events`].
    pub index: Option<usize>,
    pub values: &'a [&'a str],
    pub time: Time,
}

/// An event with its numbers, which start at 1.
#[derive(Clone, Copy, Debug)]
pub struct Numbered<'a> {
    pub number: u64,
    /// The same before any first phase.
    pub raw_number: u64,
    pub input: Input<'a>,
}

/// What judges events: a [`Monitor`], or a stand-in for one in another library.
pub trait Backend {
    /// Why an event was not judged.
    type Rejection;

    fn judge(&mut self, input: Input<'_>) -> Result<&[Violation], Self::Rejection>;
}

impl<M: Monitor> Backend for M {
    type Rejection = EventError;

    #[inline(always)]
    fn judge(&mut self, input: Input<'_>) -> Verdict<'_> {
        self.step(input.index, input.values, input.time)
    }
}

impl Backend for &mut dyn Monitor {
    type Rejection = EventError;

    #[inline(always)]
    fn judge(&mut self, input: Input<'_>) -> Verdict<'_> {
        self.step(input.index, input.values, input.time)
    }
}

/// Hears what becomes of each event that reaches the monitor.
pub trait Sink<Rejection = EventError> {
    type Error;

    /// Whether a first phase may ignore an error, and go on to emit more.
    const FORGIVES: bool = false;

    /// Called whether or not there are violations. Each names its own event, by its number.
    fn judged(&mut self, event: Numbered<'_>, violations: &[Violation]) -> Result<(), Self::Error>;

    /// The error for an event that has left everything as it was.
    fn rejected(&self, input: Input<'_>, cause: Rejection) -> Self::Error;
}

/// A monitor, with the numbers of its events and its last verdicts.
#[derive(Clone, Debug)]
pub struct Stepper<M> {
    pub monitor: M,
    pub verdicts: Verdicts,
    /// The number of the last event.
    pub events: u64,
    /// The same before any first phase.
    pub raw_events: u64,
    index: EventIndex,
    renumbered: Vec<Violation>,
}

impl<M: Monitor> Stepper<M> {
    /// Numbers events as `monitor` does.
    pub fn of(monitor: M) -> Self {
        let mut stepper = Self::new(&monitor.signature(), monitor);
        stepper.follow_monitor();
        stepper
    }

    /// Goes on from the monitor's last step, as it must once the monitor has been restored.
    pub fn follow_monitor(&mut self) {
        self.events = self.monitor.parts().0.clock.steps();
        self.raw_events = self.events;
    }
}

impl<M: Backend> Stepper<M> {
    pub fn new(signature: &Signature, monitor: M) -> Self {
        let (index, verdicts) = (EventIndex::new(signature), Verdicts::new(signature));
        Self { monitor, verdicts, events: 0, raw_events: 0, index, renumbered: Vec::new() }
    }

    #[inline]
    pub fn look_up<'a>(&self, name: &'a str, values: &'a [&'a str], time: Time) -> Input<'a> {
        Input { name, index: self.index.get(name), values, time }
    }

    /// Judges the next event, with no first phase.
    #[inline(always)]
    pub fn step<S>(&mut self, input: Input<'_>, sink: &mut S) -> Result<(), S::Error>
    where
        S: Sink<M::Rejection>,
    {
        let (number, raw_number) = (self.events + 1, self.raw_events + 1);
        self.step_as(Numbered { number, raw_number, input }, sink)
    }

    /// Judges an event that a first phase has made.
    #[inline(always)]
    pub fn step_as<S>(&mut self, event: Numbered<'_>, sink: &mut S) -> Result<(), S::Error>
    where
        S: Sink<M::Rejection>,
    {
        let verdict = self.monitor.judge(event.input);
        let mut violations = verdict.map_err(|cause| sink.rejected(event.input, cause))?;
        (self.events, self.raw_events) = (event.number, event.raw_number);
        self.verdicts.violated.clear();
        if !violations.is_empty() {
            self.verdicts.set(violations.iter().map(|violation| violation.index));
            // A monitor counts its own steps, and knows of no event that a first phase skipped.
            if violations.iter().any(|violation| violation.number != event.number) {
                violations = renumber(violations, event.number, &mut self.renumbered);
            }
        }
        sink.judged(event, violations)
    }
}

#[cold]
fn renumber<'a>(
    found: &[Violation],
    number: u64,
    copies: &'a mut Vec<Violation>,
) -> &'a [Violation] {
    copies.clear();
    copies.extend(found.iter().map(|violation| Violation { number, ..violation.clone() }));
    copies
}

/// Which properties held at the last step. Before the first step none does.
#[derive(Clone, Debug)]
pub struct Verdicts {
    properties: Vec<Text>,
    violated: Vec<usize>,
}

impl Verdicts {
    pub fn new(signature: &Signature) -> Self {
        let properties = signature.properties.clone();
        Self { violated: (0..properties.len()).collect(), properties }
    }

    /// `None` if the spec has no such property.
    pub fn holds(&self, property: &str) -> Option<bool> {
        let index = self.properties.iter().position(|name| name == property)?;
        Some(!self.violated.contains(&index))
    }

    /// The positions in the spec of the properties that did not hold.
    pub fn violated(&self) -> &[usize] {
        &self.violated
    }

    /// Replaces [`Verdicts::violated`].
    #[inline]
    pub fn set(&mut self, violated: impl IntoIterator<Item = usize>) {
        self.violated.clear();
        self.violated.extend(violated);
    }

    /// Goes back to the verdicts before the first step.
    pub fn reset(&mut self) {
        self.set(0..self.properties.len());
    }
}

/// Finds the number that [`Monitor::step`] takes for an event name.
#[derive(Clone, Debug)]
pub struct EventIndex(HashMap<Text, usize>);

impl EventIndex {
    pub fn new(signature: &Signature) -> Self {
        Self(signature.events.iter().map(|event| event.name.clone()).zip(0..).collect())
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.get(name).copied()
    }
}

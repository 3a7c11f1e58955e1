//! A first phase: code that turns raw events into the events that a spec talks about.

pub use crate::pipeline::Verdicts;

use crate::pipeline::{Backend, Input, Numbered, Sink, Stepper};
use crate::{EventError, EventSignature, Monitor, Time, Violation};
use std::fmt::Display;

/// Why a phase, or the monitor behind it, rejected an event.
pub type PhaseError = Box<dyn std::error::Error + Send + Sync>;

/// Turns each raw event into none, one or several, and may keep state of its own.
///
/// ```
/// use dejavu_runtime::Time;
/// use dejavu_runtime::phase::{Next, Phase, PhaseError};
///
/// /// Follows each reading above 100 with an alarm.
/// struct Alarms;
///
/// impl Phase for Alarms {
///     fn process(
///         &mut self,
///         name: &str,
///         values: &[&str],
///         time: Time,
///         next: &mut dyn Next,
///     ) -> Result<(), PhaseError> {
///         next.emit(name, values, time)?;
///         match (name, values) {
///             ("reading", [sensor, level]) if level.parse::<f64>()? > 100.0 => {
///                 next.emit("alarm", &[sensor], time)
///             }
///             _ => Ok(()),
///         }
///     }
/// }
/// ```
pub trait Phase {
    /// Handles one event. Only what is emitted goes on.
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError>;

    /// The raw events that this phase handles. A trace reader uses them as it uses the spec's
    /// events: to recognise the separator, to tell padding from empty values and to select fields.
    fn inputs(&self) -> Vec<EventSignature> {
        Vec::new()
    }

    fn numbering(&self) -> Numbering {
        Numbering::Emitted
    }

    /// Whether this phase gives events their times, so that the trace needs none.
    fn supplies_times(&self) -> bool {
        false
    }

    /// This phase's state, for a checkpoint. A phase that has no state returns an empty vector.
    /// With `None`, checkpoints are refused.
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// Takes up what [`Phase::save`] returned.
    fn load(&mut self, state: &[u8]) -> Result<(), PhaseError> {
        if state.is_empty() { Ok(()) } else { Err("this phase cannot load a saved state".into()) }
    }

    /// Feeds what this phase emits to `second`.
    fn then<P: Phase>(self, second: P) -> Stack<Self, P>
    where
        Self: Sized,
    {
        Stack { first: self, second }
    }
}

/// What an event number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// The events that reach the monitor.
    Emitted,
    /// The raw events, whether they turn into none, one or several.
    Raw,
}

/// What follows a phase: another phase, or the monitor.
pub trait Next {
    /// Passes an event on. It has been judged when this returns.
    fn emit(&mut self, name: &str, values: &[&str], time: Time) -> Result<(), PhaseError>;

    /// The verdicts on the last event that reached the monitor.
    fn verdicts(&self) -> &Verdicts;
}

/// Two phases in a row, made by [`Phase::then`].
#[derive(Clone, Debug, Default)]
pub struct Stack<A, B> {
    pub first: A,
    pub second: B,
}

impl<A: Phase, B: Phase> Phase for Stack<A, B> {
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError> {
        self.first.process(name, values, time, &mut Through { phase: &mut self.second, next })
    }

    /// An event that the first phase does not handle may be meant for the second.
    fn inputs(&self) -> Vec<EventSignature> {
        [self.first.inputs(), self.second.inputs()].concat()
    }

    fn numbering(&self) -> Numbering {
        self.first.numbering()
    }

    fn supplies_times(&self) -> bool {
        self.first.supplies_times() || self.second.supplies_times()
    }

    fn save(&self) -> Option<Vec<u8>> {
        let (first, second) = (self.first.save()?, self.second.save()?);
        Some([&(first.len() as u64).to_le_bytes()[..], &first, &second].concat())
    }

    fn load(&mut self, state: &[u8]) -> Result<(), PhaseError> {
        let halves = state.split_first_chunk().and_then(|(length, rest)| {
            rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)
        });
        let (first, second) = halves.ok_or("the saved state is not that of two phases")?;
        self.first.load(first)?;
        self.second.load(second)
    }
}

struct Through<'a, P> {
    phase: &'a mut P,
    next: &'a mut dyn Next,
}

impl<P: Phase> Next for Through<'_, P> {
    fn emit(&mut self, name: &str, values: &[&str], time: Time) -> Result<(), PhaseError> {
        self.phase.process(name, values, time, self.next)
    }

    fn verdicts(&self) -> &Verdicts {
        self.next.verdicts()
    }
}

impl<M: Backend> Stepper<M> {
    /// Judges what `phase` makes of the next raw event. The inner error is the phase's own.
    #[inline]
    pub fn feed<S>(
        &mut self,
        phase: &mut (impl Phase + ?Sized),
        numbering: Numbering,
        (name, values, time): (&str, &[&str], Time),
        sink: &mut S,
    ) -> Result<Result<(), PhaseError>, S::Error>
    where
        S: Sink<M::Rejection, Error: Display + Into<PhaseError>>,
    {
        let raw_number = self.raw_events + 1;
        let mut next = Emitted { stepper: self, sink, raw_number, numbering, end: Ok(()) };
        let processed = phase.process(name, values, time, &mut next);
        next.end?;
        Ok(processed.map(|()| {
            self.raw_events = raw_number;
            if numbering == Numbering::Raw {
                self.events = raw_number;
            }
        }))
    }
}

/// Receives what a phase emits for one raw event.
struct Emitted<'a, M: Backend, S: Sink<M::Rejection>> {
    stepper: &'a mut Stepper<M>,
    sink: &'a mut S,
    raw_number: u64,
    numbering: Numbering,
    /// Kept here, so that a phase which ignores an error cannot hide it.
    end: Result<(), S::Error>,
}

impl<M: Backend, S: Sink<M::Rejection, Error: Display + Into<PhaseError>>> Next
    for Emitted<'_, M, S>
{
    fn emit(&mut self, name: &str, values: &[&str], time: Time) -> Result<(), PhaseError> {
        if self.end.is_ok() {
            let (input, raw_number) = (self.stepper.look_up(name, values, time), self.raw_number);
            let number = match self.numbering {
                Numbering::Emitted => self.stepper.events + 1,
                Numbering::Raw => raw_number,
            };
            match self.stepper.step_as(Numbered { number, raw_number, input }, self.sink) {
                Ok(()) => {}
                Err(error) if S::FORGIVES => return Err(error.into()),
                Err(error) => self.end = Err(error),
            }
        }
        self.end.as_ref().map(drop).map_err(|error| error.to_string().into())
    }

    fn verdicts(&self) -> &Verdicts {
        &self.stepper.verdicts
    }
}

/// A phase in front of a monitor, for a program that supplies the events itself. Event numbers
/// count what reaches the monitor, since a snapshot has no other count.
#[derive(Clone, Debug)]
pub struct Pipeline<P, M> {
    pub phase: P,
    pub(crate) end: Stepper<M>,
    violations: Vec<Violation>,
}

impl<P: Phase, M: Monitor> Pipeline<P, M> {
    pub fn new(phase: P, monitor: M) -> Self {
        Self { phase, end: Stepper::of(monitor), violations: Vec::new() }
    }

    /// Handles one raw event, and returns the violations of all the events that it turned into.
    /// Events emitted before an error stay judged: see [`Pipeline::violations`].
    pub fn feed(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
    ) -> Result<&[Violation], PhaseError> {
        let Self { phase, end, violations } = self;
        violations.clear();
        end.feed(phase, Numbering::Emitted, (name, values, time), violations)??;
        Ok(violations)
    }

    /// The violations that the last call of [`Pipeline::feed`] found, even if it then failed.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    pub fn verdicts(&self) -> &Verdicts {
        &self.end.verdicts
    }

    pub fn monitor(&self) -> &M {
        &self.end.monitor
    }
}

impl Sink for Vec<Violation> {
    type Error = EventError;
    const FORGIVES: bool = true;

    #[inline]
    fn judged(&mut self, _: Numbered<'_>, violations: &[Violation]) -> Result<(), EventError> {
        self.extend_from_slice(violations);
        Ok(())
    }

    fn rejected(&self, _: Input<'_>, cause: EventError) -> EventError {
        cause
    }
}

//! A first phase: code that turns raw events into the events that a spec talks about.

use crate::{EventSignature, Monitor, Signature, Text, Time, Violation};
use hashbrown::HashMap;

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

/// A phase in front of a monitor, for a program that supplies the events itself.
#[derive(Clone, Debug)]
pub struct Pipeline<P, M> {
    pub phase: P,
    pub(crate) end: End<M>,
}

#[derive(Clone, Debug)]
pub(crate) struct End<M> {
    pub monitor: M,
    events: EventIndex,
    pub verdicts: Verdicts,
    violations: Vec<Violation>,
}

impl<P: Phase, M: Monitor> Pipeline<P, M> {
    pub fn new(phase: P, monitor: M) -> Self {
        let signature = monitor.signature();
        let (events, verdicts) = (EventIndex::new(&signature), Verdicts::new(&signature));
        Self { phase, end: End { monitor, events, verdicts, violations: Vec::new() } }
    }

    /// Handles one raw event, and returns the violations of all the events that it turned into.
    /// Events emitted before an error stay judged: see [`Pipeline::violations`].
    pub fn feed(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
    ) -> Result<&[Violation], PhaseError> {
        self.end.violations.clear();
        self.phase.process(name, values, time, &mut self.end)?;
        Ok(self.violations())
    }

    /// The violations that the last call of [`Pipeline::feed`] found, even if it then failed.
    pub fn violations(&self) -> &[Violation] {
        &self.end.violations
    }

    pub fn verdicts(&self) -> &Verdicts {
        &self.end.verdicts
    }

    pub fn monitor(&self) -> &M {
        &self.end.monitor
    }
}

impl<M: Monitor> Next for End<M> {
    fn emit(&mut self, name: &str, values: &[&str], time: Time) -> Result<(), PhaseError> {
        let violations = self.monitor.step(self.events.get(name), values, time)?;
        self.verdicts.set(violations.iter().map(|violation| violation.index));
        self.violations.extend_from_slice(violations);
        Ok(())
    }

    fn verdicts(&self) -> &Verdicts {
        &self.verdicts
    }
}

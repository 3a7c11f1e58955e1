//! The interface that generated monitors and the interpreter share.

use crate::{Context, Relation, RelationReport, State, StateError, Text, Time, number, state};
use std::fmt;

/// A monitor as a driver sees it.
pub trait Monitor {
    /// What the spec says about events and properties. Built on each call.
    fn signature(&self) -> Signature;

    /// Judges one event. `event` indexes [`Signature::events`], and is `None` for an event that
    /// the spec does not mention. A spec without time bounds ignores `time`.
    fn step(&mut self, event: Option<usize>, values: &[&str], time: Time) -> Verdict<'_>;

    /// A monitor for the same spec that has seen no event.
    fn restarted(&self) -> Self
    where
        Self: Sized;

    fn labels(&self) -> Vec<Label<'_>>;

    /// The stored relations, in the order of [`Monitor::labels`].
    fn parts(&self) -> (&Context, Vec<&dyn Relation>);

    fn parts_mut(&mut self) -> (&mut Context, Vec<&mut dyn Relation>);

    /// Brings the derived relations up to date. [`Monitor::load`] calls this.
    fn derive(&mut self) {}

    /// Starts to count the time spent in each relation.
    fn start_profile(&mut self) {
        self.parts().1.iter().for_each(|relation| relation.meter().switch_on());
    }

    fn inspect(&self) -> Vec<RelationReport> {
        let report = |(Label { name, formula, .. }, relation): (Label, &dyn Relation)| {
            let (size, time) = (relation.size(), relation.meter().total());
            let (name, formula) = (name.into(), formula.into());
            RelationReport { name, formula, rows: size.rows, bytes: size.bytes, time }
        };
        self.labels().into_iter().zip(self.parts().1).map(report).collect()
    }

    /// For each relation, its rows for people to read, sorted and with control characters escaped.
    fn contents(&self) -> Vec<Vec<String>> {
        let (context, relations) = self.parts();
        let mut contents: Vec<_> = relations.iter().map(|r| r.show(&context.codes)).collect();
        contents.iter_mut().for_each(|lines| lines.sort_unstable());
        contents
    }

    fn save(&self) -> State {
        state::save(self)
    }

    /// Replaces what this monitor remembers. After an error, the monitor is as it was.
    fn load(&mut self, state: State) -> Result<(), StateError>
    where
        Self: Sized,
    {
        let mut loaded = self.restarted();
        state::load(&mut loaded, state)?;
        loaded.derive();
        *self = loaded;
        Ok(())
    }

    /// Frees the codes of values that no set needs. A monitor calls this itself, between steps.
    #[cold]
    fn sweep(&mut self) {
        let (context, relations) = self.parts_mut();
        let mut usage = context.codes.usage();
        relations.iter().for_each(|relation| relation.mark_used(&mut usage));
        context.codes.sweep(usage);
    }
}

/// The properties that an event violates, in the order of the spec, or why the event was
/// rejected. A rejected event leaves the monitor as it was.
pub type Verdict<'a> = Result<&'a [Violation], EventError>;

/// The outside of a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub events: Vec<EventSignature>,
    pub properties: Vec<Text>,
    /// For each property, the positions in `events` of those that it mentions.
    pub mentions: Vec<Vec<usize>>,
    /// The first time bound, such as `P[<=5]`, and its line in the spec. With one, events need times.
    pub time_bound: Option<(Text, usize)>,
    /// Identifies the spec, whatever its comments and layout.
    pub fingerprint: u64,
}

impl Signature {
    pub fn new(
        events: &[(&str, &[&str])],
        properties: &[Property],
        time_bound: Option<(&str, usize)>,
        fingerprint: u64,
    ) -> Self {
        Self {
            events: events.iter().map(|(name, names)| EventSignature::new(name, names)).collect(),
            properties: properties.iter().map(|property| property.name.into()).collect(),
            mentions: properties.iter().map(|property| property.events.into()).collect(),
            time_bound: time_bound.map(|(text, line)| (text.into(), line)),
            fingerprint,
        }
    }
}

/// What a stored relation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    pub name: &'a str,
    pub formula: &'a str,
    /// Whether it follows from the others, like an index, and so is not saved.
    pub is_derived: bool,
}

impl<'a> Label<'a> {
    pub fn primary(name: &'a str, formula: &'a str) -> Self {
        Self { name, formula, is_derived: false }
    }

    pub fn derived(name: &'a str, formula: &'a str) -> Self {
        Self { name, formula, is_derived: true }
    }
}

/// A property of the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property<'a> {
    /// Its position in the spec, from 0.
    pub index: usize,
    pub name: &'a str,
    /// The events that it mentions, by position in the spec.
    pub events: &'a [usize],
}

/// An event's name and parameter names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventSignature {
    pub name: Text,
    pub parameters: Vec<Text>,
}

impl EventSignature {
    pub fn new(name: &str, parameters: &[&str]) -> Self {
        Self { name: name.into(), parameters: parameters.iter().map(|&p| p.into()).collect() }
    }
}

/// A property that is false after an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub property: Text,
    /// The property's position in the spec, from 0.
    pub index: usize,
    /// The values that the event gives the property's outer universal variables or, where it gives
    /// none, one choice of values for which the property fails.
    pub bindings: Vec<Binding>,
}

/// Writes `opened with file = "a", mode = *`, with control characters escaped.
impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.property)?;
        for (at, Binding { variable, value }) in self.bindings.iter().enumerate() {
            write!(f, "{} {variable} = ", if at == 0 { " with" } else { "," })?;
            match value {
                Some(value) => write!(f, "{value:?}")?,
                None => f.write_str("*")?,
            }
        }
        Ok(())
    }
}

/// A variable and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub variable: Text,
    /// `None` stands for any value that the trace has not shown, and prints as `*`.
    pub value: Option<Text>,
}

/// Why an event was rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventError {
    Arity {
        event: Text,
        expected: usize,
        found: usize,
    },
    /// The spec orders this parameter with `<`, `<=`, `>=` or `>`.
    NotANumber {
        event: Text,
        parameter: Text,
        value: Text,
    },
    TimeWentBack {
        from: Time,
        to: Time,
    },
}

impl EventError {
    #[cold]
    pub fn arity(event: &str, expected: usize, values: &[&str]) -> Self {
        Self::Arity { event: event.into(), expected, found: values.len() }
    }

    /// Checks a value that the spec orders.
    #[inline]
    pub fn unless_number(event: &str, parameter: &str, value: &str) -> Result<(), Self> {
        number::is_number(value).then_some(()).ok_or_else(|| Self::NotANumber {
            event: event.into(),
            parameter: parameter.into(),
            value: value.into(),
        })
    }
}

impl fmt::Display for EventError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arity { event, expected, found } => {
                let plural = if *expected == 1 { "" } else { "s" };
                write!(f, "`{event}` takes {expected} value{plural}, but this event has {found}")
            }
            Self::NotANumber { event, parameter, value } => {
                write!(
                    f,
                    "the spec orders `{parameter}` of `{event}`, but {value:?} is not a number"
                )
            }
            Self::TimeWentBack { from, to } => {
                write!(f, "time goes backwards, from {from} to {to}")
            }
        }
    }
}

impl std::error::Error for EventError {}

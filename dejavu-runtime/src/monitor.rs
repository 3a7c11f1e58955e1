//! The interface that generated monitors and the interpreter share.

use crate::{Text, Time};
use std::fmt;

/// A monitor as a driver sees it.
pub trait Monitor {
    /// What the spec says about events and properties. Built on each call.
    fn signature(&self) -> Signature;

    /// Judges one event. `event` indexes [`Signature::events`], and is `None` for an event that
    /// the spec does not mention. A spec without time bounds ignores `time`.
    fn step(&mut self, event: Option<usize>, values: &[&str], time: Time) -> Verdict<'_>;
}

/// The properties that an event violates, in the order of the spec, or why the event was
/// rejected. A rejected event leaves the monitor as it was.
pub type Verdict<'a> = Result<&'a [Violation], EventError>;

/// The outside of a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub events: Vec<EventSignature>,
    pub properties: Vec<Text>,
    /// The first time bound, such as `P[<=5]`, and its line in the spec. With one, events need times.
    pub time_bound: Option<(Text, usize)>,
    /// Identifies the spec, whatever its comments and layout.
    pub fingerprint: u64,
}

/// An event's name and parameter names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventSignature {
    pub name: Text,
    pub parameters: Vec<Text>,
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

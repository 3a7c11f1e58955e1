//! What a monitor says of an event.

use crate::cell::{is_number, spelling};
use crate::time::Time;
use crate::value::Text;
use std::fmt;

/// The properties that an event violates, in the order of the spec, or why the event was
/// rejected. A rejected event leaves the monitor as it was.
pub type Verdict<'a> = Result<&'a [Violation], EventError>;

/// A property that is false after an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub property: Text,
    /// The property's position in the spec, from 0.
    pub index: usize,
    /// The number of the event at which it is false, from 1.
    pub number: u64,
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

    /// Checks the cell of a value that the spec orders.
    #[inline]
    pub fn unless_number(event: &str, parameter: &str, cell: &str) -> Result<(), Self> {
        is_number(cell).then_some(()).ok_or_else(|| Self::NotANumber {
            event: event.into(),
            parameter: parameter.into(),
            value: spelling(cell).into(),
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

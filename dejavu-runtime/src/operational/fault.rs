//! What goes wrong while a program runs.

use crate::phase::PhaseError;
use std::fmt;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    NotReal,
    OutsideText,
    TextTooLong,
    UnknownProperty,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Overflow => "arithmetic overflow",
            Self::DivisionByZero => "division by zero",
            Self::NotReal => "a fractional power of a negative number",
            Self::OutsideText => "a `substring` outside its text",
            Self::TextTooLong => "a text longer than 1 MiB",
            Self::UnknownProperty => "a `last_eval` of a property that this monitor lacks",
        })
    }
}

/// Gives a [`Fault`] its line in the program.
pub trait At<T> {
    fn at(self, line: usize) -> Result<T, PhaseError>;
}

impl<T> At<T> for Result<T, Fault> {
    #[inline]
    fn at(self, line: usize) -> Result<T, PhaseError> {
        #[cold]
        fn placed(fault: Fault, line: usize) -> PhaseError {
            format!("{fault}, on line {line} of the operational program").into()
        }
        self.map_err(|fault| placed(fault, line))
    }
}

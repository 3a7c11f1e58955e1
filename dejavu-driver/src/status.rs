//! The exit status.

use std::process::ExitCode;

/// How a run ended, as an exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// No violation.
    Passed = 0,
    Violated = 1,
    /// A bad trace, event or option, nothing to check, or output that could not be written.
    Error = 2,
    /// An analysis of a spec reached a limit. Checking a trace never ends so.
    Undecided = 3,
    /// Stopped before the end of a file, with no violation so far.
    Unfinished = 130,
}

impl From<Status> for u8 {
    fn from(status: Status) -> Self {
        status as Self
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        u8::from(status).into()
    }
}

//! How a run ended.

use dejavu_driver::{Options, Outcome, Status};

/// How a run ended. One that is killed has no ending, and stays `unfinished`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// All the input that there was has been judged.
    Finished,
    /// In good order, but perhaps before the end of the trace.
    Stopped,
    /// With this message.
    Error(String),
    /// With the error that the whole trace exercised no property.
    Vacuous(String),
}

impl Ending {
    pub fn of(outcome: &Outcome, options: &Options) -> Self {
        match (&outcome.error, outcome.status) {
            (Some(error), _) if outcome.vacuous => Self::Vacuous(error.to_string()),
            (Some(error), _) => Self::Error(error.to_string()),
            (_, Status::Passed) => Self::Finished,
            _ if outcome.cut_short || outcome.interrupted => Self::Stopped,
            _ if options.fail_fast && outcome.summary.violations() > 0 => Self::Stopped,
            _ => Self::Finished,
        }
    }

    /// The columns `status` and `error` of `runs`.
    pub(crate) fn columns(&self) -> (&str, Option<&str>) {
        match self {
            Self::Finished => ("finished", None),
            Self::Stopped => ("stopped", None),
            Self::Error(message) | Self::Vacuous(message) => ("error", Some(message)),
        }
    }
}

//! What can go wrong with a snapshot.

use crate::phase::PhaseError;
use crate::{StateError, Text};
use std::fmt;

/// The format that this release writes.
pub(super) const VERSION: u32 = 2;

const REGENERATE: &str = "`dejavu generate --for-checkpoint FILE` makes a monitor that suits it";

/// Why a snapshot could not be taken or restored.
#[derive(Debug)]
pub enum SnapshotError {
    NotASnapshot,
    Damaged,
    Version(u32),
    /// It has format 1, which does not survive an edit of the spec.
    OtherSpec,
    /// It has no history for these properties.
    NewProperties(Vec<Text>),
    /// It stores the history of these properties in other relations than the monitor does.
    OtherStorage(Vec<Text>),
    /// The editions of the storage rules differ.
    OtherEdition {
        saved: u32,
        own: u32,
    },
    /// The properties began at different events, and one monitor has one history.
    SeveralCohorts,
    /// It was `saved` with a first phase and is restored without one, or the reverse.
    OtherPhases {
        saved: bool,
    },
    PhaseCannotSave,
    Phase(PhaseError),
    State(StateError),
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASnapshot => f.write_str("this is not a checkpoint"),
            Self::Damaged => f.write_str("the checkpoint is damaged"),
            Self::Version(version) => {
                write!(f, "the checkpoint has format {version}; this release reads up to {VERSION}")
            }
            Self::OtherSpec => f.write_str("the checkpoint belongs to another spec"),
            Self::NewProperties(names) => write!(
                f,
                "the checkpoint belongs to another spec, and has no history for {} (new or changed)",
                listed(names)
            ),
            Self::OtherStorage(names) => write!(
                f,
                "the checkpoint stores {} in another way than this monitor; {REGENERATE}",
                listed(names)
            ),
            Self::OtherEdition { saved, own } => {
                write!(
                    f,
                    "the checkpoint follows storage rules {saved}, and this monitor {own}; "
                )?;
                f.write_str(if saved > own { "a later release wrote it" } else { REGENERATE })
            }
            Self::SeveralCohorts => f.write_str(
                "the checkpoint's properties began at different events, \
                 so only a run with --checkpoint can resume it",
            ),
            Self::OtherPhases { saved } => {
                let with = if *saved { "with" } else { "without" };
                write!(f, "the checkpoint belongs to a run {with} a first phase")
            }
            Self::PhaseCannotSave => {
                f.write_str("the first phase cannot save its state in a checkpoint")
            }
            Self::Phase(cause) => {
                write!(f, "the checkpoint does not suit the first phase: {cause}")
            }
            Self::State(cause) => write!(f, "the checkpoint does not suit this monitor: {cause}"),
        }
    }
}

impl std::error::Error for SnapshotError {}

/// `a`, `b`
pub fn listed(names: &[Text]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", ")
}

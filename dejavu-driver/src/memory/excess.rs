//! Measures the process, and says why it is too large.

use crate::error::Error;
use dejavu_runtime::RelationReport;
use indicatif::HumanBytes;

/// What a message about the limit points to.
pub struct Culprit {
    /// What the run is doing, if not judging events.
    pub task: Option<&'static str>,
    pub largest: Option<RelationReport>,
}

impl Culprit {
    pub const UNKNOWN: Self = Self { task: None, largest: None };
}

pub fn resident() -> Option<u64> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem as u64)
}

pub fn exceeded(limit: u64, Culprit { task, largest }: &Culprit) -> Error {
    let task = task.map(|task| format!(" to {task}")).unwrap_or_default();
    let cause = format!("the run needs more than --max-memory ({}){task}", HumanBytes(limit));
    let Some(RelationReport { name, formula, rows, bytes, .. }) = largest else {
        return Error::new(cause);
    };
    let bytes = HumanBytes(*bytes as u64);
    Error::new(format!("{cause}; the largest relation, `{name}`, last had {rows} rows and {bytes}"))
        .with_hint(format!("`{name}` stores {formula}"))
}

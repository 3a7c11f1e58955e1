//! What a program sees of a run.

use crate::error::Error;
use crate::trace::Event;
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;

/// An event that the monitor has judged.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// The event number, from 1.
    pub number: u64,
    /// The same in the trace, before any first phase.
    pub raw_number: u64,
    /// After a first phase, this is the emitted event, with the raw event's file and line.
    pub event: &'a Event<'a>,
}

/// Watches a run. An error from an observer ends the run.
pub trait Observer {
    /// Called for each event that the monitor has judged, whether or not it has violations.
    /// Each of those names its own event, by [`Violation::number`].
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError>;

    /// Called whenever the output is flushed: before each read of the trace, and at the end.
    fn flush(&mut self) -> Result<(), PhaseError> {
        Ok(())
    }

    /// Called before each checkpoint, which counts on what was flushed to survive a power cut.
    fn sync(&mut self) -> Result<(), PhaseError> {
        Ok(())
    }

    /// Called for input that was not judged while the run goes on: a bad event that is skipped, or
    /// a gap in a followed file.
    fn unjudged(&mut self, _reason: &Error) -> Result<(), PhaseError> {
        Ok(())
    }
}

//! What a trace is read into.

use super::position::Position;
use crate::error::Error;
use dejavu_runtime::Time;

/// One event of a trace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Event<'a> {
    pub name: &'a str,
    /// The event's position in [`dejavu_runtime::Signature::events`].
    pub index: Option<usize>,
    pub values: &'a [&'a str],
    /// Never less than the time before, and zero in a trace without times.
    pub time: Time,
    /// The time as the trace writes it.
    pub written_time: Option<&'a str>,
    pub file: &'a str,
    /// The line on which the event starts, from 1.
    pub line: u64,
}

/// A row that is an instruction, not an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// `#init#`
    Init,
    /// `#end#`
    End,
}

impl Control {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Init => "#init#",
            Self::End => "#end#",
        }
    }
}

/// Whether to read on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    Stop,
}

/// Receives a trace. A closure that takes an [`Event`] is a consumer.
pub trait Consumer {
    /// To reject the event, return [`Error::bad_event`]. The reader adds file and line.
    fn event(&mut self, event: &Event<'_>) -> Result<Flow, Error>;

    fn control(&mut self, _control: Control) -> Result<Flow, Error> {
        Ok(Flow::Continue)
    }

    /// Hears of a bad event under `--on-bad-event skip`.
    fn skipped(&mut self, _error: Error) -> Result<Flow, Error> {
        Ok(Flow::Continue)
    }

    /// Hears that input may have been lost here, as when a followed file is emptied before it was
    /// read. Unless this is overridden, reading ends.
    fn gap(&mut self, error: Error) -> Result<Flow, Error> {
        Err(error)
    }

    /// Hears at the end of a row that was read as an event, and may be none.
    fn warning(&mut self, _warning: Error) -> Result<(), Error> {
        Ok(())
    }

    /// Called between events before each read, and many times a second while no input comes.
    fn pause(&mut self, _position: &Position) -> Result<Flow, Error> {
        Ok(Flow::Continue)
    }
}

impl<F: FnMut(&Event<'_>) -> Result<Flow, Error>> Consumer for F {
    fn event(&mut self, event: &Event<'_>) -> Result<Flow, Error> {
        self(event)
    }
}

//! The last stage of reading, which the formats share: hands events to the consumer.

use super::clock::Clock;
use super::consumer::{Consumer, Control, Event, Flow};
use super::cursor::Cursor;
use super::names::{Name, Names};
use super::split::Extent;
use crate::error::Error;
use crate::options::{OnBadEvent, TraceOptions};
use dejavu_runtime::{Signature, Time};
use std::cell::Cell;

/// What the readers of all files share.
pub struct Context<'a> {
    pub options: &'a TraceOptions,
    pub signature: &'a Signature,
    pub names: Names<'a>,
    pub clock: Clock,
    /// Whether places need their prefixes.
    pub resumable: bool,
    /// Whether the names of parameters have chosen the values of an event.
    pub has_read_by_name: Cell<bool>,
}

pub struct Emitter<'r, 'a> {
    pub context: &'r mut Context<'a>,
    pub consumer: &'r mut dyn Consumer,
    pub file: &'r str,
    /// Whether the options or the file's name say that events have times.
    pub timed: bool,
    pub on_bad_event: OnBadEvent,
}

impl<'a> Emitter<'_, 'a> {
    #[inline(always)]
    pub fn names(&mut self) -> &mut Names<'a> {
        &mut self.context.names
    }

    pub fn control(&mut self, control: Control) -> Result<Flow, Error> {
        self.consumer.control(control)
    }

    #[inline(always)]
    pub fn emit(
        &mut self,
        name: &str,
        found: Name,
        values: &[&str],
        written_time: Option<&str>,
        line: u64,
    ) -> Result<Flow, Error> {
        let (name, index) = match found {
            Name::Known(index) => (self.context.signature.events[index].name.as_str(), Some(index)),
            _ => (name, None),
        };
        self.emit_exact(name, index, values, written_time, line)
    }

    /// Like [`Emitter::emit`], for a name that is spelled as in the spec.
    #[inline(always)]
    pub fn emit_exact(
        &mut self,
        name: &str,
        index: Option<usize>,
        values: &[&str],
        written_time: Option<&str>,
        line: u64,
    ) -> Result<Flow, Error> {
        let file = self.file;
        let event = |time| Event { name, index, values, time, written_time, file, line };
        let Some(text) = written_time else { return self.consumer.event(&event(Time::ZERO)) };
        // The clock moves last, since a rejected event must not move it.
        if let Some(time) = self.context.clock.read_plain(text) {
            let flow = self.consumer.event(&event(time))?;
            self.context.clock.set(time);
            return Ok(flow);
        }
        let mut clock = self.context.clock;
        let flow = self.consumer.event(&event(clock.advance(text, self.context.options)?))?;
        self.context.clock = clock;
        Ok(flow)
    }

    /// Moves the cursor past a record that has been handled.
    #[inline(always)]
    pub fn advance(
        &self,
        result: Result<Flow, Error>,
        cursor: &mut Cursor,
        record: Extent,
    ) -> Result<Flow, Error> {
        let flow = result.map_err(|error| self.reject(error, cursor, Some(record)))?;
        cursor.pass(record);
        Ok(flow)
    }

    /// Places an error at the cursor. If the record is to be skipped, moves past it or, where its
    /// end is not known, past its first line.
    #[cold]
    pub fn reject(&self, error: Error, cursor: &mut Cursor, record: Option<Extent>) -> Error {
        let error = error.at_event(self.file, cursor.line);
        if error.is_bad_event() && self.on_bad_event == OnBadEvent::Skip {
            match record {
                Some(record) => cursor.pass(record),
                None => cursor.skip = 1,
            }
        }
        error
    }
}

impl Context<'_> {
    /// Fails if the spec needs times.
    pub fn do_without_times(&self) -> Result<(), Error> {
        let Some((bound, line)) = &self.signature.time_bound else { return Ok(()) };
        Err(Error::new(format!(
            "the trace has no times, but the spec has the time bound `{bound}` on its line {line}"
        ))
        .with_hint(
            "if each event ends with its time, pass --timed or put `.timed.` in the file's name; \
             for named columns, pass --name-field and --time-field",
        ))
    }
}

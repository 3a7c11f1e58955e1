//! Reads a trace, without judging it.
//!
//! Bytes become text (`input`), text becomes rows (`reader`, `split`, `batch`), and rows become events
//! (`csv`, `columns`, `json`), whose names and times are then checked (`names`, `clock`).

mod batch;
mod clock;
mod columns;
mod csv;
mod events;
mod follow;
mod input;
mod json;
mod names;
mod reader;
mod split;

use crate::error::{Error, cannot};
use crate::options::TraceOptions;
use clock::Clock;
use dejavu_runtime::{Signature, Time};
use names::Names;
use reader::{Ending, Reader};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub(crate) use clock::with_decimal_point;

/// The most bytes that one record may have, as UTF-8.
pub const RECORD_LIMIT: usize = 4 << 20;

/// One event of a trace.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    pub name: &'a str,
    /// The event's position in [`Signature::events`].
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

/// How far reading has come.
#[derive(Clone, Debug, Default)]
pub struct Position {
    /// The bytes of the files read so far, before decompression.
    pub bytes: u64,
    /// Whether the current file is a pipe, or is followed and has been read to its present end.
    pub live: bool,
    pub place: Place,
}

/// A point between two records, as a checkpoint stores it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The position of the current file among the paths.
    file: usize,
    /// The length and CRC-32 of the text read from it. A pipe, which cannot be read again, has none.
    prefix: Option<(u64, u32)>,
    clock: Clock,
}

/// The files of a trace, read as one sequence of events.
pub struct Trace<'a> {
    context: Context<'a>,
    /// The size of each file, unless it is a pipe.
    sizes: Vec<Option<u64>>,
    position: Position,
}

/// What the readers of all files share.
struct Context<'a> {
    options: &'a TraceOptions,
    signature: &'a Signature,
    names: Names<'a>,
    clock: Clock,
    /// Whether places need their checksums.
    resumable: bool,
}

impl<'a> Trace<'a> {
    /// Checks that the files exist. `signature` says which events to expect in them.
    pub fn open(options: &'a TraceOptions, signature: &'a Signature) -> Result<Self, Error> {
        if options.paths.is_empty() {
            return Err(Error::new("no trace was given"));
        }
        let parameters = || signature.events.iter().flat_map(|event| &event.parameters);
        if let Some((name, _)) = options.fields.iter().find(|f| parameters().all(|p| *p != f.0)) {
            return Err(Error::new(format!(
                "--field names `{name}`, which is no event's parameter"
            )));
        }
        let sizes = options.paths.iter().map(|path| size(path)).collect::<Result<_, _>>()?;
        let names = Names::new(&signature.events, options);
        let context =
            Context { options, signature, names, clock: Clock::default(), resumable: false };
        Ok(Self { context, sizes, position: Position::default() })
    }

    /// The size of all files together, unless one is a pipe.
    pub fn size(&self) -> Option<u64> {
        self.sizes.iter().copied().sum()
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Gives `consumer` the whole trace. Returns [`Flow::Stop`] if the consumer stopped it.
    pub fn read(&mut self, consumer: &mut dyn Consumer) -> Result<Flow, Error> {
        let reader = Reader::open(&self.context, 0)?;
        self.read_from(reader, consumer)
    }

    fn read_from(
        &mut self,
        mut reader: Reader,
        consumer: &mut dyn Consumer,
    ) -> Result<Flow, Error> {
        loop {
            let before = self.sizes[..reader.file()].iter().flatten().sum();
            let ending = reader.read(&mut self.context, before, consumer);
            self.position = reader.position(&self.context, before);
            let next = match ending? {
                Ending::Stopped => return Ok(Flow::Stop),
                Ending::Replaced => reader.file(),
                Ending::Finished if reader.file() + 1 < self.sizes.len() => reader.file() + 1,
                Ending::Finished => return Ok(Flow::Continue),
            };
            reader = Reader::open(&self.context, next)?;
        }
    }
}

fn size(path: &Path) -> Result<Option<u64>, Error> {
    if input::is_stdin(path) {
        return Ok(None);
    }
    let metadata = path.metadata().map_err(cannot("open the trace", path))?;
    if metadata.is_dir() {
        return Err(Error::new("this is a directory, not a trace").in_file(path));
    }
    Ok(metadata.is_file().then_some(metadata.len()))
}

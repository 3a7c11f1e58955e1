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
mod single;
mod split;

use crate::error::{Error, cannot};
use crate::options::TraceOptions;
use crate::results::Prefix;
use dejavu_runtime::{Signature, Time};
use names::Names;
use reader::{Ending, Reader};
use std::path::Path;

pub(crate) use clock::{Clock, with_decimal_point};
pub use csv::unpadded;
pub(crate) use input::is_stdin;
pub use single::{parse_time, split_row};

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

    /// Hears that input may have been lost here, as when a followed file is emptied before it was
    /// read. Unless this is overridden, reading ends.
    fn gap(&mut self, error: Error) -> Result<Flow, Error> {
        Err(error)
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
    pub(crate) place: Place,
}

/// A point between two records, as a checkpoint stores it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    /// The position of the current file among the paths.
    pub file: usize,
    /// The text read from it. A pipe, which cannot be read again, has none.
    pub prefix: Option<Prefix>,
    pub clock: Clock,
}

impl Place {
    pub fn is_pipe(&self) -> bool {
        self.prefix.is_none()
    }

    pub fn is_start_of_file(&self) -> bool {
        self.prefix.is_some_and(|prefix| prefix.length == 0)
    }
}

/// The files of a trace, read as one sequence of events.
pub struct Trace<'a> {
    context: Context<'a>,
    /// The size of each file, unless it is a pipe.
    sizes: Vec<Option<u64>>,
    position: Position,
    /// Set to where a checkpoint ended.
    resumed: Option<Reader>,
}

/// What the readers of all files share.
struct Context<'a> {
    options: &'a TraceOptions,
    signature: &'a Signature,
    names: Names<'a>,
    clock: Clock,
    /// Whether places need their prefixes.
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
        Ok(Self { context, sizes, position: Position::default(), resumed: None })
    }

    /// The size of all files together, unless one is a pipe.
    pub fn size(&self) -> Option<u64> {
        self.sizes.iter().copied().sum()
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Keeps track of places from now on, and goes to `place`. Returns its file and line.
    pub(crate) fn resume(
        &mut self,
        place: Option<&Place>,
        allow_new: bool,
    ) -> Result<String, Error> {
        self.context.resumable = true;
        let reader = match place {
            Some(&Place { file, prefix: Some(prefix), .. }) => match self.find(file, prefix)? {
                Some(reader) => reader,
                None if allow_new => Reader::open(&self.context, 0)?,
                None => return Err(other_trace()),
            },
            Some(&Place { file, .. }) if self.sizes.get(file) == Some(&None) => {
                Reader::open(&self.context, file)?
            }
            _ => Reader::open(&self.context, 0)?,
        };
        self.context.clock = place.map_or_else(Clock::default, |place| place.clock);
        Ok(self.resumed.insert(reader).location())
    }

    /// Reads past `prefix` in the file that starts with it. Rotation may have renamed that file.
    fn find(&mut self, likeliest: usize, prefix: Prefix) -> Result<Option<Reader>, Error> {
        let mut files: Vec<usize> = (0..self.sizes.len()).collect();
        files.retain(|&file| {
            self.sizes[file].is_some() || is_stdin(&self.context.options.paths[file])
        });
        files.sort_by_key(|&file| file != likeliest);
        for file in files {
            let mut reader = Reader::open(&self.context, file)?;
            if reader.replay(&mut self.context, prefix)? {
                return Ok(Some(reader));
            }
        }
        Ok(None)
    }

    /// Gives `consumer` the whole trace. Returns [`Flow::Stop`] if the consumer stopped it.
    pub fn read(&mut self, consumer: &mut dyn Consumer) -> Result<Flow, Error> {
        let mut reader = self.resumed.take().map_or_else(|| Reader::open(&self.context, 0), Ok)?;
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

fn other_trace() -> Error {
    Error::new("no file of the trace starts with the text that this checkpoint has judged").with_hint(
        "if that file was rotated, name it too; if this trace follows it, pass --allow-new-trace",
    )
}

fn size(path: &Path) -> Result<Option<u64>, Error> {
    if is_stdin(path) {
        return Ok(None);
    }
    let metadata = path.metadata().map_err(cannot("open the trace", path))?;
    if metadata.is_dir() {
        return Err(Error::new("this is a directory, not a trace").in_file(path));
    }
    Ok(metadata.is_file().then_some(metadata.len()))
}

//! Goes through the files of a trace, and finds a checkpoint's place in them.

use super::archives::{self, are_one_log};
use super::clock::Clock;
use super::consumer::{Consumer, Flow};
use super::csv::Dialect;
use super::emitter::Context;
use super::input::{Fill, POLL_INTERVAL, is_stdin};
use super::names::Names;
use super::position::{FileState, HeaderId, Place, Position};
use super::reader::Reader;
use crate::error::{Error, cannot};
use crate::options::TraceOptions;
use crate::results::Prefix;
use crate::signals::Signals;
use dejavu_runtime::Signature;
use std::collections::VecDeque;
use std::path::Path;

/// How many renamed files stay open for writers that have not moved on.
const RENAMED_FILES: usize = 8;

/// The files of a trace, read as one sequence of events.
pub struct Trace<'a> {
    context: Context<'a>,
    /// The size of each file, unless it is a pipe.
    sizes: Vec<Option<u64>>,
    position: Position,
    /// Set to where a checkpoint ended.
    resumed: Option<Reader>,
    /// Files that were followed until they were renamed, oldest first.
    renamed: VecDeque<Reader>,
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
        Ok(Self {
            context,
            sizes,
            position: Position::default(),
            resumed: None,
            renamed: VecDeque::new(),
        })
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
        let Some(place) = place else {
            return Ok(self.resumed.insert(Reader::open(&self.context, 0)?).location());
        };
        let state = place.file;
        let dialect = state.header.map(|id| self.find_header(id));
        let found = match place.prefix {
            Some(prefix) => self.find(state, dialect.as_ref(), prefix)?,
            None => None,
        };
        let reader = match found {
            Some(reader) => reader,
            None if !(place.is_pipe() || allow_new) => return Err(other_trace()),
            None => {
                let is_same_pipe = place.is_pipe() && self.sizes.get(state.index) == Some(&None);
                let mut reader =
                    Reader::open(&self.context, if is_same_pipe { state.index } else { 0 })?;
                reader.restore(FileState::default(), dialect);
                reader
            }
        };
        self.context.clock = place.clock;
        Ok(self.resumed.insert(reader).location())
    }

    /// Looks for a header in the trace's files, and in those that rotation has made of the last.
    fn find_header(&mut self, id: HeaderId) -> Dialect {
        let paths = &self.context.options.paths;
        let last = paths.len() - 1;
        let named = (0..=last)
            .filter(|&file| self.sizes[file].is_some())
            .map(|file| (file, paths[file].clone()));
        let rotated = archives::beside(&paths[last], None).into_iter().map(|it| (last, it.path));
        let mut dialects = named.chain(rotated).filter_map(|(file, path)| {
            Reader::open_as(&self.context, file, &path, false).ok()?.into_dialect(&mut self.context)
        });
        dialects.find(|dialect| dialect.header_id() == Some(id)).unwrap_or(Dialect::lost(id))
    }

    /// Reads past `prefix` in the file that starts with it. Rotation may have renamed that file.
    fn find(
        &mut self,
        state: FileState,
        dialect: Option<&Dialect>,
        prefix: Prefix,
    ) -> Result<Option<Reader>, Error> {
        let mut files: Vec<usize> = (0..self.sizes.len()).collect();
        files.retain(|&file| {
            self.sizes[file].is_some() || is_stdin(&self.context.options.paths[file])
        });
        let likeliest = if state.is_successor { self.sizes.len() - 1 } else { state.index };
        files.sort_by_key(|&file| file != likeliest);
        for file in files {
            let mut reader = Reader::open(&self.context, file)?;
            reader.restore(state, dialect.cloned());
            if reader.replay(&mut self.context, prefix)? {
                return Ok(Some(reader));
            }
        }
        Ok(None)
    }

    /// Gives `consumer` the whole trace. Returns [`Flow::Stop`] if the consumer stopped it.
    pub fn read(&mut self, consumer: &mut dyn Consumer) -> Result<Flow, Error> {
        let mut reader = self.resumed.take().map_or_else(|| Reader::open(&self.context, 0), Ok)?;
        let (options, last) = (self.context.options, self.sizes.len() - 1);
        // It may be rotated while the files before it are read.
        let is_followed_later =
            options.follow && reader.file() < last && self.sizes[last].is_some();
        let mut followed =
            is_followed_later.then(|| Reader::open(&self.context, last)).transpose()?;
        loop {
            let before = self.sizes[..reader.file()].iter().flatten().sum();
            let flow = self.read_file(&mut reader, before, consumer);
            self.position = reader.position(&self.context, before);
            if flow? == Flow::Stop {
                self.position.live &= !(Signals::new().received() && reader.has_unread_lines());
                return Ok(Flow::Stop);
            }
            if let Some((next, gap)) = reader.successor(&self.context) {
                if gap.map_or(Ok(Flow::Continue), |gap| consumer.gap(gap))? == Flow::Stop {
                    return Ok(Flow::Stop);
                }
                self.renamed.push_back(std::mem::replace(&mut reader, next));
                self.renamed.drain(..self.renamed.len().saturating_sub(RENAMED_FILES));
                continue;
            }
            reader.finish(&self.context)?;
            let file = reader.file() + 1;
            if file > last {
                return Ok(Flow::Continue);
            }
            let next = followed.take_if(|_| file == last);
            let mut next = next.map_or_else(|| Reader::open(&self.context, file), Ok)?;
            if are_one_log(&options.paths[file - 1], &options.paths[file], &options.paths[last]) {
                next.continue_from(&reader);
            } else {
                next.come_after(&reader);
            }
            reader = next;
        }
    }

    /// `before` is the size of the earlier files.
    fn read_file(
        &mut self,
        reader: &mut Reader,
        before: u64,
        consumer: &mut dyn Consumer,
    ) -> Result<Flow, Error> {
        while reader.read(&mut self.context, consumer)? == Flow::Continue {
            if reader.fill().is_end() {
                return Ok(Flow::Continue);
            }
            if consumer.pause(&reader.position(&self.context, before))? == Flow::Stop {
                break;
            }
            if reader.fill() == Fill::Idle && reader.follower().is_some() {
                std::thread::sleep(POLL_INTERVAL);
            }
            if Signals::new().received() || self.read_late_lines(consumer)? == Flow::Stop {
                break;
            }
            reader.refill()?;
        }
        Ok(Flow::Stop)
    }

    /// Reads what has been added to the renamed files.
    fn read_late_lines(&mut self, consumer: &mut dyn Consumer) -> Result<Flow, Error> {
        self.renamed.retain(|reader| reader.follower().is_some_and(|it| it.may_grow()));
        for reader in &mut self.renamed {
            loop {
                reader.refill()?;
                if reader.read(&mut self.context, consumer)? == Flow::Stop {
                    return Ok(Flow::Stop);
                }
                if !reader.fill().has_more() {
                    break;
                }
            }
        }
        Ok(Flow::Continue)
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

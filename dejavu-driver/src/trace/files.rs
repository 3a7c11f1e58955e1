//! Goes through the files of a trace.

use super::archives::are_one_log;
use super::consumer::{Consumer, Flow};
use super::emitter::Context;
use super::follow::lost;
use super::input::{Fill, POLL_INTERVAL, is_stdin};
use super::names::Names;
use super::position::{Place, Position};
use super::reader::Reader;
use super::resume::resume;
use crate::error::{Error, cannot};
use crate::options::TraceOptions;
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
    /// Set to where a checkpoint ended, and why input may be missing after that.
    resumed: Option<(Reader, Option<Error>)>,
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
        let (clock, resumable, has_read_by_name) = Default::default();
        let context = Context { options, signature, names, clock, resumable, has_read_by_name };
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
        let resumed = match place {
            Some(place) => resume(&mut self.context, place, allow_new)?,
            None => (Reader::open(&self.context, 0)?, None),
        };
        self.context.clock = place.map(|place| place.clock).unwrap_or_default();
        self.context.has_read_by_name.update(|now| now || place.is_some_and(|it| it.by_name));
        // The rows that were read again have been warned of.
        self.context.names.doubts.clear();
        Ok(self.resumed.insert(resumed).0.location())
    }

    /// Gives `consumer` the whole trace. Returns [`Flow::Stop`] if the consumer stopped it.
    pub fn read(&mut self, consumer: &mut dyn Consumer) -> Result<Flow, Error> {
        let flow = self.read_files(consumer)?;
        // Nothing will read these later, since a checkpoint has a place in one file only.
        for reader in self.renamed.iter_mut().filter(|_| Signals::new().received()) {
            if reader.follower().is_some_and(|it| it.may_grow()) && reader.has_unread_lines() {
                consumer
                    .gap(reader.locate(lost("the run ended before a renamed file's last lines")))?;
            }
        }
        for (name, warning) in std::mem::take(&mut self.context.names.doubts) {
            if !self.context.names.has_seen(&name) {
                consumer.warning(warning)?;
            }
        }
        Ok(flow)
    }

    fn read_files(&mut self, consumer: &mut dyn Consumer) -> Result<Flow, Error> {
        let (mut reader, mut gap) = match self.resumed.take() {
            Some(resumed) => resumed,
            None => (Reader::open(&self.context, 0)?, None),
        };
        let (options, last) = (self.context.options, self.sizes.len() - 1);
        // It may be rotated while the files before it are read.
        let is_followed_later =
            options.follow && reader.file() < last && self.sizes[last].is_some();
        let mut followed =
            is_followed_later.then(|| Reader::open(&self.context, last)).transpose()?;
        loop {
            let before = self.sizes[..reader.file()].iter().flatten().sum();
            let flow = match gap.take().map_or(Ok(Flow::Continue), |gap| consumer.gap(gap)) {
                Ok(Flow::Continue) => self.read_file(&mut reader, before, consumer),
                stop => stop,
            };
            self.position = reader.position(&self.context, before);
            if flow? == Flow::Stop {
                let is_cut_off = Signals::new().received() && reader.must_keep_up();
                self.position.live &= !(is_cut_off && reader.has_unread_lines());
                return Ok(Flow::Stop);
            }
            if let Some((next, reason)) = reader.successor(&self.context) {
                gap = reason;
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
            let paths = &options.paths;
            next.come_after(&reader, are_one_log(&paths[file - 1], &paths[file], &paths[last]));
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

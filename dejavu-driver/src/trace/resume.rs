//! Finds a checkpoint's place in the files of a trace, or in the archives of the last.

use super::archives::{self, Archive, are_one_log, has_holes, later_than};
use super::csv::Dialect;
use super::emitter::Context;
use super::fingerprint::copies;
use super::follow::{Follower, lost};
use super::input::is_stdin;
use super::landmark::Landmark;
use super::position::{FileState, HeaderId, Place, name_checksum};
use super::reader::Reader;
use super::watch::MISSING;
use crate::error::{Error, cannot};
use crate::results::Prefix;
use same_file::is_same_file;
use std::path::Path;

/// A text with this many events is taken to start only one file of a log. A shorter one may be no
/// more than the header and the greeting that they all have.
const DISTINCTIVE: u64 = 2;

/// A reader that is at `place`, and why input may be missing after that.
pub fn resume(
    context: &mut Context<'_>,
    place: &Place,
    allow_new: bool,
) -> Result<(Reader, Option<Error>), Error> {
    let (paths, state) = (&context.options.paths, place.file);
    let log = &paths[paths.len() - 1];
    // Rotation may move files to another directory, which then shows in the one named before.
    let before = paths.iter().nth_back(1).filter(|it| are_one_log(it, log, log));
    let before = before.and_then(|it| it.canonicalize().ok());
    let elsewhere = before.as_deref().and_then(Path::parent);
    let archives = if is_file(log) { archives::beside(log, elsewhere) } else { Vec::new() };
    let dialect = state.header.map(|id| find_header(context, &archives, id));
    let mut search = Search::new(context, &archives, state, dialect.clone());
    let found = place.prefix.map_or(Ok(None), |prefix| search.find(prefix));
    let gap = search.may_have_lost.then(|| lost(MISSING).in_file(log));
    if !archives.is_empty() && archives::have_moved(&archives, log) {
        return resume(context, place, allow_new);
    }
    let reader = match found? {
        Some(reader) => reader,
        None if !(place.is_pipe() || allow_new) => return Err(other_trace()),
        None => {
            let is_same_pipe =
                place.is_pipe() && paths.get(state.index).is_some_and(|it| !is_file(it));
            let mut reader = Reader::open(context, if is_same_pipe { state.index } else { 0 })?;
            reader.inherit(None, dialect);
            reader
        }
    };
    Ok((reader, gap))
}

fn find_header(context: &mut Context<'_>, archives: &[Archive], id: HeaderId) -> Dialect {
    let paths = &context.options.paths;
    let named = paths.iter().enumerate().filter(|(_, path)| is_file(path));
    let rotated = archives.iter().map(|it| (paths.len() - 1, &it.path));
    let mut dialects = named.chain(rotated).filter_map(|(file, path)| {
        Reader::open_as(context, file, path, false).ok()?.into_dialect(context)
    });
    dialects.find(|dialect| dialect.header_id() == Some(id)).unwrap_or(Dialect::lost(id))
}

struct Search<'s, 'a> {
    context: &'s mut Context<'a>,
    state: FileState,
    dialect: Option<Dialect>,
    log: &'a Path,
    archives: &'s [Archive],
    /// For each named file, the archive that it is.
    named: Vec<Option<&'s Archive>>,
    /// The archives that have been made since the checkpoint's file began, oldest first.
    new: Vec<&'s Archive>,
    /// Not among those are the ones whose text a later file has too.
    copies: Vec<&'s Archive>,
    may_have_lost: bool,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(
        context: &'s mut Context<'a>,
        archives: &'s [Archive],
        state: FileState,
        dialect: Option<Dialect>,
    ) -> Self {
        let paths = &context.options.paths;
        let log = &paths[paths.len() - 1];
        let archive =
            |path| archives.iter().find(|it| is_same_file(path, &it.path).unwrap_or(false));
        let named = Vec::from_iter(paths.iter().map(archive));
        let since = state.landmark.map_or(Vec::new(), |landmark| landmark.since(archives, log));
        // A doubtful name counts if the user has given it.
        let is_vouched_for = |it: &Archive| {
            let is_later = state.landmark.is_some_and(|landmark| it.modified > landmark.modified);
            is_later && !it.is_certain() && named.contains(&Some(it))
        };
        let is_new = |it: &&Archive| since.contains(it) || is_vouched_for(it);
        let mut new = Vec::from_iter(archives.iter().filter(is_new));
        let copies = copies(&new, log);
        new.retain(|it| !copies.contains(it));
        let may_have_lost = new.iter().any(|&it| !named.contains(&Some(it)));
        Self { context, state, dialect, log, archives, named, new, copies, may_have_lost }
    }

    /// Reads past `prefix` in the likeliest file that starts with it.
    fn find(&mut self, prefix: Prefix) -> Result<Option<Reader>, Error> {
        let paths = &self.context.options.paths;
        let FileState { index, name, landmark, .. } = self.state;
        // If the log itself still has the text, its neighbours are backups or strangers.
        if !self.new.is_empty() && self.events_in(self.log, prefix) >= Some(DISTINCTIVE) {
            self.new.clear();
        }
        let can_be_reread = |&file: &usize| is_file(&paths[file]) || is_stdin(&paths[file]);
        let is_archived = |file: usize| landmark.is_some() && self.named[file].is_some();
        let mut files = Vec::from_iter((0..paths.len()).filter(can_be_reread));
        let is_renamed = |file: usize| Some(name_checksum(&paths[file])) != name;
        files.sort_by_key(|&file| (is_archived(file), is_renamed(file), file != index));
        let named = files.iter().map(|&file| (Some(file), self.named[file]));
        let as_archive = |it| (self.named.iter().position(|&named| named == Some(it)), Some(it));
        // The file may no longer be the last one named.
        let is_elsewhere = index + 1 < paths.len() && self.named[index].is_none();
        let new = self.new.iter().filter(|_| !is_elsewhere).copied().map(as_archive);
        let others = self.archives.iter().rev().filter(|it| {
            landmark.is_none_or(|landmark| !it.is_certain() && it.modified >= landmark.modified)
        });
        for (file, archive) in Vec::from_iter(new.chain(named).chain(others.map(as_archive))) {
            let reader = match (file, archive.filter(|it| self.leads_to_log(it, file))) {
                (_, Some(archive)) => self.in_archive(archive, prefix)?,
                (Some(file), None) => self.in_named_file(file, prefix)?,
                (None, None) => None,
            };
            if reader.is_some() {
                return Ok(reader);
            }
        }
        Ok(None)
    }

    /// Whether the trace goes on through the archives after this one, rather than the named files.
    fn leads_to_log(&self, archive: &Archive, file: Option<usize>) -> bool {
        let (later, last) = (later_than(archive, self.archives), self.named.len() - 1);
        let at = file.unwrap_or(if self.state.is_last { last } else { self.state.index });
        (self.state.is_last || file != Some(self.state.index))
            && self.named[..last]
                .iter()
                .skip(at + 1)
                .all(|it| it.is_some_and(|it| later.contains(it)))
    }

    fn in_named_file(&mut self, file: usize, prefix: Prefix) -> Result<Option<Reader>, Error> {
        let mut reader = Reader::open(self.context, file)?;
        if self.replay(&mut reader, prefix)?.is_none() {
            return Ok(None);
        }
        // No new archive that can be read has the text, or it would have come first.
        self.may_have_lost &=
            file + 1 == self.named.len() && self.new.iter().any(|it| it.open().is_err());
        Ok(Some(reader))
    }

    fn in_archive(&mut self, own: &Archive, prefix: Prefix) -> Result<Option<Reader>, Error> {
        if self.events_in(&own.path, prefix).is_none() {
            return Ok(None);
        }
        let mut later = later_than(own, self.archives);
        let landmark = self.state.landmark.unwrap_or(Landmark::none(own.modified));
        // If any file starts with the text, this may be a later one.
        let may_be_later = self.new.first().is_some_and(|&first| first != own)
            || landmark.has_expired(self.archives, self.log);
        // Names of different kinds give no order.
        let is_apart = |it: &&Archive| !it.is_named_like(own) && it.modified >= own.modified;
        self.may_have_lost = has_holes(own, &later, landmark.index)
            || self.new.iter().any(is_apart)
            || may_be_later && self.events_in(self.log, prefix).is_some();
        later.retain(|it| !self.copies.contains(&it));
        let (series, follow) = ([vec![own.clone()], later].concat(), self.context.options.follow);
        let follower = Follower::through(&series, landmark, (self.log, follow));
        let follower = follower.map_err(cannot("open the trace", &own.path))?;
        let mut reader = Reader::through(self.context, follower)?;
        Ok(self.replay(&mut reader, prefix)?.map(|_| reader))
    }

    /// How many events `prefix` has, if the file starts with it.
    fn events_in(&mut self, path: &Path, prefix: Prefix) -> Option<u64> {
        let mut reader = Reader::open_as(self.context, self.named.len() - 1, path, false).ok()?;
        self.replay(&mut reader, prefix).ok()?
    }

    fn replay(&mut self, reader: &mut Reader, prefix: Prefix) -> Result<Option<u64>, Error> {
        reader.inherit(self.state.earlier_title, self.dialect.clone());
        reader.replay(self.context, prefix)
    }
}

fn is_file(path: &Path) -> bool {
    !is_stdin(path) && path.is_file()
}

fn other_trace() -> Error {
    Error::new("no file of the trace starts with the text that this checkpoint has judged")
        .with_hint(
            "if that file was moved, name it too; if this trace follows it, pass --allow-new-trace",
        )
}

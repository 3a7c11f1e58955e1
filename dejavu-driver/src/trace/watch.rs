//! Notices that a log was rotated, and works out where its text has gone.

use super::archives::{self, Archive, later_than};
use super::fingerprint::{Fingerprint, head, starts_like};
use super::os;
use same_file::Handle;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// After this long without a look at a file, anything may have happened to it.
const UNWATCHED: Duration = Duration::from_secs(2);
/// How long a truncation may take to follow its copy.
const COPY_GRACE: Duration = Duration::from_secs(2);

pub const TRUNCATED: &str = "the file was truncated, and no copy has what it held last";
const MISSING: &str = "the file was rotated, and a file that came between may be gone";

/// Watches the file that has the log's name.
pub struct Watch {
    log: PathBuf,
    /// The last look: its time, [`os::suspensions`] and the file as it was.
    at: Instant,
    suspensions: usize,
    modified: SystemTime,
    length: u64,
    /// When the newest archive was written, as this file began.
    archived: SystemTime,
    /// The head of the file before, and whether that was renamed.
    previous: Option<(Vec<u8>, bool)>,
}

/// What became of a file.
pub struct Rotation {
    /// Set if it was truncated, to what its copy has beyond the text read.
    pub rest: Option<Box<dyn Read>>,
    /// How long the text is known to have been.
    pub length: u64,
    /// The files that came between it and the present one, oldest first.
    pub between: Vec<(PathBuf, io::Result<Content>)>,
    /// Why input may be missing before those.
    pub gap: Option<&'static str>,
    pub present: (PathBuf, Handle, Watch),
}

pub enum Content {
    File(Handle),
    /// An archive that cannot grow, or the rest of a copy.
    Copy(Box<dyn Read>),
}

/// What the archives tell of a rotation.
struct Findings {
    copy: Option<(Archive, Box<dyn Read>)>,
    between: Vec<Archive>,
    gap: Option<&'static str>,
}

impl Watch {
    pub fn new(log: &Path, file: &Handle) -> io::Result<Self> {
        let (at, suspensions) = (Instant::now(), os::suspensions());
        let modified = file.as_file().metadata()?.modified()?;
        let archived = archives::beside(log, None).iter().map(|it| it.modified).max();
        let archived = archived.unwrap_or(SystemTime::UNIX_EPOCH);
        Ok(Self { log: log.into(), at, suspensions, modified, length: 0, archived, previous: None })
    }

    /// Whether there may be archives that cannot be read until the log is there again.
    pub fn is_waiting(&self) -> bool {
        self.has_lapsed() && !self.log.exists()
    }

    pub fn has_lapsed(&self) -> bool {
        self.at.elapsed() > UNWATCHED || self.suspensions != os::suspensions()
    }

    /// Tells whether `file` still has the log's name and the text `read`. Gives `WouldBlock` in the
    /// middle of a rotation.
    pub fn look(&mut self, file: &Handle, read: &Fingerprint) -> io::Result<Option<Rotation>> {
        let (at, suspensions, metadata) =
            (Instant::now(), os::suspensions(), file.as_file().metadata()?);
        let named = match Handle::from_path(&self.log) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            // A new file may get its owner and mode a moment after its name.
            Err(error) if error.kind() == ErrorKind::PermissionDenied && !self.has_lapsed() => {
                return Ok(None);
            }
            named => Some(named?),
        };
        let is_renamed = named.as_ref() != Some(file);
        let is_truncated = self.is_truncated(file, &metadata, read, is_renamed)?;
        if is_truncated || is_renamed && (named.is_some() || self.has_lapsed()) {
            return self.rotation(file, read, named, is_truncated);
        }
        (self.at, self.suspensions) = (at, suspensions);
        if !is_renamed {
            (self.modified, self.length) = (metadata.modified()?, metadata.len());
        }
        Ok(None)
    }

    fn is_truncated(
        &self,
        file: &Handle,
        metadata: &Metadata,
        read: &Fingerprint,
        is_renamed: bool,
    ) -> io::Result<bool> {
        let mut tail = Vec::new();
        seek(file, read.tail_start())?.take(read.tail.len() as u64).read_to_end(&mut tail)?;
        // With no text to compare, only a copy shows that the file was written and emptied.
        let may_be_copied =
            !is_renamed && read.head.is_empty() && metadata.modified()? != self.modified;
        Ok(tail != read.tail
            || metadata.len() < self.length
            || may_be_copied && !self.new_archives(&archives::beside(&self.log, None)).is_empty())
    }

    fn rotation(
        &mut self,
        file: &Handle,
        read: &Fingerprint,
        named: Option<Handle>,
        is_truncated: bool,
    ) -> io::Result<Option<Rotation>> {
        let moved_to = os::path_of(file.as_file());
        let list = || archives::beside(&self.log, moved_to.as_deref().and_then(Path::parent));
        let archives = list();
        let Findings { copy, mut between, gap } = if is_truncated {
            self.after_truncation(read, &archives)
        } else {
            self.after_renaming(file, &archives)?
        };
        if is_truncated && between.last().map_or(Ok(false), |it| is_fresh_copy(it, file))? {
            return Err(ErrorKind::WouldBlock.into());
        }
        let (path, named) = match (named, between.last()) {
            (Some(named), _) => (self.log.clone(), named),
            (None, _) if is_truncated => return Err(ErrorKind::WouldBlock.into()),
            // Until the log is there again, its newest archive stands in for it.
            (None, Some(newest)) if !newest.is_compressed => {
                let path = newest.path.clone();
                between.pop();
                (path.clone(), Handle::from_path(path).map_err(|_| ErrorKind::WouldBlock)?)
            }
            (None, newest) => {
                if newest.is_none() && gap.is_none() {
                    (self.at, self.suspensions) = (Instant::now(), os::suspensions());
                }
                return Ok(None);
            }
        };
        let previous = match between.last().or(copy.as_ref().map(|(archive, _)| archive)) {
            Some(archive) => archive.open().and_then(head).ok(),
            None if is_truncated => None,
            None => head(seek(file, 0)?).ok(),
        };
        let previous = previous.map(|head| (head, !is_truncated));
        let watch = Self { previous, ..Self::new(&self.log, &named)? };
        // A file of which nothing was read is the first of those between.
        let length = if read.head.is_empty() && !between.is_empty() { 0 } else { self.length };
        let between = between.iter().map(|archive| (archive.path.clone(), open(archive))).collect();
        // A rotation or compression that is under way may have moved files while they were opened.
        let is_same = list().iter().map(|it| &it.path).eq(archives.iter().map(|it| &it.path));
        if !is_same || !Handle::from_path(&path).is_ok_and(|now| now == named) {
            return Err(ErrorKind::WouldBlock.into());
        }
        let rest =
            copy.map(|(_, rest)| rest).or_else(|| is_truncated.then(|| Box::new(io::empty()) as _));
        Ok(Some(Rotation { rest, length, between, gap, present: (path, named, watch) }))
    }

    fn after_truncation(&self, read: &Fingerprint, archives: &[Archive]) -> Findings {
        // The file may have been written after it was copied.
        let is_recent = |it: &Archive| it.modified > self.archived || it.modified >= self.modified;
        let mut recent = archives.iter().filter(|it| is_recent(it) && !read.head.is_empty());
        if let Some((own, rest)) = recent.find_map(|it| Some((it, read.rest_in(it)?))) {
            let (between, has_holes) = later_than(own, archives);
            return Findings {
                copy: Some((own.clone(), rest)),
                between,
                gap: has_holes.then_some(MISSING),
            };
        }
        let mut between = self.new_archives(archives);
        let mut is_whole = !self.has_lapsed();
        if !read.head.is_empty() {
            // The file's own copy may be in a format that is not read here.
            between.pop_if(|it| is_whole && it.open().is_err());
            is_whole &= between.is_empty();
        } else if let Some(oldest) = between.first() {
            let none_expired =
                archives.len() > between.len() || self.archived == SystemTime::UNIX_EPOCH;
            is_whole = (is_whole || none_expired) && !later_than(oldest, archives).1;
        }
        Findings { copy: None, between, gap: (!is_whole).then_some(TRUNCATED) }
    }

    fn after_renaming(&self, file: &Handle, archives: &[Archive]) -> io::Result<Findings> {
        let (start, modified) = (head(seek(file, 0)?)?, file.as_file().metadata()?.modified()?);
        let is_same = |it: &&Archive| Handle::from_path(&it.path).is_ok_and(|other| other == *file);
        // Compression keeps the time of the last write, which has to do for an unknown format.
        let is_packed = |it: &&Archive| {
            it.is_compressed
                && it.modified >= self.modified
                && (starts_like(it, &start) || it.modified == modified && it.open().is_err())
        };
        let own = archives.iter().find(is_same).or_else(|| archives.iter().find(is_packed));
        let (between, has_holes) = match own {
            Some(own) => later_than(own, archives),
            None => {
                let mut between = self.new_archives(archives);
                between.retain(|it| it.modified >= self.modified);
                let has_holes = self.has_lapsed() || !between.is_empty();
                (between, has_holes)
            }
        };
        Ok(Findings { copy: None, between, gap: has_holes.then_some(MISSING) })
    }

    /// The archives that have appeared since this file began, oldest first.
    fn new_archives(&self, archives: &[Archive]) -> Vec<Archive> {
        // Compression or a late write may make the file before look new.
        let is_previous = |it: &Archive| {
            self.previous.as_ref().is_some_and(|(head, was_renamed)| {
                (it.is_compressed || *was_renamed) && starts_like(it, head)
            })
        };
        let newest_first = archives.iter().rev().filter(|it| it.is_certain());
        let mut new: Vec<_> = newest_first
            .take_while(|it| it.modified > self.archived && !is_previous(it))
            .cloned()
            .collect();
        new.reverse();
        new
    }
}

/// Whether the archive may be a copy, finished or not, of a file that is about to be truncated.
fn is_fresh_copy(archive: &Archive, file: &Handle) -> io::Result<bool> {
    let start = head(seek(file, 0)?)?;
    Ok(!(start.is_empty() || archive.is_compressed)
        && archive.modified.elapsed().is_ok_and(|age| age < COPY_GRACE)
        && (starts_like(archive, &start) || starts_like(archive, &[])))
}

fn open(archive: &Archive) -> io::Result<Content> {
    if archive.is_compressed {
        archive.open().map(Content::Copy)
    } else {
        Handle::from_path(&archive.path).map(Content::File)
    }
}

pub fn seek(file: &Handle, offset: u64) -> io::Result<&File> {
    file.as_file().seek(SeekFrom::Start(offset)).map(|_| file.as_file())
}

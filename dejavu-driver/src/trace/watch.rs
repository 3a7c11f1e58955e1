//! Notices that a log was rotated, and works out where its text has gone.

use super::archives::{self, Archive, has_holes, later_than};
use super::fingerprint::{COMPARED, Fingerprint, copies, head, is_start_of, seek, starts_like};
use super::landmark::Landmark;
use super::os;
use same_file::Handle;
use std::fs::Metadata;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// After this long without a look at a file, anything may have happened to it.
const UNWATCHED: Duration = Duration::from_secs(2);
/// How long a truncation may take to follow its copy.
const COPY_GRACE: Duration = Duration::from_secs(2);

pub const TRUNCATED: &str = "the file was truncated, and no copy has what it held last";
pub const MISSING: &str = "the file was rotated, and a file that came between may be gone";
const REWRITTEN: &str = "the file was rewritten, and the lines that it kept are judged again";

/// Watches the file that has the log's name.
pub struct Watch {
    log: PathBuf,
    landmark: Landmark,
    /// The last look: its time, [`os::suspensions`] and the file as it was.
    at: Instant,
    suspensions: usize,
    modified: SystemTime,
    pub length: u64,
}

/// What became of a file.
#[derive(Default)]
pub struct Rotation {
    /// All the archives, and the one that was made of it.
    pub archives: Vec<Archive>,
    pub own: Option<Archive>,
    /// Set if it was truncated, to what its copy has beyond the text read.
    pub rest: Option<Box<dyn Read>>,
    /// The files that came between it and the present one, oldest first.
    pub between: Vec<Archive>,
    /// Why input may be missing before those.
    pub gap: Option<&'static str>,
}

impl Watch {
    pub fn new(log: &Path, file: &Handle, landmark: Landmark) -> io::Result<Self> {
        let (at, suspensions) = (Instant::now(), os::suspensions());
        let modified = file.as_file().metadata()?.modified()?;
        Ok(Self { log: log.into(), landmark, at, suspensions, modified, length: 0 })
    }

    pub fn log(&self) -> &Path {
        &self.log
    }

    /// Whether there may be archives that cannot be read until the log is there again.
    pub fn is_waiting(&self) -> bool {
        self.has_lapsed() && !self.log.exists()
    }

    pub fn has_lapsed(&self) -> bool {
        self.at.elapsed() > UNWATCHED || self.suspensions != os::suspensions()
    }

    fn intact(&self) -> SystemTime {
        SystemTime::now() - self.at.elapsed()
    }

    /// Tells whether `file` still has the log's name and the text `read`, and if not, which file is
    /// the present one. Gives `WouldBlock` in the middle of a rotation.
    pub fn look(
        &mut self,
        file: &mut Handle,
        read: &Fingerprint,
    ) -> io::Result<Option<(Rotation, PathBuf)>> {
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
        if !read.is_in(file)?
            || metadata.len() < self.length
            || !is_renamed && self.has_restarted(file, &metadata, read)?
        {
            let rotation = self.after_truncation(file, read)?;
            let is_copying = rotation.between.last().is_some_and(|it| is_fresh_copy(it, file));
            if is_copying || named.is_none() {
                return Err(ErrorKind::WouldBlock.into());
            }
            return Ok(Some((rotation, self.log.clone())));
        }
        if !is_renamed {
            (self.modified, self.length) = (metadata.modified()?, metadata.len());
        } else if let Some(named) = named {
            let mut rotation = self.after_renaming(file)?;
            if rotation.own.is_none() && os::is_deleted(file.as_file()) && !read.head.is_empty() {
                // A file that was replaced by a longer copy goes on in that.
                if is_start_of(seek(file, 0), &named) && read.is_in(&named)? {
                    *file = named;
                    return Ok(None);
                }
                let kept = read.head.iter().zip(head(seek(&named, 0)?)?);
                // The first line may be a header.
                if kept.take_while(|(old, new)| *old == new).filter(|it| it.1 == b'\n').count() > 1
                {
                    rotation.gap = Some(REWRITTEN);
                }
            }
            return Ok(Some((rotation, self.log.clone())));
        } else if self.has_lapsed() {
            let mut rotation = self.after_renaming(file)?;
            // Until the log is there again, its newest archive stands in for it.
            if let Some(newest) = rotation.between.pop_if(|it| !it.is_compressed) {
                return Ok(Some((rotation, newest.path)));
            } else if !rotation.between.is_empty() || rotation.gap.is_some() {
                return Ok(None);
            }
        }
        (self.at, self.suspensions) = (at, suspensions);
        Ok(None)
    }

    /// A short text, such as a header, may be written again after a truncation. Then only a copy
    /// that goes on otherwise than the file shows that it was emptied.
    fn has_restarted(&self, file: &Handle, now: &Metadata, read: &Fingerprint) -> io::Result<bool> {
        let has_changed = now.len() > read.length || now.modified()? != self.modified;
        if !has_changed || read.length > COMPARED / 2 {
            return Ok(false);
        }
        let archives = archives::beside(&self.log, None);
        let new = self.landmark.since(&archives, &self.log);
        let differing = new.iter().filter(|it| !is_start_of(it.open(), file));
        let has_restarted = read.find_copy(differing, self.intact()).is_some();
        if !new.is_empty() && archives::have_moved(&archives, &self.log) {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(has_restarted)
    }

    fn after_truncation(&self, file: &Handle, read: &Fingerprint) -> io::Result<Rotation> {
        let archives = archives::beside(&self.log, None);
        let mut new = self.landmark.since(&archives, &self.log);
        // The copy may be older than the watch, or have a name that alone proves nothing.
        let is_recent = |it: &&Archive| {
            it.modified >= if it.is_certain() { self.modified } else { self.landmark.modified }
        };
        let recent = archives.iter().filter(is_recent).filter(|_| !read.head.is_empty());
        let copies = copies(&Vec::from_iter(&new), &self.log);
        let copy = read.find_copy(new.iter().filter(|it| !copies.contains(it)), self.intact());
        let copy = copy.or_else(|| read.find_copy(copies, self.intact()));
        let Some((own, rest)) = copy.or_else(|| read.find_copy(recent, self.intact())) else {
            // The file's own copy may be in a format that is not read here.
            let own = new.pop_if(|it| !read.head.is_empty() && it.open().is_err());
            let gap = (self.has_lapsed() || !new.is_empty()).then_some(TRUNCATED);
            let rest = Some(Box::new(io::empty()) as _);
            return Ok(Rotation { archives, own, rest, between: new, gap });
        };
        // If any file starts with the text, this may be the copy of a later one.
        let may_be_later = read.is_in(file)?
            && (new.first().is_some_and(|first| first.open().is_err())
                || self.has_lapsed() && self.landmark.has_expired(&archives, &self.log));
        let rotation = self.after(own.clone(), &archives);
        let gap = rotation.gap.or(may_be_later.then_some(MISSING));
        Ok(Rotation { rest: Some(rest), gap, ..rotation })
    }

    fn after_renaming(&self, file: &Handle) -> io::Result<Rotation> {
        let moved_to = os::path_of(file.as_file());
        let archives = archives::beside(&self.log, moved_to.as_deref().and_then(Path::parent));
        let start = head(seek(file, 0)?)?;
        let mut between = self.landmark.since(&archives, &self.log);
        let is_same = |it: &&Archive| Handle::from_path(&it.path).is_ok_and(|other| other == *file);
        // logrotate gives a compressed file the time that it found before the last writes.
        let is_packed = |it: &&Archive| {
            it.is_compressed
                && (between.contains(it) || it.modified >= self.modified)
                && (starts_like(it, &start) || it.open().is_err())
        };
        if let Some(own) = archives.iter().find(is_same).or_else(|| archives.iter().find(is_packed))
        {
            return Ok(self.after(own.clone(), &archives));
        }
        between.retain(|it| it.modified >= self.modified);
        let has_twin = moved_to.is_some_and(|it| archives::has_twin(&it, &self.log, self.modified));
        let gap = (self.has_lapsed() || !between.is_empty() || has_twin).then_some(MISSING);
        Ok(Rotation { archives, between, gap, ..Rotation::default() })
    }

    fn after(&self, own: Archive, archives: &[Archive]) -> Rotation {
        let between = later_than(&own, archives);
        // A rotation that was watched shows where the numbers start.
        let first = if self.has_lapsed() { self.landmark.index } else { Some(u64::MAX) };
        let gap = has_holes(&own, &between, first).then_some(MISSING);
        Rotation { archives: archives.into(), own: Some(own), rest: None, between, gap }
    }
}

/// Whether the archive may be a copy, finished or not, of a file that is about to be truncated.
fn is_fresh_copy(archive: &Archive, file: &Handle) -> bool {
    let start = seek(file, 0).and_then(head).unwrap_or_default();
    !(start.is_empty() || archive.is_compressed)
        && archive.modified.elapsed().is_ok_and(|age| age < COPY_GRACE)
        && (starts_like(archive, &start) || starts_like(archive, &[]))
}

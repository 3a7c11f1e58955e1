//! Reads a file that is being written, and the files that take its place.

use super::archives::{self, Archive};
use super::fingerprint::{Fingerprint, seek};
use super::landmark::Landmark;
use super::os;
use super::watch::{Rotation, TRUNCATED, Watch};
use crate::error::Error;
use same_file::Handle;
use std::collections::VecDeque;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a renamed file that ends within a line is given to finish it.
const LINE_GRACE: Duration = Duration::from_secs(2);
/// How long a deleted file is kept open after its last write.
const DELETED_GRACE: Duration = Duration::from_secs(60);

enum Content {
    File(Handle),
    /// A file that is not expected to grow, or the rest of a copy.
    Copy(Box<dyn Read>),
}

/// One generation of a log. Its reads give `WouldBlock` while more may come, and end once a later
/// generation has begun.
pub struct Follower {
    path: PathBuf,
    content: Content,
    landmark: Landmark,
    read: Fingerprint,
    /// How long the text is known to have been before it was truncated.
    length: u64,
    was_truncated: bool,
    caught_up: bool,
    /// Set while this is the file with the log's name.
    watch: Option<Watch>,
    /// Oldest first. The last one has the log's name.
    successors: VecDeque<Self>,
    superseded_at: Option<Instant>,
    /// Why input may be missing before this generation.
    gap: Option<Error>,
}

impl Follower {
    pub fn new(log: &Path) -> io::Result<Self> {
        Self::present(log, log, Landmark::newest(log)?, true)
    }

    /// Reads `archives`, which are newer than `landmark`, and then the log.
    pub fn through(
        archives: &[Archive],
        mut landmark: Landmark,
        (log, follow): (&Path, bool),
    ) -> io::Result<Self> {
        let (mut all, gap) = Self::archived(archives, &mut landmark, None, follow);
        all.push_back(Self { gap, ..Self::present(log, log, landmark, follow)? });
        let first = all.pop_front().filter(|first| first.gap.is_none());
        Ok(Self { successors: all, ..first.ok_or(ErrorKind::InvalidData)? })
    }

    /// The file at `path`, which is the log or stands in for it.
    fn present(path: &Path, log: &Path, landmark: Landmark, follow: bool) -> io::Result<Self> {
        if !follow {
            return Ok(Self::of(path, Content::Copy(Box::new(File::open(path)?)), landmark));
        }
        let file = Handle::from_path(path)?;
        let watch = Some(Watch::new(log, &file, landmark)?);
        Ok(Self { watch, ..Self::of(path, Content::File(file), landmark) })
    }

    /// Opens the archives that can be read, and moves `landmark` and `gap` past them.
    fn archived(
        archives: &[Archive],
        landmark: &mut Landmark,
        mut gap: Option<Error>,
        may_grow: bool,
    ) -> (VecDeque<Self>, Option<Error>) {
        let mut opened = VecDeque::new();
        for archive @ Archive { path, .. } in archives {
            let content = if may_grow && !archive.is_compressed {
                Handle::from_path(path).map(Content::File)
            } else {
                archive.open().map(Content::Copy)
            };
            match content {
                Ok(it) => {
                    opened.push_back(Self { gap: gap.take(), ..Self::of(path, it, *landmark) })
                }
                Err(cause) => gap = Some(lost(&format!("cannot read {}: {cause}", path.display()))),
            }
            *landmark = Landmark::of(archive, may_grow);
        }
        (opened, gap)
    }

    fn of(path: &Path, content: Content, landmark: Landmark) -> Self {
        Self {
            path: path.into(),
            content,
            landmark,
            read: Fingerprint::default(),
            length: 0,
            was_truncated: false,
            caught_up: false,
            watch: None,
            successors: VecDeque::new(),
            superseded_at: None,
            gap: None,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn landmark(&self) -> Landmark {
        self.landmark
    }

    pub fn offset(&self) -> u64 {
        self.read.length
    }

    pub fn was_truncated(&self) -> bool {
        self.was_truncated
    }

    pub fn was_unwatched(&self) -> bool {
        self.successors.back().unwrap_or(self).watch.as_ref().is_some_and(Watch::has_lapsed)
    }

    pub fn has_caught_up(&self) -> bool {
        let is_at_end = || self.metadata().is_some_and(|file| self.offset() >= file.len());
        !self.successors.iter().any(Self::has_begun)
            && !self.watch.as_ref().is_some_and(Watch::is_waiting)
            && (self.caught_up || is_at_end())
    }

    /// Whether a writer may still have the file open.
    pub fn may_grow(&self) -> bool {
        let Content::File(file) = &self.content else { return false };
        let idle = || self.metadata()?.modified().ok()?.elapsed().ok();
        !os::is_deleted(file.as_file())
            || idle() < Some(DELETED_GRACE)
            || self.metadata().is_some_and(|it| it.len() > self.offset())
    }

    /// The next generation, and why input may be missing before it.
    pub fn take_successor(&mut self) -> Option<(Self, Option<Error>)> {
        let mut next = self.successors.pop_front()?;
        next.successors.append(&mut self.successors);
        let is_cut = self.was_truncated && self.offset() < self.length;
        let gap = next.gap.take().or_else(|| is_cut.then(|| lost(TRUNCATED)));
        Some((next, gap))
    }

    fn metadata(&self) -> Option<Metadata> {
        let Content::File(file) = &self.content else { return None };
        file.as_file().metadata().ok()
    }

    fn has_begun(&self) -> bool {
        self.gap.is_some() || self.metadata().is_none_or(|file| file.len() > 0)
    }

    /// Until the writer moves to a new file, it may still add to this one.
    fn is_superseded(&mut self) -> bool {
        let is_within_line = self
            .read
            .tail
            .iter()
            .rfind(|&&byte| byte != 0)
            .is_some_and(|byte| !b"\r\n".contains(byte));
        self.successors.iter().any(Self::has_begun)
            && (!is_within_line
                || self.superseded_at.get_or_insert_with(Instant::now).elapsed() > LINE_GRACE)
    }

    /// Opens the files that have had the log's name since the last look.
    fn look(&mut self) -> io::Result<()> {
        let new = match self.successors.back_mut() {
            Some(newest) => newest.new_generations()?,
            None => self.new_generations()?,
        };
        self.successors.extend(new);
        Ok(())
    }

    fn new_generations(&mut self) -> io::Result<VecDeque<Self>> {
        let (Some(watch), Content::File(file)) = (&mut self.watch, &mut self.content) else {
            return Ok(VecDeque::new());
        };
        let Some((rotation, path)) = watch.look(file, &self.read)? else {
            return Ok(VecDeque::new());
        };
        let Rotation { archives, own, rest, between, gap } = rotation;
        let was_truncated = rest.is_some();
        let mut landmark = own.map_or(self.landmark, |own| Landmark::of(&own, !was_truncated));
        let (mut new, gap) = Self::archived(&between, &mut landmark, gap.map(lost), !was_truncated);
        new.iter_mut().for_each(|it| it.was_truncated = was_truncated);
        let present = match Self::present(&path, watch.log(), landmark, true) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Ok(present) if !archives::have_moved(&archives, watch.log()) => present,
            _ => return Err(ErrorKind::WouldBlock.into()),
        };
        new.push_back(Self { gap, ..present });
        (self.length, self.was_truncated) = (watch.length, was_truncated);
        self.watch = None;
        if let Some(rest) = rest {
            self.content = Content::Copy(rest);
        }
        Ok(new)
    }
}

impl Read for Follower {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let is_superseded = self.is_superseded();
        let length = match &mut self.content {
            Content::Copy(bytes) => bytes.read(out)?,
            Content::File(file) => {
                let length = seek(file, self.read.length)?.read(out)?;
                // Only a look after the read shows that the bytes are not those of a later text.
                self.look().inspect_err(|_| self.caught_up = false)?;
                if matches!(self.content, Content::Copy(_)) {
                    return self.read(out);
                }
                if length == 0 && !is_superseded {
                    self.caught_up = true;
                    return Err(ErrorKind::WouldBlock.into());
                }
                self.caught_up &= length < out.len();
                length
            }
        };
        self.read.extend(&out[..length]);
        Ok(length)
    }
}

pub fn lost(cause: &str) -> Error {
    Error::new(format!("input may be lost: {cause}")).with_hint(
        "keep rotated files beside the log, plain or in gzip or zstd, until they are read",
    )
}

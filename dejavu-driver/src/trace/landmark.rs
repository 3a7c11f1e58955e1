//! Tells the archives that came before a file from those that were made of it and after it.

use super::archives::{self, Archive, later_than};
use crate::results::Prefix;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// How many bytes at its start stand for an archive.
const START: u64 = 64 << 10;

/// The newest archive as a file began. The text read cannot place a file among the archives, since
/// it may be no more than the header that they all have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landmark {
    /// Renaming and compression keep this. With no archive, it is the file's own.
    pub modified: SystemTime,
    /// `None` if there was no archive.
    pub start: Option<Prefix>,
    /// Set if a writer may still have it open.
    pub created: Option<SystemTime>,
    pub index: Option<u64>,
}

impl Landmark {
    pub fn of(archive: &Archive, may_grow: bool) -> Self {
        Self {
            modified: archive.modified,
            start: Some(start(archive.open(), START).unwrap_or_default()),
            created: (may_grow && !archive.is_compressed).then_some(archive.created),
            index: archive.index(),
        }
    }

    /// For the file that has the log's name now.
    pub fn newest(log: &Path) -> io::Result<Self> {
        let archives = archives::beside(log, None);
        match archives.iter().filter(|it| it.is_certain()).max_by_key(|it| it.modified) {
            Some(it) => Ok(Self::of(later_than(it, &archives).last().unwrap_or(it), true)),
            None => log.metadata()?.modified().map(Self::none),
        }
    }

    /// For a file with no archive before it.
    pub fn none(modified: SystemTime) -> Self {
        Self { modified: modified.max(UNIX_EPOCH), start: None, created: None, index: None }
    }

    /// The archives that have been made since, oldest first.
    pub fn since(&self, archives: &[Archive], log: &Path) -> Vec<Archive> {
        // Copies of an idle file may be alike in time and text.
        let untouched =
            archives.iter().rfind(|it| it.modified == self.modified && self.is(it, log));
        let found = untouched.or_else(|| archives.iter().find(|it| self.is(it, log)));
        let mut new = found.map_or(Vec::new(), |found| later_than(found, archives));
        let is_later = |it: &Archive| {
            it.modified > self.modified || it.modified == self.modified && self.start.is_none()
        };
        let is_apart = |it: &&Archive| found.is_none_or(|found| !it.is_named_like(found));
        let others = archives.iter().filter(is_apart).filter(|it| !self.is(it, log));
        new.extend(others.filter(|it| it.is_certain() && is_later(it)).cloned());
        new
    }

    /// Whether it has been deleted with all before it, so that later archives may be gone too.
    pub fn has_expired(&self, archives: &[Archive], log: &Path) -> bool {
        self.start.is_some()
            && !archives.iter().any(|it| it.modified <= self.modified || self.is(it, log))
    }

    fn is(&self, archive: &Archive, log: &Path) -> bool {
        let Some(known) = self.start.filter(|_| archive.modified >= self.modified) else {
            return false;
        };
        // Once it is compressed, only a start that other files lack shows that it has grown.
        let may_have_grown = self.created.is_some_and(|created| {
            created == archive.created
                || archive.is_compressed && start(File::open(log), known.length) != Some(known)
        });
        let length = if may_have_grown { known.length } else { START };
        start(archive.open(), length)
            .map_or(archive.modified == self.modified, |start| start == known)
    }
}

fn start(bytes: io::Result<impl Read>, length: u64) -> Option<Prefix> {
    Prefix::of(bytes.ok()?.take(length)).ok()
}

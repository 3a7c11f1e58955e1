//! Knows a text again in a copy or a compressed file.

use super::archives::Archive;
use same_file::Handle;
use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

/// How many bytes at each end of a text stand for it.
const SAMPLE: usize = 1024;
/// How many bytes of two files are compared.
pub const COMPARED: u64 = 128 << 10;

/// Enough of the bytes read from a file to know them again.
#[derive(Clone, Default)]
pub struct Fingerprint {
    pub length: u64,
    /// The first bytes after any NULs.
    pub head: Vec<u8>,
    pub tail: Vec<u8>,
}

impl Fingerprint {
    pub fn extend(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        let is_empty = self.head.is_empty();
        let text = bytes.iter().skip_while(|&&byte| is_empty && byte == 0);
        self.head.extend(text.take(SAMPLE - self.head.len()));
        self.tail.extend(&bytes[bytes.len().saturating_sub(SAMPLE)..]);
        self.tail.drain(..self.tail.len().saturating_sub(SAMPLE));
    }

    fn tail_start(&self) -> u64 {
        self.length - self.tail.len() as u64
    }

    pub fn is_in(&self, file: &Handle) -> io::Result<bool> {
        Ok(first(seek(file, self.tail_start())?, self.tail.len() as u64)? == self.tail)
    }

    /// The archive with most of these bytes, and what it has after them. It lacks those that were
    /// written between copying and truncating. Of equal ones, it is the last that was made while the
    /// file was `intact`, or else the first.
    pub fn find_copy<'a>(
        &self,
        archives: impl IntoIterator<Item = &'a Archive>,
        intact: SystemTime,
    ) -> Option<(&'a Archive, Box<dyn Read>)> {
        let alike =
            archives.into_iter().filter(|it| self.head.is_empty() || starts_like(it, &self.head));
        let copies = alike.enumerate().filter_map(|(at, archive)| {
            let mut copy = archive.open().ok()?;
            let body =
                io::copy(&mut copy.by_ref().take(self.tail_start()), &mut io::sink()).ok()?;
            let tail = first(&mut copy, self.tail.len() as u64).ok()?;
            let rank = (body + tail.len() as u64, (archive.modified < intact).then_some(at));
            self.tail.starts_with(&tail).then_some((rank, (archive, copy)))
        });
        copies.min_by_key(|(rank, _)| Reverse(*rank)).map(|(_, copy)| copy)
    }
}

/// Whether `file` starts with all of `copy`, as far as they are [`COMPARED`].
pub fn is_start_of(copy: io::Result<impl Read>, file: &Handle) -> bool {
    let compare = || {
        let copy = first(copy?, COMPARED)?;
        io::Result::Ok(first(seek(file, 0)?, copy.len() as u64)? == copy)
    };
    compare().unwrap_or(false)
}

/// The archives, oldest first, whose whole text is the start of a later file: the next of their
/// series, or one with another kind of name. They were copied from a log that was not truncated.
pub fn copies<'a>(archives: &[&'a Archive], log: &Path) -> Vec<&'a Archive> {
    let start = |it: &&Archive| it.open().and_then(|it| first(it, COMPARED)).ok();
    let files = Vec::from_iter(archives.iter().copied().zip(archives.iter().map(start)));
    let log = File::open(log).and_then(|it| first(it, COMPARED)).ok();
    let is_copy = |at: usize| {
        let (archive, Some(text)) = &files[at] else { return false };
        let next = files[at + 1..].iter().find(|(it, _)| it.is_named_like(archive));
        let others = files.iter().filter(|(it, _)| {
            !it.is_named_like(archive)
                && (it.modified, &it.path) > (archive.modified, &archive.path)
        });
        let mut later = others.map(|it| &it.1).chain([next.map_or(&log, |it| &it.1)]).flatten();
        later.any(|it| it.starts_with(text))
    };
    (0..files.len()).filter(|&at| is_copy(at)).map(|at| files[at].0).collect()
}

fn first(bytes: impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut first = Vec::new();
    bytes.take(length).read_to_end(&mut first).map(|_| first)
}

pub fn seek(file: &Handle, offset: u64) -> io::Result<&File> {
    file.as_file().seek(SeekFrom::Start(offset)).map(|_| file.as_file())
}

/// As [`Fingerprint::head`].
pub fn head(bytes: impl Read) -> io::Result<Vec<u8>> {
    BufReader::new(bytes).bytes().skip_while(|byte| matches!(byte, Ok(0))).take(SAMPLE).collect()
}

/// Whether `archive` and a file with this head can be one text at two moments.
pub fn starts_like(archive: &Archive, other: &[u8]) -> bool {
    archive.open().and_then(head).is_ok_and(|head| {
        head.is_empty() == other.is_empty() && (head.starts_with(other) || other.starts_with(&head))
    })
}

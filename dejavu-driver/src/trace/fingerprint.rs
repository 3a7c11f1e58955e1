//! Knows a text again in a copy or a compressed file.

use super::archives::Archive;
use std::io::{self, BufReader, Read};

/// How many bytes at each end of a text stand for it.
const SAMPLE: usize = 1024;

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

    /// The offset of `tail`.
    pub fn tail_start(&self) -> u64 {
        self.length - self.tail.len() as u64
    }

    /// What `archive` has after these bytes, if it is a copy of their file. The copy is the shorter
    /// if they were written between copying and truncating.
    pub fn rest_in(&self, archive: &Archive) -> Option<Box<dyn Read>> {
        let mut copy = archive.open().ok().filter(|_| starts_like(archive, &self.head))?;
        io::copy(&mut copy.by_ref().take(self.tail_start()), &mut io::sink()).ok()?;
        let mut tail = Vec::new();
        copy.by_ref().take(self.tail.len() as u64).read_to_end(&mut tail).ok()?;
        self.tail.starts_with(&tail).then_some(copy)
    }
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

//! How far reading has come, and what a checkpoint stores of that.

use super::clock::Clock;
use super::landmark::Landmark;
use crate::results::Prefix;
use std::path::Path;

#[derive(Clone, Debug, Default)]
pub struct Position {
    /// The bytes of the files read so far, before decompression.
    pub bytes: u64,
    /// Whether the current file is a pipe, or is followed and has been read to its present end.
    /// After a signal, a pipe with lines that were not read is not live.
    pub live: bool,
    pub(crate) place: Place,
}

/// A point between two records, as a checkpoint stores it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub file: FileState,
    /// The text read from it. A pipe, which cannot be read again, has none.
    pub prefix: Option<Prefix>,
    pub clock: Clock,
    /// Whether the names of parameters have chosen the values of an event before it.
    pub by_name: bool,
}

impl Place {
    pub fn is_pipe(&self) -> bool {
        self.prefix.is_none()
    }

    pub fn is_start_of_file(&self) -> bool {
        self.prefix.is_some_and(|prefix| prefix.length == 0)
    }
}

/// What the text of the current file does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FileState {
    /// The file's position among the paths.
    pub index: usize,
    /// The checksum of its name. The position shifts when an earlier file is no longer named.
    pub name: Option<u32>,
    /// Whether it was the last of them, which rotation may move.
    pub is_last: bool,
    /// The newest archive before it, if it was the last.
    pub landmark: Option<Landmark>,
    /// The wording of the title of the file that it continues.
    pub earlier_title: Option<u32>,
    /// The header that its rows need. It may stand in an earlier file.
    pub header: Option<HeaderId>,
}

pub fn name_checksum(path: &Path) -> u32 {
    crc32fast::hash(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// Enough to know a header again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeaderId {
    pub separator: u8,
    pub checksum: u32,
}

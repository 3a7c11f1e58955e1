//! How far reading has come, and what a checkpoint stores of that.

use super::clock::Clock;
use crate::results::Prefix;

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
    /// A [`FileState`].
    pub file: usize,
    /// The text read from it. A pipe, which cannot be read again, has none.
    pub prefix: Option<Prefix>,
    pub clock: Clock,
}

impl Place {
    pub fn is_pipe(&self) -> bool {
        self.prefix.is_none()
    }

    pub fn is_start_of_file(&self) -> bool {
        self.prefix.is_some_and(|prefix| prefix.length == 0)
    }
}

/// What the text of the current file does not tell. It is stored as one number, with the index in
/// its low bits, so a bare index is a file with nothing else to tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FileState {
    /// The file's position among the paths.
    pub index: usize,
    /// Whether it took the place of a followed file.
    pub is_successor: bool,
    /// Whether its first line is skipped only if it looks like a title.
    pub may_lack_title: bool,
    /// The header that its rows need. It may stand in an earlier file.
    pub header: Option<HeaderId>,
}

/// Enough to know a header again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeaderId {
    pub separator: u8,
    pub checksum: u32,
}

impl HeaderId {
    /// Keeps as much of the checksum as there is room for in a `usize`.
    pub fn new(separator: u8, checksum: u32) -> Self {
        Self { separator, checksum: checksum & (usize::MAX as u64 >> 32) as u32 }
    }
}

const INDEX_BITS: u32 = 22;

impl From<FileState> for usize {
    fn from(file: FileState) -> Self {
        let header =
            file.header.map_or(0, |id| (id.checksum as Self) << 8 | Self::from(id.separator));
        let flags = Self::from(file.may_lack_title) << 1 | Self::from(file.is_successor);
        (header << 2 | flags) << INDEX_BITS | file.index
    }
}

impl From<usize> for FileState {
    fn from(bits: usize) -> Self {
        let (flags, header) = (bits >> INDEX_BITS, bits >> (INDEX_BITS + 2));
        Self {
            index: bits % (1 << INDEX_BITS),
            is_successor: flags & 1 != 0,
            may_lack_title: flags & 2 != 0,
            header: (header != 0)
                .then_some(HeaderId { separator: header as u8, checksum: (header >> 8) as u32 }),
        }
    }
}

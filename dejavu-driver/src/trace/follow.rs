//! Notices when a followed file is rotated.

use same_file::Handle;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How many of the last bytes are compared, to notice a file that was emptied and has grown again.
const TAIL: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    /// Another file has the name and is being written. Ours still has to be read to its end.
    Rotated,
    Truncated,
}

pub struct Follower {
    path: PathBuf,
    identity: Handle,
    offset: u64,
    /// The bytes just before `offset`.
    tail: Vec<u8>,
    caught_up: bool,
}

impl Follower {
    pub fn new(path: &Path, file: &File) -> io::Result<Self> {
        let identity = Handle::from_file(file.try_clone()?)?;
        Ok(Self { path: path.into(), identity, offset: 0, tail: Vec::new(), caught_up: false })
    }

    pub fn has_caught_up(&self) -> bool {
        let is_at_end = |file: Metadata| self.offset >= file.len();
        self.caught_up || self.identity.as_file().metadata().is_ok_and(is_at_end)
    }

    pub fn wait(&mut self, patience: Duration) {
        self.caught_up = true;
        std::thread::sleep(patience);
    }

    pub fn advance(&mut self, bytes: &[u8]) {
        self.offset += bytes.len() as u64;
        self.tail.extend(&bytes[bytes.len().saturating_sub(TAIL)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
    }

    /// Compares the file that now has the name with the one being read.
    pub fn look(&self) -> io::Result<Change> {
        let current = match Handle::from_path(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Change::None),
            current => current?,
        };
        let mut file = current.as_file();
        if current != self.identity {
            // Until the writer moves to the new file, it may still add to the old one.
            return Ok(if file.metadata()?.len() > 0 { Change::Rotated } else { Change::None });
        }
        let mut tail = Vec::with_capacity(TAIL);
        file.seek(SeekFrom::Start(self.offset - self.tail.len() as u64))?;
        file.take(self.tail.len() as u64).read_to_end(&mut tail)?;
        Ok(if tail == self.tail { Change::None } else { Change::Truncated })
    }
}

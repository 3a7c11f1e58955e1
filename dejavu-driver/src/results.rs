//! The result file: one event number per violation.

use crate::error::{Error, cannot};
use crate::files;
use dejavu_runtime::Violation;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// The length and CRC-32 of the start of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefix {
    pub length: u64,
    pub checksum: u32,
}

impl Prefix {
    pub fn extend(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        *self = Self { length: self.length + bytes.len() as u64, checksum: hasher.finalize() };
    }

    pub fn of(file: impl Read) -> io::Result<Self> {
        let (mut reader, mut prefix) = (BufReader::new(file), Self::default());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            prefix.extend(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
        Ok(prefix)
    }
}

/// It is locked until it is released or dropped.
pub struct ResultFile {
    path: PathBuf,
    /// `None` once released.
    file: Option<File>,
    written: Prefix,
    is_name_synced: bool,
    pending: Vec<u8>,
}

impl ResultFile {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let open = || {
            let file = files::open_output(path, File::options().create(true))?;
            Self::cut_back(path, file, Prefix::default())
        };
        open().map_err(cannot("create the result file", path))
    }

    /// Like [`ResultFile::create`], with the lines of an earlier run.
    pub fn starting_with(path: &Path, lines: &[u8]) -> Result<Self, Error> {
        let mut results = Self::create(path)?;
        results.pending = lines.into();
        results.flush().map(|()| results)
    }

    /// Cuts the file back to what a checkpoint knows of it.
    pub(crate) fn resume(path: &Path, written: Prefix) -> Result<Self, Error> {
        let open = || {
            let file = files::open_output(path, File::options().read(true))?;
            if Prefix::of((&file).take(written.length))? != written {
                return Err(io::Error::other("it lacks the results that the checkpoint counts"));
            }
            Self::cut_back(path, file, written)
        };
        open().map_err(cannot("resume the result file", path))
    }

    /// The file is not in append mode, in which Windows would not let it be shortened.
    fn cut_back(path: &Path, mut file: File, written: Prefix) -> io::Result<Self> {
        if files::is_regular(&file) {
            file.set_len(written.length)?;
            file.seek(io::SeekFrom::End(0))?;
        }
        Ok(Self {
            path: path.into(),
            file: Some(file),
            written,
            is_name_synced: false,
            pending: Vec::new(),
        })
    }

    /// Adds the event numbers of violations, for the next flush.
    pub fn add(&mut self, violations: &[Violation]) {
        for violation in violations {
            self.pending.extend_from_slice(itoa::Buffer::new().format(violation.number).as_bytes());
            self.pending.push(b'\n');
        }
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let write = |mut file: &File| file.write_all(&self.pending);
        let reopened = || File::options().create(true).append(true).open(&self.path);
        let written = self.file.as_ref().map_or_else(|| write(&reopened()?), write);
        self.written.extend(&self.pending);
        self.pending.clear();
        written.map_err(cannot("write the result file", &self.path))
    }

    /// Waits until what was flushed is on the disk. A pipe or device has nothing to resume.
    pub(crate) fn sync(&mut self) -> Result<Option<Prefix>, Error> {
        let Some(file) = self.file.as_ref().filter(|file| files::is_regular(file)) else {
            return Ok(None);
        };
        file.sync_data().map_err(cannot("write the result file", &self.path))?;
        if !std::mem::replace(&mut self.is_name_synced, true) {
            files::sync_name(&self.path).map_err(cannot("write the result file", &self.path))?;
        }
        Ok(Some(self.written))
    }

    /// Lets other runs have the file. Whatever still comes is appended to it.
    pub fn release(&mut self) {
        // Closing is not enough while a child process that another thread is starting has the file.
        _ = self.file.take().map(|file| file.unlock());
    }
}

impl Drop for ResultFile {
    fn drop(&mut self) {
        self.release();
    }
}

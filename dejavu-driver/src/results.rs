//! The result file: one event number per violation.

use crate::error::{Error, cannot};
use crate::files;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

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

    fn of(file: impl Read) -> io::Result<Self> {
        let (mut reader, mut prefix) = (BufReader::new(file), Self::default());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            prefix.extend(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
        Ok(prefix)
    }
}

pub struct ResultFile<'a> {
    path: &'a Path,
    file: File,
    written: Prefix,
    is_name_synced: bool,
    pub pending: Vec<u8>,
}

impl<'a> ResultFile<'a> {
    pub fn create(path: &'a Path) -> Result<Self, Error> {
        let open = || {
            let file = files::open_output(path, File::options().create(true))?;
            Self::cut_back(path, file, Prefix::default())
        };
        open().map_err(cannot("create the result file", path))
    }

    /// Cuts the file back to what a checkpoint knows of it.
    pub fn resume(path: &'a Path, written: Prefix) -> Result<Self, Error> {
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
    fn cut_back(path: &'a Path, mut file: File, written: Prefix) -> io::Result<Self> {
        if files::is_regular(&file) {
            file.set_len(written.length)?;
            file.seek(io::SeekFrom::End(0))?;
        }
        Ok(Self { path, file, written, is_name_synced: false, pending: Vec::new() })
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        let written = self.file.write_all(&self.pending);
        self.written.extend(&self.pending);
        self.pending.clear();
        written.map_err(cannot("write the result file", self.path))
    }

    /// Waits until what was flushed is on the disk. A pipe or device has nothing to resume.
    pub fn sync(&mut self) -> Result<Option<Prefix>, Error> {
        if !files::is_regular(&self.file) {
            return Ok(None);
        }
        self.file.sync_data().map_err(cannot("write the result file", self.path))?;
        if !std::mem::replace(&mut self.is_name_synced, true) {
            files::sync_name(self.path).map_err(cannot("write the result file", self.path))?;
        }
        Ok(Some(self.written))
    }
}

impl Drop for ResultFile<'_> {
    fn drop(&mut self) {
        // Closing is not enough while a child process that another thread is starting has the file.
        _ = self.file.unlock();
    }
}

//! The result file: one event number per violation.

use crate::error::{Error, cannot};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

/// The length and CRC-32 of the start of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prefix {
    pub length: u64,
    checksum: u32,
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
    pub pending: Vec<u8>,
}

impl<'a> ResultFile<'a> {
    pub fn create(path: &'a Path) -> Result<Self, Error> {
        let file = File::create(path).map_err(cannot("create the result file", path))?;
        Ok(Self { path, file, written: Prefix::default(), pending: Vec::new() })
    }

    /// Cuts the file back to what a checkpoint knows of it.
    pub fn resume(path: &'a Path, written: Prefix) -> Result<Self, Error> {
        let open = || {
            let file = File::options().read(true).append(true).open(path)?;
            if Prefix::of((&file).take(written.length))? != written {
                return Err(io::Error::other("it lacks the results that the checkpoint counts"));
            }
            file.set_len(written.length).map(|()| file)
        };
        let file = open().map_err(cannot("resume the result file", path))?;
        Ok(Self { path, file, written, pending: Vec::new() })
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        let written = self.file.write_all(&self.pending);
        self.written.extend(&self.pending);
        self.pending.clear();
        written.map_err(cannot("write the result file", self.path))
    }

    /// Waits until what was flushed is on the disk. A pipe or device has nothing to resume.
    pub fn sync(&self) -> Result<Option<Prefix>, Error> {
        if !self.file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Ok(None);
        }
        self.file.sync_data().map_err(cannot("write the result file", self.path))?;
        Ok(Some(self.written))
    }
}

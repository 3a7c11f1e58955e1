//! Turns the bytes of one file into text.

use super::follow::{Change, Follower};
use crate::signals::Signals;
use encoding_rs::{Decoder, DecoderResult, Encoding};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

/// Small enough for the bytes and their text to stay in the processor's cache. Not a multiple of
/// the page size: copying between buffers at nearly the same page offset is slow on AMD processors.
const CHUNK: usize = 62 << 10;
/// The longest that a read waits for input.
const PATIENCE: Duration = Duration::from_millis(20);

/// What came of asking for more text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// More may follow.
    Open,
    /// The text now ends in U+FFFD, which stands for bytes that the encoding does not allow.
    Malformed,
    End,
    /// The followed file has ended, and another has its name.
    Rotated,
    /// The followed file was emptied or overwritten.
    Truncated,
}

impl Fill {
    /// Whether the text ends with a whole record, line end or not.
    pub fn is_last(self) -> bool {
        matches!(self, Self::End | Self::Rotated)
    }
}

pub struct Input {
    bytes: Box<dyn BufRead>,
    /// Shares its offset with the file under `bytes`.
    file: File,
    is_pipe: bool,
    /// Unknown until the first bytes have come.
    compressed: Option<bool>,
    /// Whether `bytes` holds some that have not been decoded.
    buffered: bool,
    decoder: Decoder,
    follower: Option<Follower>,
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Input {
    pub fn open(path: &Path, encoding: &'static Encoding, follow: bool) -> io::Result<Self> {
        let file = if is_stdin(path) { os::stdin()? } else { os::open(path)? };
        let is_pipe = !file.metadata()?.is_file();
        let follow = follow && !is_pipe && !is_stdin(path);
        Ok(Self {
            bytes: Box::new(BufReader::with_capacity(
                CHUNK,
                Source { file: file.try_clone()?, is_pipe },
            )),
            follower: follow.then(|| Follower::new(path, &file)).transpose()?,
            file,
            is_pipe,
            compressed: None,
            buffered: false,
            decoder: encoding.new_decoder(),
        })
    }

    pub fn is_pipe(&self) -> bool {
        self.is_pipe
    }

    pub fn is_live(&self) -> bool {
        self.is_pipe || self.follower.as_ref().is_some_and(Follower::has_caught_up)
    }

    pub fn encoding(&self) -> &'static str {
        self.decoder.encoding().name()
    }

    pub fn bytes_read(&self) -> u64 {
        (&self.file).stream_position().unwrap_or(0)
    }

    /// Leaves standard input, if it is a file, for the next reader to start at `offset`.
    pub fn seek(&self, offset: u64) {
        _ = (&self.file).seek(io::SeekFrom::Start(offset));
    }

    /// Appends the text of at most `limit` bytes, or nothing if none come for a while.
    pub fn fill(&mut self, text: &mut String, limit: usize) -> io::Result<Fill> {
        // A decompressor may hold text when the pipe is empty, so it has to be asked.
        let may_block = self.is_pipe && !self.buffered && self.compressed != Some(true);
        if may_block && !os::wait(&self.file, PATIENCE)? {
            return Ok(Fill::Open);
        }
        if self.compressed.is_none() {
            self.decompress()?;
        }
        let change = match &mut self.follower {
            Some(follower) if !self.buffered => follower.look()?,
            _ => Change::None,
        };
        if change == Change::Truncated {
            return Ok(Fill::Truncated);
        }
        let bytes = match self.bytes.fill_buf() {
            // Ctrl-C also ends the writer of a pipe, perhaps in the middle of a line.
            Err(_) | Ok([]) if Signals::new().received() => return Ok(Fill::Open),
            bytes => bytes?,
        };
        let at_end = bytes.is_empty();
        if let Some(follower) = self.follower.as_mut().filter(|_| at_end && change == Change::None)
        {
            follower.wait(PATIENCE);
            return Ok(Fill::Open);
        }
        let chunk = &bytes[..bytes.len().min(limit)];
        let room = self.decoder.max_utf8_buffer_length_without_replacement(chunk.len());
        text.reserve(room.unwrap_or(CHUNK));
        let (result, used) = self.decoder.decode_to_string_without_replacement(chunk, text, at_end);
        self.follower.iter_mut().for_each(|follower| follower.advance(&chunk[..used]));
        self.buffered = used < bytes.len();
        self.bytes.consume(used);
        Ok(match result {
            DecoderResult::Malformed(..) => {
                text.push(char::REPLACEMENT_CHARACTER);
                Fill::Malformed
            }
            _ if at_end && change == Change::Rotated => Fill::Rotated,
            _ if at_end => Fill::End,
            _ => Fill::Open,
        })
    }

    /// Puts a decompressor on the bytes if they start with its mark.
    fn decompress(&mut self) -> io::Result<()> {
        let wrap: fn(Box<dyn BufRead>) -> Box<dyn Read> = match self.bytes.fill_buf()? {
            [] => return Ok(()),
            [0x1f, 0x8b, ..] => |bytes| Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                |bytes| Box::new(Zstd { bytes, frame: FrameDecoder::new() })
            }
            _ => {
                self.compressed = Some(false);
                return Ok(());
            }
        };
        if self.follower.is_some() {
            return Err(io::Error::other("--follow does not work on a compressed file"));
        }
        let bytes = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        self.bytes = Box::new(BufReader::with_capacity(CHUNK, wrap(bytes)));
        self.compressed = Some(true);
        Ok(())
    }
}

/// A file whose reads give up at a signal. A decompressor reads when it likes, and may so wait.
struct Source {
    file: File,
    is_pipe: bool,
}

impl Read for Source {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.is_pipe && !os::wait(&self.file, PATIENCE)? {
            if Signals::new().received() {
                return Err(io::Error::other("interrupted"));
            }
        }
        self.file.read(out)
    }
}

/// All the frames of a zstd file. The library's own reader stops after one, and checks no checksum.
struct Zstd {
    bytes: Box<dyn BufRead>,
    frame: FrameDecoder,
}

impl Zstd {
    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.bytes) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let skipped =
                    io::copy(&mut (&mut self.bytes).take(length.into()), &mut io::sink())?;
                if skipped == u64::from(length) {
                    Ok(())
                } else {
                    Err(io::ErrorKind::UnexpectedEof)?
                }
            }
            result => result.map_err(io::Error::other),
        }
    }
}

impl Read for Zstd {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.bytes, one_block).map_err(io::Error::other)?;
                continue;
            }
            let stored = self.frame.get_checksum_from_data();
            if stored.is_some() && stored != self.frame.get_calculated_checksum() {
                return Err(io::Error::other("the zstd checksum does not match"));
            }
            if self.bytes.fill_buf()?.is_empty() {
                return Ok(0);
            }
            self.start_frame()?;
        }
        self.frame.read(out)
    }
}

#[cfg(unix)]
mod os {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::fs::{Mode, OFlags};
    use std::os::fd::AsFd;
    use std::{fs::File, io, path::Path, time::Duration};

    pub fn stdin() -> io::Result<File> {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    }

    /// Linux lets us wait for the writer of a named pipe in `wait`, where a signal can end the run.
    pub fn open(path: &Path) -> io::Result<File> {
        let at_once = if cfg!(target_os = "linux") { OFlags::NONBLOCK } else { OFlags::empty() };
        let file = rustix::fs::open(path, OFlags::CLOEXEC | at_once, Mode::empty())?;
        rustix::fs::fcntl_setfl(&file, OFlags::empty())?;
        Ok(file.into())
    }

    /// Whether a read would return at once.
    pub fn wait(file: &File, patience: Duration) -> io::Result<bool> {
        match poll(&mut [PollFd::new(file, PollFlags::IN)], patience.try_into().ok().as_ref()) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }
}

#[cfg(windows)]
mod os {
    use std::os::windows::io::AsHandle;
    use std::{fs::File, io, path::Path, time::Duration};

    pub fn stdin() -> io::Result<File> {
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    }

    pub fn open(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub fn wait(_file: &File, _patience: Duration) -> io::Result<bool> {
        Ok(true)
    }
}

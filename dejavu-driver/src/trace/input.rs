//! Turns the bytes of one file into text.

use super::compression::Compression;
use super::follow::Follower;
use super::os;
use crate::error::Error;
use crate::signals::Signals;
use encoding_rs::{Decoder, DecoderResult, Encoding};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};
use std::path::Path;
use std::time::Duration;

/// Small enough for the bytes and their text to stay in the processor's cache. Not a multiple of
/// the page size: copying between buffers at nearly the same page offset is slow on AMD processors.
const CHUNK: usize = 62 << 10;
/// The longest that a read waits for input.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What came of asking for more text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// More may follow.
    Open,
    /// There is no more for now.
    Idle,
    /// The text now ends in U+FFFD, which stands for bytes that the encoding does not allow.
    Malformed,
    End,
    /// The followed file was emptied or overwritten.
    Truncated,
}

impl Fill {
    /// Whether the text ends with a whole record, line end or not.
    pub fn is_last(self) -> bool {
        self == Self::End
    }

    pub fn is_end(self) -> bool {
        matches!(self, Self::End | Self::Truncated)
    }

    /// Whether asking again at once may bring more.
    pub fn has_more(self) -> bool {
        matches!(self, Self::Open | Self::Malformed)
    }
}

pub struct Input {
    source: Source,
    /// Whether the first bytes have come, which show the compression.
    has_started: bool,
    compression: Option<Compression>,
    decoder: Decoder,
}

enum Source {
    /// `file` shares its offset with the one under `bytes`.
    Stream {
        bytes: Box<dyn BufRead>,
        file: File,
        is_pipe: bool,
    },
    Followed(Box<BufReader<Follower>>),
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Input {
    pub fn open(path: &Path, encoding: &'static Encoding, follow: bool) -> io::Result<Self> {
        let file = if is_stdin(path) { os::stdin()? } else { os::open(path)? };
        let is_pipe = !file.metadata()?.is_file();
        if follow && !is_pipe && !is_stdin(path) {
            return Ok(Self::followed(Follower::new(path)?, encoding));
        }
        let bytes = file.try_clone()?;
        let bytes = if is_pipe { buffered(Pipe(bytes)) } else { buffered(bytes) };
        Ok(Self::new(Source::Stream { bytes, file, is_pipe }, encoding))
    }

    /// A byte-order mark holds for the files that continue its own.
    pub fn continued_by(&self, follower: Follower) -> Self {
        Self::followed(follower, self.decoder.encoding())
    }

    pub fn followed(follower: Follower, encoding: &'static Encoding) -> Self {
        Self::new(Source::Followed(Box::new(BufReader::with_capacity(CHUNK, follower))), encoding)
    }

    fn new(source: Source, encoding: &'static Encoding) -> Self {
        Self { source, has_started: false, compression: None, decoder: encoding.new_decoder() }
    }

    pub fn follower(&self) -> Option<&Follower> {
        if let Source::Followed(bytes) = &self.source { Some(bytes.get_ref()) } else { None }
    }

    pub fn follower_mut(&mut self) -> Option<&mut Follower> {
        if let Source::Followed(bytes) = &mut self.source { Some(bytes.get_mut()) } else { None }
    }

    pub fn is_pipe(&self) -> bool {
        matches!(self.source, Source::Stream { is_pipe: true, .. })
    }

    pub fn is_live(&self) -> bool {
        self.is_pipe() || self.follower().is_some_and(Follower::has_caught_up)
    }

    pub fn encoding(&self) -> &'static str {
        self.decoder.encoding().name()
    }

    pub fn bytes_read(&self) -> u64 {
        match &self.source {
            Source::Stream { file, .. } => (&mut &*file).stream_position().unwrap_or(0),
            Source::Followed(bytes) => bytes.get_ref().offset(),
        }
    }

    /// Leaves standard input, if it is a file, for the next reader to start at `offset`.
    pub fn seek(&mut self, offset: u64) {
        if let Source::Stream { file, .. } = &mut self.source {
            _ = file.seek(io::SeekFrom::Start(offset));
        }
    }

    /// Appends the text of at most `limit` bytes, or nothing if none come for a while.
    pub fn fill(&mut self, text: &mut String, limit: usize) -> Result<Fill, Error> {
        let is_interrupted = |input: &Self| input.is_pipe() && Signals::new().received();
        match self.peek() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(Fill::Idle),
            // Ctrl-C also ends the writer of a pipe, perhaps in the middle of a line.
            Err(_) | Ok(0) if is_interrupted(self) => Ok(Fill::Idle),
            Ok(0) if self.follower().is_some_and(Follower::was_truncated) => Ok(Fill::Truncated),
            // A renamed file may yet grow, so its decoder is not finished.
            Ok(0) if self.follower().is_some() => Ok(Fill::End),
            length => length
                .and_then(|length| self.decode(text, length.min(limit)))
                .map_err(|cause| Error::new(format!("cannot read the trace: {cause}"))),
        }
    }

    /// Reads if there are no bytes at hand, and returns how many there are.
    fn peek(&mut self) -> io::Result<usize> {
        let bytes = self.source.bytes().fill_buf()?;
        if bytes.is_empty() || self.has_started {
            return Ok(bytes.len());
        }
        let Some(compression) = Compression::of(bytes) else {
            self.has_started = true;
            return Ok(bytes.len());
        };
        if let Some(outer) = self.compression.replace(compression) {
            return Err(compression.refuse_within(outer));
        }
        let Source::Stream { bytes, .. } = &mut self.source else {
            return Err(io::Error::other("--follow does not work on a compressed file"));
        };
        *bytes = buffered(compression.decoder(std::mem::replace(bytes, Box::new(io::empty())))?);
        self.peek()
    }

    /// Decodes `length` of the bytes at hand. None means the end.
    fn decode(&mut self, text: &mut String, length: usize) -> io::Result<Fill> {
        let (bytes, at_end) = (self.source.bytes(), length == 0);
        let chunk = if at_end { &[] } else { &bytes.fill_buf()?[..length] };
        let room = self.decoder.max_utf8_buffer_length_without_replacement(length);
        text.reserve(room.unwrap_or(CHUNK));
        let (result, used) = self.decoder.decode_to_string_without_replacement(chunk, text, at_end);
        bytes.consume(used);
        Ok(match result {
            DecoderResult::Malformed(..) => {
                text.push(char::REPLACEMENT_CHARACTER);
                Fill::Malformed
            }
            _ if at_end => Fill::End,
            _ => Fill::Open,
        })
    }
}

impl Source {
    fn bytes(&mut self) -> &mut dyn BufRead {
        match self {
            Self::Stream { bytes, .. } => bytes,
            Self::Followed(bytes) => bytes,
        }
    }
}

fn buffered(bytes: impl Read + 'static) -> Box<dyn BufRead> {
    Box::new(BufReader::with_capacity(CHUNK, bytes))
}

/// Its reads give up with `WouldBlock` if nothing comes for a while.
struct Pipe(File);

impl Read for Pipe {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if os::wait(&self.0, POLL_INTERVAL)? {
            self.0.read(out)
        } else {
            Err(ErrorKind::WouldBlock.into())
        }
    }
}

//! Recognises compressed files by their first bytes, and unpacks them.

use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, Read};

/// The most that `zstd --long` uses. Only the part of a window that is filled takes memory.
const WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

/// The name of a format, and a command that unpacks it.
#[derive(Clone, Copy)]
pub struct Compression(&'static str, &'static str);

impl Compression {
    pub fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0x1f, 0x8b, ..] => Self("gzip", "gzip -dc"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self("zstd", "zstd -dc")
            }
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self("xz", "xz -dc"),
            [0x5d, 0, 0, ..] => Self("lzma", "xz -dc"),
            [b'L', b'Z', b'I', b'P', 1, ..] => Self("lzip", "lzip -dc"),
            [0x1f, 0x9d, ..] => Self("compress", "gzip -dc"),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, b'A' | b'r', ..] => {
                Self("bzip2", "bzip2 -dc")
            }
            [b'P', b'K', 3, 4, ..] => Self("zip", "unzip -p"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Self("7z", "7z x -so"),
            [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => Self("lz4", "lz4 -dc"),
            _ => return None,
        })
    }

    /// The decoder gives out each flushed block at once, and can go on after `WouldBlock`.
    pub fn decoder(self, bytes: impl BufRead + 'static) -> io::Result<Box<dyn Read>> {
        match self {
            Self("gzip", _) => Ok(Box::new(Gzip(Some(GzDecoder::new(bytes))))),
            Self("zstd", _) => {
                let mut decoder = zstd::Decoder::with_buffer(bytes)?;
                decoder.window_log_max(WINDOW_LOG)?;
                Ok(Box::new(Zstd { decoder, is_waiting: false }))
            }
            Self(name, command) => Err(io::Error::other(format!(
                "it is in {name} format; unpack it into a pipe, as in `{command} FILE | ...`, and \
                 name - as the trace"
            ))),
        }
    }

    pub fn refuse_within(self, Self(outer, _): Self) -> io::Error {
        io::Error::other(format!("it has {} format within {outer}; unpack it first", self.0))
    }
}

/// libzstd gives up after a few calls without input, so a decoder that waits is not called.
struct Zstd<R> {
    decoder: zstd::Decoder<'static, R>,
    is_waiting: bool,
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.is_waiting {
            self.decoder.get_mut().fill_buf()?;
        }
        let length = self.decoder.read(out);
        self.is_waiting = length.is_err();
        length
    }
}

/// All the members of a gzip file. The library's own reader refuses the zeros that pad it to a block.
struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            if let length @ 1.. = member.read(out)? {
                return Ok(length);
            }
            let rest = member.get_mut().fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                0 if rest.is_empty() => break,
                0 => self.0 = self.0.take().map(|member| GzDecoder::new(member.into_inner())),
                zeros => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}

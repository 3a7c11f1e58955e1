//! Recognises compressed files by their first bytes, and unpacks them.

use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, Read};

/// The most that `zstd --long` uses. Only the part of a window that is filled takes memory.
const WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
    /// Its name, and a command that unpacks it.
    Unsupported(&'static str, &'static str),
}

impl Compression {
    pub fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Unsupported("xz", "xz -dc"),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, b'A' | b'r', ..] => {
                Self::Unsupported("bzip2", "bzip2 -dc")
            }
            [b'P', b'K', 3, 4, ..] => Self::Unsupported("zip", "unzip -p"),
            [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => {
                Self::Unsupported("lz4", "lz4 -dc")
            }
            _ => return None,
        })
    }

    /// The decoder gives out each flushed block at once, and can go on after `WouldBlock`.
    pub fn decoder(self, bytes: impl BufRead + 'static) -> io::Result<Box<dyn Read>> {
        match self {
            Self::Gzip => Ok(Box::new(Gzip(Some(GzDecoder::new(bytes))))),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(bytes)?;
                decoder.window_log_max(WINDOW_LOG)?;
                Ok(Box::new(decoder))
            }
            Self::Unsupported(name, command) => Err(io::Error::other(format!(
                "it is in {name} format; unpack it into a pipe, as in `{command} FILE | ...`, and \
                 name - as the trace"
            ))),
        }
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

//! The fast way to split CSV: many rows at a time, as long as none has a quote.
//!
//! Rows of different events have different numbers of fields. A loop over one row's fields would
//! end at a moment that the processor cannot predict, so fields and rows are found in one flat loop.

use super::split::Extent;

const BLOCK: usize = 64;
/// The most fields in a batch.
const CAPACITY: usize = u64::BITS as usize;

pub struct Batch<'t> {
    fields: [&'t str; CAPACITY],
    /// Where the text goes on after each field.
    ends: [usize; CAPACITY],
    /// A bit for each field that ends a row.
    rows: u64,
}

impl<'t> Batch<'t> {
    pub fn new() -> Self {
        Self { fields: [""; CAPACITY], ends: [0; CAPACITY], rows: 0 }
    }

    /// Splits the rows from `start`, up to one that has a quote or no sure end. Returns whether
    /// there are any.
    #[inline(never)]
    pub fn fill(&mut self, text: &'t str, mut start: usize, separator: u8) -> bool {
        let bytes = text.as_bytes();
        let (mut fields, mut rows, mut block, mut has_blanks) = (0, 0, start, false);
        'blocks: while block < bytes.len() {
            let mut marks = marks(&bytes[block..], separator);
            while marks != 0 {
                let at = block + marks.trailing_zeros() as usize;
                marks &= marks - 1;
                let byte = bytes[at];
                // One test for both, since which of the two it is cannot be predicted.
                if u32::from(byte ^ separator) * u32::from(byte ^ b'\n') != 0 {
                    if byte == b'"' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                        break 'blocks;
                    }
                    has_blanks = true;
                    continue;
                }
                (self.fields[fields], self.ends[fields]) = (&text[start..at], at + 1);
                rows |= u64::from(byte == b'\n') << fields;
                (fields, start) = (fields + 1, at + 1);
                if fields >= CAPACITY {
                    break 'blocks;
                }
            }
            block += BLOCK;
        }
        if has_blanks {
            self.fields[..fields].iter_mut().for_each(|field| *field = field.trim_ascii());
        }
        self.rows = rows;
        rows != 0
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = (&[&'t str], Extent)> {
        let (mut rows, mut first) = (self.rows, 0);
        std::iter::from_fn(move || {
            let last = rows.trailing_zeros() as usize;
            let extent = Extent { end: *self.ends.get(last)?, line_ends: 1, terminated: true };
            rows &= rows - 1;
            Some((&self.fields[std::mem::replace(&mut first, last + 1)..last + 1], extent))
        })
    }
}

/// A bit for each separator, quote, blank and line end in the first block of `bytes`.
#[inline(always)]
fn marks(bytes: &[u8], separator: u8) -> u64 {
    let is_mark = |byte: u8| u8::from((byte <= b'"') | (byte == separator));
    let Some(block) = bytes.first_chunk::<BLOCK>() else {
        return bytes.iter().rfold(0, |marks, &byte| marks << 1 | u64::from(is_mark(byte)));
    };
    // The comparisons become vector instructions, and one product gathers eight flags into a byte.
    let flags: [u8; BLOCK] = std::array::from_fn(|at| is_mark(block[at]));
    let gather = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080);
    flags.as_chunks().0.iter().fold(0, |marks, flags| marks >> 8 | gather(flags) & 0xff << 56)
}

//! Values as tables hold them.
//!
//! A row is a run of *cells*, each a string in the form of its column's [`Type`]. The cell of a number
//! or a step starts with its *rank*: bytes that sort as the numbers do. So a value is parsed once, when
//! it arrives, and a comparison stops at the first byte that differs, however long the numbers are.

use crate::number::{Number, Scientific};
use crate::value::Text;
use compact_str::ToCompactString;
use std::cmp::Ordering;
use std::ops::Deref;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The cell is the text.
    Text,
    /// A value that the spec orders. The cell keeps its spelling, since `5` and `5.0` are not equal.
    Number,
    /// The number of an event.
    Step,
}

/// The cell of a number or a step.
#[derive(Clone, Debug, Default)]
pub struct Cell(Text);

/// The first byte of the rank of a positive number says where its point is: before its digits, after
/// one to `MOST_PLACES` of them, or later. The rank of a negative number is the mirror image.
const ZERO: u8 = b'@';
const BELOW_ONE: u8 = b'A';
const MOST_PLACES: usize = 26;
const LARGE: u8 = b'~';
const MIRROR: u8 = 0x7f;
/// Ends a rank, as does its mirror image. Text that is no number has the empty rank.
const END: u8 = 0;
/// Exponents and steps are written six bits to a byte, from this one up.
const FIRST_SEXTET: u8 = b'0';
const EXPONENT_SEXTETS: u32 = 7;

impl Cell {
    #[inline]
    pub fn number(text: &str) -> Self {
        let is_plain = matches!(text.as_bytes(), [b'1'..=b'9', ..])
            && text.len() <= MOST_PLACES
            && text.bytes().all(|byte| byte.is_ascii_digit());
        if !is_plain {
            return Self::with_spelling(text);
        }
        // The commonest numbers by far are spelt as the digits of their rank.
        let mut cell = Text::const_new("");
        cell.push(char::from(BELOW_ONE + text.len() as u8));
        cell.push_str(text);
        Self(cell)
    }

    fn with_spelling(text: &str) -> Self {
        let mut cell = Number::parse(text).map_or("\0".into(), |it| rank(&it.scientific()));
        cell.push_str(text);
        Self(cell)
    }

    #[inline]
    pub fn step(step: u64) -> Self {
        let count = (u64::BITS - step.leading_zeros()).div_ceil(6);
        let mut cell = Text::const_new("");
        cell.push(char::from(BELOW_ONE + count as u8));
        sextets(step, count).for_each(|sextet| cell.push(sextet.into()));
        Self(cell)
    }
}

impl Deref for Cell {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

fn rank(Scientific { sign, exponent, digits }: &Scientific) -> Text {
    let (mut rank, mirror) = (Text::const_new(""), if *sign < 0 { MIRROR } else { 0 });
    let mut push = |byte: u8| rank.push(char::from(byte ^ mirror));
    let places = usize::try_from(*exponent).ok().filter(|it| (1..=MOST_PLACES).contains(it));
    match places {
        _ if *sign == 0 => push(ZERO),
        Some(places) => push(BELOW_ONE + places as u8),
        None => {
            push(if *exponent < 1 { BELOW_ONE } else { LARGE });
            let biased = exponent + (1 << (6 * EXPONENT_SEXTETS - 1));
            sextets(biased as u64, EXPONENT_SEXTETS).for_each(&mut push);
        }
    }
    digits.bytes().for_each(&mut push);
    (digits.len()..places.unwrap_or(0)).for_each(|_| push(b'0'));
    push(END);
    rank
}

#[inline]
fn sextets(value: u64, count: u32) -> impl Iterator<Item = u8> {
    (0..count).rev().map(move |at| FIRST_SEXTET + (value >> (6 * at) & 63) as u8)
}

#[inline]
fn is_end(byte: u8) -> bool {
    byte == END || byte == END ^ MIRROR
}

#[inline]
pub(crate) fn is_number(cell: &str) -> bool {
    cell.as_bytes().first() != Some(&END)
}

/// The text of the value in a cell of type [`Type::Number`].
#[inline]
pub fn spelling(cell: &str) -> &str {
    &cell[cell.bytes().position(is_end).unwrap_or(0) + 1..]
}

/// Whether two cells of one type are numbers or steps, and `left < right`.
#[inline]
pub fn less(left: &str, right: &str) -> bool {
    is_number(left) && compare(left, right).is_lt()
}

/// Whether two cells of one type are numbers or steps, and `left <= right`.
#[inline]
pub fn at_most(left: &str, right: &str) -> bool {
    is_number(left) && compare(left, right).is_le()
}

/// By rank alone. The empty rank is the least.
#[inline]
fn compare(left: &str, right: &str) -> Ordering {
    let (mut left, mut right) = (left.bytes(), right.bytes());
    loop {
        let (a, b) = (left.next().unwrap_or(END), right.next().unwrap_or(END));
        if a != b || is_end(a) {
            return a.cmp(&b);
        }
    }
}

impl Type {
    /// The cell for a value's text. For a step, that has to be a whole number.
    pub fn cell(self, text: &str) -> Option<Text> {
        Some(match self {
            Self::Text => text.into(),
            Self::Number => Cell::number(text).0,
            Self::Step => Cell::step(text.parse().ok()?).0,
        })
    }

    /// The inverse of [`Type::cell`].
    pub fn text(self, cell: &str) -> Text {
        let append = |step: u64, sextet: u8| step << 6 | u64::from(sextet - FIRST_SEXTET);
        match self {
            Self::Text => cell.into(),
            Self::Number => spelling(cell).into(),
            Self::Step => cell.bytes().skip(1).fold(0, append).to_compact_string(),
        }
    }
}

//! Values as tables hold them.
//!
//! A row is a run of *cells*, each a string in the form of its column's [`Type`]. The cell of a number
//! or a step starts with its *rank*: bytes that sort as the numbers do. So a value is parsed once, when
//! it arrives, and a comparison stops at the first byte that differs, however long the numbers are.
//!
//! The commonest numbers by far are *plain*: a few digits and nothing else. Such a text is its own cell,
//! since its rank is just its length and its digits.

use crate::number::Decimal;
use crate::value::Text;
use compact_str::ToCompactString;
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::ops::Deref;
use std::str::Bytes;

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
#[derive(Clone, Debug)]
pub enum Cell<'a> {
    Plain(&'a str),
    Ranked(Text),
}

/// The first byte of the rank of a positive number says where its point is: before its digits, after
/// one to `MOST_PLACES` of them, or later. The rank of a negative number is the mirror image. No rank
/// starts with a digit.
const ZERO: u8 = b'O';
const BELOW_ONE: u8 = b'P';
const MOST_PLACES: usize = 26;
const LARGE: u8 = b'~';
const MIRROR: u8 = 0x7f;
/// Ends a rank, as does its mirror image. Text that is no number has the empty rank.
const END: u8 = 0;
/// Exponents and steps are written six bits to a byte, from this one up.
const FIRST_SEXTET: u8 = b'0';
const EXPONENT_SEXTETS: u32 = 7;

impl<'a> Cell<'a> {
    #[inline]
    pub fn number(text: &'a str) -> Self {
        let is_plain = matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..])
            && text.len() <= MOST_PLACES
            && text.bytes().all(|byte| byte.is_ascii_digit());
        if is_plain { Self::Plain(text) } else { Self::Ranked(with_rank(text)) }
    }

    #[inline]
    pub fn step(step: u64) -> Self {
        let count = (u64::BITS - step.leading_zeros()).div_ceil(6);
        let mut cell = Text::const_new("");
        cell.push(char::from(BELOW_ONE + count as u8));
        sextets(step, count).for_each(|sextet| cell.push(sextet.into()));
        Self::Ranked(cell)
    }
}

impl Deref for Cell<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::Ranked(cell) => cell,
        }
    }
}

fn with_rank(text: &str) -> Text {
    let mut cell = SmallVec::<[u8; 64]>::new();
    match Decimal::parse(text) {
        Some(number) => write_rank(&number, &mut cell),
        None => cell.push(END),
    }
    cell.extend_from_slice(text.as_bytes());
    Text::from_utf8(cell).expect("a rank is ASCII")
}

fn write_rank(number: &Decimal, rank: &mut SmallVec<[u8; 64]>) {
    let (sign, exponent, digits) = number.significant();
    let mirror = if sign < 0 { MIRROR } else { 0 };
    let mut push = |byte: u8| rank.push(byte ^ mirror);
    let places = usize::try_from(exponent).ok().filter(|it| (1..=MOST_PLACES).contains(it));
    match places {
        _ if sign == 0 => push(ZERO),
        Some(places) => push(BELOW_ONE + places as u8),
        None => {
            push(if exponent < 1 { BELOW_ONE } else { LARGE });
            let biased = exponent + (1 << (6 * EXPONENT_SEXTETS - 1));
            sextets(biased as u64, EXPONENT_SEXTETS).for_each(&mut push);
        }
    }
    digits.iter().flat_map(|part| part.bytes()).for_each(&mut push);
    (digits[0].len() + digits[1].len()..places.unwrap_or(0)).for_each(|_| push(b'0'));
    push(END);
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
    &cell[cell.bytes().position(is_end).map_or(0, |end| end + 1)..]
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
pub(crate) fn compare(left: &str, right: &str) -> Ordering {
    let ((mut a, mut left), (mut b, mut right)) = (split(left), split(right));
    while a == b && !is_end(a) {
        (a, b) = (left.next().unwrap_or(END), right.next().unwrap_or(END));
    }
    a.cmp(&b)
}

/// Text that sorts as [`compare`] does.
pub(crate) fn rank(cell: &str) -> Text {
    let (first, mut rest) = split(cell);
    let (start, mut rank) = (cell.len() - rest.len(), Text::const_new(""));
    // The end of a negative number's rank is the greatest byte, so it has to stay.
    let end =
        rest.position(is_end).map_or(cell.len(), |end| start + end + usize::from(first < ZERO));
    rank.push(first.into());
    rank.push_str(&cell[start..end]);
    rank
}

/// The first byte of a cell's rank, and the bytes from its second on.
#[inline]
fn split(cell: &str) -> (u8, Bytes<'_>) {
    let mut rest = cell.bytes();
    match rest.next().unwrap_or(END) {
        b'0' => (ZERO, rest),
        b'1'..=b'9' => (BELOW_ONE + cell.len() as u8, cell.bytes()),
        first => (first, rest),
    }
}

impl Type {
    /// The cell for a value's text. For a step, that has to be a whole number.
    pub fn cell(self, text: &str) -> Option<Text> {
        Some(match self {
            Self::Text => text.into(),
            Self::Number => (*Cell::number(text)).into(),
            Self::Step => (*Cell::step(text.parse().ok()?)).into(),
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

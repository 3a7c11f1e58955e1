//! Tuples of cells, packed into one string so that short ones need no allocation.

use crate::cell::Type;
use crate::value::Text;
use smallvec::SmallVec;
use std::borrow::Borrow;
use std::ops::Deref;

/// Stored values. Each but the last follows its length, so a single value is just its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row(Text);

/// The values of a row, side by side.
pub(crate) type Values<'a> = SmallVec<[&'a str; 4]>;

/// A length is written six bits to a byte, which keeps it ASCII.
const LENGTH_BITS: u32 = 6;
const MORE: u8 = 1 << LENGTH_BITS;

impl Row {
    pub(crate) const EMPTY: Self = Self(Text::const_new(""));

    /// The values of a row that has `N` of them.
    #[inline]
    pub fn values<const N: usize>(&self) -> [&str; N] {
        let mut values = self.unpack(N);
        std::array::from_fn(|_| values.next().unwrap_or_default())
    }

    /// The values of a row that has `count` of them.
    #[inline]
    pub fn unpack(&self, count: usize) -> impl Iterator<Item = &str> {
        let mut rest = self.0.as_str();
        (0..count).rev().map(move |following| {
            if following == 0 {
                return rest;
            }
            let (mut length, mut used) = (0, 0);
            for byte in rest.bytes() {
                length |= usize::from(byte & !MORE) << (used * LENGTH_BITS);
                used += 1;
                if byte & MORE == 0 {
                    break;
                }
            }
            let value;
            (value, rest) = rest[used as usize..].split_at(length);
            value
        })
    }
}

impl Borrow<str> for Row {
    #[inline]
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Row {
    #[inline]
    fn from(packed: &str) -> Self {
        Self(packed.into())
    }
}

/// A row to look up, which copies nothing when it is a single value.
pub(crate) enum Key<'a> {
    Single(&'a str),
    Packed(Text),
}

impl<'a> Key<'a> {
    #[inline]
    pub(crate) fn new(values: &[&'a str]) -> Self {
        match values {
            [value] => Self::Single(value),
            _ => Self::pack(values.iter().copied()),
        }
    }

    #[inline]
    pub(crate) fn pack(mut values: impl Iterator<Item = &'a str>) -> Self {
        let mut last = values.next().unwrap_or_default();
        let Some(second) = values.next() else { return Self::Single(last) };
        let mut packed = Text::const_new("");
        for value in std::iter::once(second).chain(values) {
            let mut length = last.len();
            while length >= usize::from(MORE) {
                packed.push(char::from(length as u8 & (MORE - 1) | MORE));
                length >>= LENGTH_BITS;
            }
            packed.push(char::from(length as u8 & (MORE - 1)));
            packed.push_str(last);
            last = value;
        }
        packed.push_str(last);
        Self::Packed(packed)
    }

    #[inline]
    pub(crate) fn into_row(self) -> Row {
        match self {
            Self::Single(value) => value.into(),
            Self::Packed(packed) => Row(packed),
        }
    }
}

impl Deref for Key<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Single(value) => value,
            Self::Packed(packed) => packed,
        }
    }
}

/// The columns that a relation can have.
pub const MOST_COLUMNS: usize = u64::BITS as usize;

/// The columns of a relation that form a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyColumns(u64);

impl KeyColumns {
    pub const NONE: Self = Self(0);

    pub const fn new(mut columns: &[usize]) -> Self {
        let mut mask = 0;
        while let [column, rest @ ..] = columns {
            (mask, columns) = (mask | 1 << *column, rest);
        }
        Self(mask)
    }

    #[inline]
    pub fn has(self, column: usize) -> bool {
        self.0 >> column & 1 == 1
    }

    #[inline]
    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..MOST_COLUMNS).filter(move |&column| self.has(column))
    }

    /// Packs a value for each of these columns.
    #[inline]
    pub(crate) fn key<'a>(self, values: &[&'a str]) -> Key<'a> {
        assert_eq!(values.len(), self.count(), "a key has a value for each of its columns");
        Key::new(values)
    }

    #[inline]
    pub(crate) fn inside<T: Copy>(self, row: &[T]) -> impl Iterator<Item = T> {
        row.iter().enumerate().filter(move |(at, _)| self.has(*at)).map(|(_, value)| *value)
    }

    #[inline]
    pub(crate) fn outside<T: Copy>(self, row: &[T]) -> impl Iterator<Item = T> {
        Self(!self.0).inside(row)
    }

    /// Separates a row into its key and the rest.
    #[inline]
    pub(crate) fn split<'a>(self, row: &[&'a str]) -> (Key<'a>, Key<'a>) {
        (Key::pack(self.inside(row)), Key::pack(self.outside(row)))
    }

    /// The inverse of [`KeyColumns::split`].
    pub(crate) fn join<'a>(self, arity: usize, key: &'a Row, rest: &'a Row) -> Values<'a> {
        let (mut key, mut rest) = (key.unpack(self.count()), rest.unpack(arity - self.count()));
        (0..arity).filter_map(|at| if self.has(at) { key.next() } else { rest.next() }).collect()
    }
}

/// The type of each column of a table.
#[derive(Clone, Debug)]
pub(crate) struct Types(pub Box<[Type]>);

impl Types {
    #[inline]
    pub(crate) fn arity(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn texts<'a>(&self, cells: impl IntoIterator<Item = &'a str>) -> Vec<Text> {
        self.0.iter().zip(cells).map(|(column, cell)| column.text(cell)).collect()
    }

    /// The row for saved values, unless they do not suit the columns.
    pub(crate) fn load(&self, texts: &[Text]) -> Option<Row> {
        let cells = self.0.iter().zip(texts).map(|(column, text)| column.cell(text));
        let cells: SmallVec<[Text; 4]> = cells.collect::<Option<_>>()?;
        (texts.len() == self.arity()).then(|| Key::pack(cells.iter().map(Text::as_str)).into_row())
    }
}

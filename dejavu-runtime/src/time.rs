//! Exact points in time.

use crate::number::{Number, natural};
use std::fmt;
use std::str::FromStr;

/// A time in the unit of the spec's bounds: a 64-bit integer part and up to 18 decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i128);

const DECIMALS: u8 = 18;
const UNIT: i128 = 10i128.pow(DECIMALS as u32);
const NANOSECOND: i128 = UNIT / 1_000_000_000;
/// Times lie strictly between this and its negative, so their differences cannot overflow.
const LIMIT: u128 = (UNIT as u128) << 64;

impl Time {
    pub const ZERO: Self = Self(0);
    pub const EARLIEST: Self = Self(1 - LIMIT as i128);

    /// A time for bounds that are in seconds.
    pub fn from_nanoseconds(nanoseconds: i128) -> Result<Self, TimeError> {
        Self::from_ticks(nanoseconds.saturating_mul(NANOSECOND))
    }

    /// The inverse of [`Time::ticks`].
    #[inline]
    pub fn from_ticks(ticks: i128) -> Result<Self, TimeError> {
        if ticks.unsigned_abs() < LIMIT { Ok(Self(ticks)) } else { Err(TimeError::OutOfRange) }
    }

    /// This time in units of 10⁻¹⁸.
    #[inline]
    pub fn ticks(self) -> i128 {
        self.0
    }

    /// Whether at most `bound` has passed from `earlier` to this time.
    #[inline]
    pub fn is_within(self, bound: u64, earlier: Self) -> bool {
        self.0 - earlier.0 <= i128::from(bound) * UNIT
    }
}

macro_rules! from_integer {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Time {
            #[inline]
            fn from(units: $kind) -> Self {
                Self(i128::from(units) * UNIT)
            }
        }
    )*};
}

from_integer!(i32, i64, u32, u64);

impl FromStr for Time {
    type Err = TimeError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, TimeError> {
        if let Some(units) = natural(text) {
            return Ok(units.into());
        }
        let number = Number::parse(text).ok_or(TimeError::NotANumber)?;
        Self::from_ticks(number.scaled(DECIMALS).ok_or(TimeError::OutOfRange)?)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let (whole, fraction) = (self.0.abs() / UNIT, self.0.abs() % UNIT);
        let text = format!("{sign}{whole}.{fraction:018}");
        f.write_str(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// Why something is not a [`Time`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeError {
    NotANumber,
    OutOfRange,
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotANumber => "a time must be a number",
            Self::OutOfRange => {
                "a time has at most 64 bits before the point and 18 digits after it"
            }
        })
    }
}

impl std::error::Error for TimeError {}

//! Exact decimal numbers of any size.

use crate::value::Text;
use compact_str::ToCompactString;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Add;

/// The number that a value spells. `5`, `05` and `0.5e1` are the same number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number(Form);

/// Each number has one form, so that equality is structural.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    /// `units / 10^scale`, with the smallest scale that will do.
    Short {
        units: i64,
        scale: u8,
    },
    Long(Box<Scientific>),
}

/// `sign * 0.digits * 10^exponent`, with no zero at either end of `digits`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Scientific {
    sign: i8,
    exponent: i64,
    digits: Text,
}

/// The parts of a number's text: `sign * whole.fraction * 10^exponent`.
pub(crate) struct Decimal<'a> {
    sign: i8,
    whole: &'a str,
    fraction: &'a str,
    exponent: i64,
}

const SHORT_DIGITS: usize = 18;
const EXPONENT_DIGITS: usize = 4;

impl Number {
    /// Reads an optional sign, digits, an optional fraction, and an optional exponent of at most
    /// four digits.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_plain(text).or_else(|| Decimal::parse(text).map(|it| it.number()))
    }

    /// The common case, without allocation: few digits and no exponent.
    #[inline]
    fn parse_plain(text: &str) -> Option<Self> {
        let (sign, digits) = split_sign(text);
        if digits.is_empty() || digits.len() > SHORT_DIGITS {
            return None;
        }
        let (mut units, mut scale) = (0, 0);
        for (at, byte) in digits.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => units = units * 10 + i64::from(byte - b'0'),
                b'.' if scale == 0 && at > 0 && at + 1 < digits.len() => {
                    scale = (digits.len() - at - 1) as u8;
                }
                _ => return None,
            }
        }
        while scale > 0 && units % 10 == 0 {
            (units, scale) = (units / 10, scale - 1);
        }
        Some(Self(Form::Short { units: units * i64::from(sign), scale }))
    }

    /// This number times `10^decimals`, if that is an integer that fits.
    #[inline]
    pub(crate) fn scaled(&self, decimals: u8) -> Option<i128> {
        let (units, shift) = match &self.0 {
            Form::Short { units, scale } => (i128::from(*units), -i64::from(*scale)),
            Form::Long(long) => (long.units()?, long.shift()),
        };
        let shift = usize::try_from(shift + i64::from(decimals)).ok()?;
        units.checked_mul(*POWERS_OF_TEN.get(shift)?)
    }

    fn scientific(&self) -> Cow<'_, Scientific> {
        match &self.0 {
            Form::Short { units, scale } => {
                let digits = units.unsigned_abs().to_compact_string();
                Cow::Owned(Scientific::new(units.signum() as i8, &digits, -i64::from(*scale)))
            }
            Form::Long(long) => Cow::Borrowed(long),
        }
    }

    /// `units / 10^decimals`
    pub fn new(units: i64, decimals: u32) -> Self {
        let digits = units.unsigned_abs().to_compact_string();
        Scientific::new(units.signum() as i8, &digits, -i64::from(decimals)).into_number()
    }

    /// The greatest number up to this one that has at most this many decimals.
    pub fn floor(&self, decimals: u32) -> Self {
        let Scientific { sign, exponent, digits } = &*self.scientific();
        let kept = (exponent + i64::from(decimals)).clamp(0, digits.len() as i64);
        let cut = Scientific::new(*sign, &digits[..kept as usize], exponent - kept).into_number();
        if cut > *self { &cut + &Self::new(-1, decimals) } else { cut }
    }
}

impl Add for &Number {
    type Output = Number;

    fn add(self, other: Self) -> Number {
        let (a, b) = (self.scientific(), other.scientific());
        let (large, small) = if a.compare_size(&b).is_lt() { (b, a) } else { (a, b) };
        let (shift, mut carry) = (large.shift().min(small.shift()), 0);
        let digits = (shift..=large.exponent).map(|place| {
            let sum = large.digit(place) + large.sign * small.sign * small.digit(place) + carry;
            carry = sum.div_euclid(10);
            char::from(b'0' + sum.rem_euclid(10) as u8)
        });
        let digits: Text = Vec::from_iter(digits).into_iter().rev().collect();
        Scientific::new(large.sign, &digits, shift).into_number()
    }
}

/// Writes the shortest spelling that has no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.scientific();
        f.write_str(if number.sign < 0 { "-" } else { "" })?;
        (number.shift().min(0)..number.exponent.max(1)).rev().try_for_each(|place| {
            write!(f, "{}{}", if place == -1 { "." } else { "" }, number.digit(place))
        })
    }
}

/// The commonest numbers by far: a few digits and nothing else.
#[inline]
pub(crate) fn natural(text: &str) -> Option<u64> {
    (1..=SHORT_DIGITS).contains(&text.len()).then_some(())?;
    text.bytes().try_fold(0, |value, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then(|| value * 10 + u64::from(digit))
    })
}

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (
                Form::Short { units: a, scale: a_scale },
                Form::Short { units: b, scale: b_scale },
            ) => {
                let widen = |units: i64, by: u8| i128::from(units) * POWERS_OF_TEN[usize::from(by)];
                widen(*a, *b_scale).cmp(&widen(*b, *a_scale))
            }
            _ => self.scientific().compare(&other.scientific()),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a> Decimal<'a> {
    #[inline]
    pub fn parse(text: &'a str) -> Option<Self> {
        let (sign, unsigned) = split_sign(text);
        let (whole, rest) = split_digits(unsigned)?;
        let (fraction, rest) = rest.strip_prefix('.').map_or(Some(("", rest)), split_digits)?;
        let exponent = match rest.strip_prefix(['e', 'E']) {
            Some(signed) if split_sign(signed).1.len() <= EXPONENT_DIGITS => signed.parse().ok()?,
            _ => rest.is_empty().then_some(0)?,
        };
        Some(Self { sign, whole, fraction, exponent })
    }

    /// The fields of its [`Scientific`] form, with the digits in two pieces.
    #[inline]
    pub fn significant(&self) -> (i8, i64, [&'a str; 2]) {
        let (whole, fraction) =
            (self.whole.trim_start_matches('0'), self.fraction.trim_end_matches('0'));
        let (places, digits) = match (whole, fraction) {
            ("", "") => return (0, 0, [""; 2]),
            ("", _) => {
                let digits = fraction.trim_start_matches('0');
                (digits.len() as i64 - fraction.len() as i64, ["", digits])
            }
            (_, "") => (whole.len() as i64, [whole.trim_end_matches('0'), ""]),
            _ => (whole.len() as i64, [whole, fraction]),
        };
        (self.sign, self.exponent + places, digits)
    }

    fn number(&self) -> Number {
        let (sign, exponent, digits) = self.significant();
        Scientific { sign, exponent, digits: digits.into_iter().collect() }.into_number()
    }
}

impl Scientific {
    /// `sign * digits * 10^shift`
    fn new(sign: i8, digits: &str, shift: i64) -> Self {
        match digits.trim_start_matches('0') {
            "" => Self { sign: 0, exponent: 0, digits: Text::default() },
            digits => Self {
                sign,
                exponent: digits.len() as i64 + shift,
                digits: digits.trim_end_matches('0').into(),
            },
        }
    }

    /// The signed digits as an integer; the number is this times `10^shift`.
    fn units(&self) -> Option<i128> {
        if self.sign == 0 {
            return Some(0);
        }
        Some(self.digits.parse::<i128>().ok()? * i128::from(self.sign))
    }

    fn shift(&self) -> i64 {
        self.exponent - self.digits.len() as i64
    }

    fn into_number(self) -> Number {
        let short = || {
            let scale = u8::try_from(-self.shift().min(0)).ok()?;
            let factor = POWERS_OF_TEN.get(self.shift().max(0) as usize)?;
            let units = i64::try_from(self.units()?.checked_mul(*factor)?).ok()?;
            (usize::from(scale) <= SHORT_DIGITS).then_some(Form::Short { units, scale })
        };
        Number(short().unwrap_or_else(|| Form::Long(Box::new(self))))
    }

    /// The digit that counts `10^place`.
    fn digit(&self, place: i64) -> i8 {
        let at = usize::try_from(self.exponent - 1 - place).ok();
        at.and_then(|at| self.digits.as_bytes().get(at)).map_or(0, |digit| (digit - b'0') as i8)
    }

    fn compare_size(&self, other: &Self) -> Ordering {
        let size = (self.sign != 0, self.exponent, &self.digits);
        size.cmp(&(other.sign != 0, other.exponent, &other.digits))
    }

    fn compare(&self, other: &Self) -> Ordering {
        let size = self.compare_size(other);
        self.sign.cmp(&other.sign).then(if self.sign < 0 { size.reverse() } else { size })
    }
}

#[inline]
fn split_sign(text: &str) -> (i8, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// One or more digits, and the rest.
#[inline]
fn split_digits(text: &str) -> Option<(&str, &str)> {
    let count = text.bytes().take_while(u8::is_ascii_digit).count();
    (count > 0).then(|| text.split_at(count))
}

//! Exact decimal numbers of any size, for `<`, `<=`, `>=` and `>`.

use std::cmp::Ordering;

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
    digits: String,
}

const SHORT_DIGITS: usize = 18;
const EXPONENT_DIGITS: usize = 4;

impl Number {
    /// Reads an optional sign, digits, an optional fraction, and an optional exponent of at most
    /// four digits.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_plain(text).or_else(|| Scientific::parse(text).map(Scientific::into_number))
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

    fn scientific(&self) -> Scientific {
        match &self.0 {
            Form::Short { units, scale } => {
                let digits = units.unsigned_abs().to_string();
                Scientific::new(units.signum() as i8, &digits, -i64::from(*scale))
            }
            Form::Long(long) => (**long).clone(),
        }
    }
}

/// Whether both values are numbers, and `left < right`.
#[inline]
pub fn less(left: &str, right: &str) -> bool {
    compare(left, right).is_some_and(Ordering::is_lt)
}

/// Whether both values are numbers, and `left <= right`.
#[inline]
pub fn at_most(left: &str, right: &str) -> bool {
    compare(left, right).is_some_and(Ordering::is_le)
}

#[inline]
pub(crate) fn compare(left: &str, right: &str) -> Option<Ordering> {
    match (natural(left), natural(right)) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => compare_parsed(left, right),
    }
}

fn compare_parsed(left: &str, right: &str) -> Option<Ordering> {
    Some(Number::parse(left)?.cmp(&Number::parse(right)?))
}

#[inline]
pub(crate) fn is_number(text: &str) -> bool {
    natural(text).is_some() || Number::parse(text).is_some()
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
            (Form::Long(a), Form::Long(b)) => a.compare(b),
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

impl Scientific {
    /// `sign * digits * 10^shift`
    fn new(sign: i8, digits: &str, shift: i64) -> Self {
        match digits.trim_start_matches('0') {
            "" => Self { sign: 0, exponent: 0, digits: String::new() },
            digits => Self {
                sign,
                exponent: digits.len() as i64 + shift,
                digits: digits.trim_end_matches('0').into(),
            },
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (sign, unsigned) = split_sign(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let exponent_digits = split_sign(exponent).1;
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let well_formed = [whole, fraction, exponent_digits].into_iter().all(is_digits);
        if !well_formed || exponent_digits.len() > EXPONENT_DIGITS {
            return None;
        }
        let shift = exponent.parse::<i64>().ok()? - fraction.len() as i64;
        Some(Self::new(sign, &[whole, fraction].concat(), shift))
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

    fn compare(&self, other: &Self) -> Ordering {
        let magnitude = (self.exponent, &self.digits).cmp(&(other.exponent, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { magnitude.reverse() } else { magnitude })
    }
}

#[inline]
fn split_sign(text: &str) -> (i8, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

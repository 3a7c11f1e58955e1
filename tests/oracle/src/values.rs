//! Values, and finitely many stand-ins for the infinitely many that a trace does not show.

use foldhash::HashMap;
use num_bigint::BigInt;
use num_rational::BigRational;
use std::collections::BTreeSet;

/// Values are numbered in order of first appearance.
pub type Value = usize;

#[derive(Default)]
pub struct Values {
    numbers: Vec<Option<BigRational>>,
    by_text: HashMap<String, Value>,
    /// Values without a text, by the number that they spell, if any.
    invented: HashMap<Option<BigRational>, Vec<Value>>,
}

impl Values {
    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    pub fn number(&self, value: Value) -> Option<&BigRational> {
        self.numbers[value].as_ref()
    }

    pub fn intern(&mut self, text: &str) -> Value {
        *self.by_text.entry(canonical(text)).or_insert_with(|| {
            self.numbers.push(parse_number(text));
            self.numbers.len() - 1
        })
    }

    /// A value that no text stands for and that is not `taken`. Each number has infinitely many
    /// spellings, so there always is one.
    pub fn invent(&mut self, number: Option<BigRational>, taken: &[Value]) -> Value {
        let spellings = self.invented.entry(number.clone()).or_default();
        spellings.iter().copied().find(|value| !taken.contains(value)).unwrap_or_else(|| {
            spellings.push(self.numbers.len());
            self.numbers.push(number);
            self.numbers.len() - 1
        })
    }

    /// A new number for each way in which a number can compare to the `taken` ones.
    pub fn invent_numbers(&mut self, taken: &[Value]) -> Vec<Value> {
        let known: BTreeSet<_> = taken.iter().filter_map(|&v| self.number(v)).cloned().collect();
        let integer = |n: i32| BigRational::from_integer(n.into());
        let below = known.first().map_or(integer(0), |least| least - integer(1));
        let above = known.last().map(|greatest| greatest + integer(1));
        let between = known.iter().zip(known.iter().skip(1)).map(|(a, b)| (a + b) / integer(2));
        let numbers = known.iter().cloned().chain(between).chain([below]).chain(above);
        numbers.map(|number| self.invent(Some(number), taken)).collect()
    }
}

/// `true` and `false` are the only values with more than one text.
pub fn canonical(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    if lower == "true" || lower == "false" { lower } else { text.to_owned() }
}

/// An optional sign, digits, an optional fraction and an optional exponent of at most four digits.
pub fn parse_number(text: &str) -> Option<BigRational> {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    let unsigned = |text: &str| text.strip_prefix(['+', '-']).unwrap_or(text).to_owned();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let magnitude = unsigned(exponent);
    if !(digits(&unsigned(whole)) && digits(fraction) && digits(&magnitude)) || magnitude.len() > 4
    {
        return None;
    }
    let units: BigInt = format!("{whole}{fraction}").parse().ok()?;
    let shift = exponent.parse::<i32>().ok()? - i32::try_from(fraction.len()).ok()?;
    Some(BigRational::from_integer(10.into()).pow(shift) * units)
}

#[cfg(test)]
mod tests {
    use super::parse_number;

    #[test]
    fn numbers_are_exact() {
        let rising = ["-1e3", "-0.5", "0", "1e-9999", "9007199254740992", "9007199254740993"];
        let numbers = rising.map(|text| parse_number(text).unwrap());
        assert!(numbers.is_sorted_by(|a, b| a < b));
        for text in ["05", "+5", "5.00", "0.5E1", "50e-1"] {
            assert_eq!(parse_number(text), parse_number("5"));
        }
        for text in ["", "-", ".5", "5.", "1e", "1e10000", "1_0", " 5", "--5", "inf"] {
            assert_eq!(parse_number(text), None, "{text}");
        }
    }
}

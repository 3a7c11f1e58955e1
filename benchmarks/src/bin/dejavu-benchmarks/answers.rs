//! The violations that a program printed, as a digest, since there can be millions.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, BufRead};

#[derive(Clone, Copy, Default)]
pub struct Answers {
    pub count: usize,
    /// Of the events with a violation.
    events: u64,
    /// Of the pairs of event and property, if the program names properties.
    pairs: Option<u64>,
}

/// How a program prints a violation.
#[derive(Clone, Copy)]
pub enum Dialect {
    ByHand,
    /// Also that of this project.
    DejaVu,
    /// `dejavu explain`
    Explain,
    MonPoly,
}

impl Dialect {
    fn violation(self, line: &str) -> Option<(usize, Option<&str>)> {
        match self {
            Self::ByHand => {
                let (number, property) = line.split_once(' ')?;
                Some((number.parse().ok()?, Some(property)))
            }
            Self::DejaVu => {
                let rest = line.strip_prefix("*** Property ")?;
                let (property, rest) = rest.split_once(" violated on event number ")?;
                Some((rest.split_once(':')?.0.parse().ok()?, Some(property)))
            }
            Self::Explain => {
                let (property, rest) =
                    line.strip_prefix("Property ")?.split_once(" is violated at event ")?;
                Some((rest.split_once(',')?.0.parse().ok()?, Some(property)))
            }
            Self::MonPoly => {
                let (index, _) = line.split_once("(time point ")?.1.split_once(')')?;
                Some((index.parse::<usize>().ok()? + 1, None))
            }
        }
    }
}

impl Answers {
    pub fn read(output: impl BufRead, dialect: Dialect) -> io::Result<Self> {
        let (mut answers, mut last) = (Self::default(), 0);
        for line in output.lines() {
            if let Some((number, property)) = dialect.violation(&line?) {
                answers.add(number, property, &mut last);
            }
        }
        Ok(answers)
    }

    /// From an event number for each violation.
    pub fn at(numbers: impl IntoIterator<Item = usize>) -> Self {
        let (mut answers, mut last) = (Self::default(), 0);
        numbers.into_iter().for_each(|number| answers.add(number, None, &mut last));
        answers
    }

    fn add(&mut self, number: usize, property: Option<&str>, last: &mut usize) {
        self.count += 1;
        if std::mem::replace(last, number) != number {
            self.events ^= hash(number);
        }
        self.pairs =
            property.map(|name| self.pairs.unwrap_or(0).wrapping_add(hash((number, name))));
    }

    pub fn agree(&self, other: &Self) -> bool {
        self.events == other.events && self.pairs.zip(other.pairs).is_none_or(|(a, b)| a == b)
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

#[cfg(test)]
mod tests {
    use super::{Answers, Dialect};

    #[test]
    fn only_the_same_violations_agree() {
        let read = |text: &str, dialect| Answers::read(text.as_bytes(), dialect).unwrap();
        let ours = read("*** Property p violated on event number 7:\n  q(1)\n", Dialect::DejaVu);
        assert!(ours.agree(&read("7 p\n", Dialect::ByHand)));
        assert!(ours.agree(&read("@0 (time point 6): true\n", Dialect::MonPoly)));
        for other in ["", "8 p\n", "7 q\n", "7 p\n7 q\n"] {
            assert!(!ours.agree(&read(other, Dialect::ByHand)), "{other}");
        }
    }
}

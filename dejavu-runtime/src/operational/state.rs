//! Variables with a value per key, and all variables as bytes.
//!
//! Format 1 is the byte 1, the program's fingerprint and then, for each variable, its name, the
//! number of its entries and each entry's key and value. Numbers take 8 bytes, little-endian. Text
//! is its length and its UTF-8. Values are text, and a variable without keys has one empty key.

use super::events::Scalar;
use crate::Text;
use crate::phase::PhaseError;
use compact_str::ToCompactString;
use hashbrown::HashMap;
use hashbrown::hash_map::EntryRef;

const VERSION: u8 = 1;
const DAMAGED: &str = "its state is damaged";

/// A variable such as `count[product]`. A key that has the initial value takes no memory.
#[derive(Clone, Debug, Default)]
pub struct PerKey<T> {
    initial: T,
    entries: HashMap<Text, T>,
}

impl<T: Scalar> PerKey<T> {
    pub fn new(initial: T) -> Self {
        Self { initial, entries: HashMap::new() }
    }

    #[inline]
    pub fn get(&self, key: &str) -> &T {
        self.entries.get(key).unwrap_or(&self.initial)
    }

    #[inline]
    pub fn set(&mut self, key: &str, value: T) {
        match (self.entries.entry_ref(key), value == self.initial) {
            (EntryRef::Occupied(entry), true) => _ = entry.remove(),
            (EntryRef::Occupied(mut entry), false) => *entry.get_mut() = value,
            (EntryRef::Vacant(entry), false) => _ = entry.insert_with_key(key.into(), value),
            (EntryRef::Vacant(_), true) => {}
        }
    }

    /// What [`PerKey::get`] will return once `writes` are set, in order.
    #[inline]
    pub fn get_after(&self, writes: &[(&str, T)], key: &str) -> T {
        let written = writes.iter().rfind(|(written, _)| *written == key);
        written.map_or_else(|| self.get(key), |(_, value)| value).clone()
    }
}

/// One key for several. Each part follows its length, so that no two lists give the same.
pub fn key(parts: &[&str]) -> Text {
    parts
        .iter()
        .fold(Text::default(), |key, part| key + &part.len().to_compact_string() + ":" + part)
}

/// What a checkpoint can hold.
pub trait Variable {
    fn entries(&self) -> Vec<(&str, Text)>;

    fn restore(&mut self, key: &str, value: &str) -> Option<()>;
}

impl<T: Scalar> Variable for T {
    fn entries(&self) -> Vec<(&str, Text)> {
        vec![("", self.to_text())]
    }

    fn restore(&mut self, _: &str, value: &str) -> Option<()> {
        T::parse(value).map(|value| *self = value)
    }
}

impl<T: Scalar> Variable for PerKey<T> {
    fn entries(&self) -> Vec<(&str, Text)> {
        self.entries.iter().map(|(key, value)| (key.as_str(), value.to_text())).collect()
    }

    fn restore(&mut self, key: &str, value: &str) -> Option<()> {
        T::parse(value).map(|value| self.set(key, value))
    }
}

pub fn save(fingerprint: u64, variables: &[(&str, &dyn Variable)]) -> Vec<u8> {
    fn push_text(bytes: &mut Vec<u8>, text: &str) {
        bytes.extend((text.len() as u64).to_le_bytes());
        bytes.extend(text.as_bytes());
    }
    let mut bytes = [&[VERSION][..], &fingerprint.to_le_bytes()].concat();
    for (name, variable) in variables {
        let mut entries = variable.entries();
        entries.sort_unstable();
        push_text(&mut bytes, name);
        bytes.extend((entries.len() as u64).to_le_bytes());
        for (key, value) in entries {
            push_text(&mut bytes, key);
            push_text(&mut bytes, &value);
        }
    }
    bytes
}

/// What [`save`] wrote.
#[derive(Debug)]
pub struct Saved<'a>(HashMap<&'a str, Vec<(&'a str, &'a str)>>);

impl<'a> Saved<'a> {
    pub fn open(fingerprint: u64, bytes: &'a [u8]) -> Result<Self, PhaseError> {
        let mut reader = match bytes.split_first().ok_or(DAMAGED)? {
            (&VERSION, rest) => Reader(rest),
            (version, _) => {
                let cause = format!("its state has format {version}; this release reads {VERSION}");
                return Err(cause.into());
            }
        };
        if reader.number().ok_or(DAMAGED)? != fingerprint {
            return Err("it belongs to another operational program".into());
        }
        let mut variables = HashMap::new();
        while !reader.0.is_empty() {
            let (name, count) = reader.text().zip(reader.number()).ok_or(DAMAGED)?;
            let entries = (0..count).map(|_| reader.text().zip(reader.text()));
            variables.insert(name, entries.collect::<Option<_>>().ok_or(DAMAGED)?);
        }
        Ok(Self(variables))
    }

    /// Fills a variable that has its initial value.
    pub fn restore(&self, name: &str, variable: &mut dyn Variable) -> Result<(), PhaseError> {
        let mut entries = self.0.get(name).ok_or(DAMAGED)?.iter();
        Ok(entries.try_for_each(|(key, value)| variable.restore(key, value)).ok_or(DAMAGED)?)
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = usize::try_from(self.number()?).ok()?;
        str::from_utf8(self.0.split_off(..length)?).ok()
    }
}

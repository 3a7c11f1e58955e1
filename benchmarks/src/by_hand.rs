//! What the hand-written monitors share: reading a trace and printing violations.
//!
//! They trust their input, as a monitor written for one log does, and panic at a bad one.

pub use compact_str::CompactString as Text;
pub use foldhash::{HashMap, HashSet};
use std::io::Write;
use std::path::Path;

/// Takes the name of a violated property.
pub type Report<'a> = &'a mut dyn FnMut(&str);

/// A trace, and where to write `event_number property` for each violation.
pub struct Log<'a> {
    pub path: &'a Path,
    pub out: &'a mut dyn Write,
}

impl Log<'_> {
    /// Calls `step` with each event's name and first three fields.
    pub fn run(self, mut step: impl FnMut(&str, [&str; 3], Report)) {
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder.has_headers(false).flexible(true).from_path(self.path).unwrap();
        let (mut row, mut number) = (csv::StringRecord::new(), 0u64);
        while reader.read_record(&mut row).unwrap() {
            number += 1;
            let fields = [1, 2, 3].map(|at| row.get(at).unwrap_or(""));
            step(&row[0], fields, &mut |property| report(self.out, number, property));
        }
    }
}

pub fn report(out: &mut dyn Write, number: u64, property: &str) {
    writeln!(out, "{number} {property}").unwrap();
}

pub fn int(text: &str) -> i64 {
    text.parse().unwrap()
}

pub fn set<T>() -> HashSet<T> {
    HashSet::default()
}

pub fn map<V>() -> HashMap<Text, V> {
    HashMap::default()
}

/// A few values for each key.
pub type Lists = HashMap<Text, Vec<Text>>;

pub fn link(lists: &mut Lists, key: &str, value: &str) {
    let list = lists.entry(key.into()).or_default();
    if !list.iter().any(|known| known == value) {
        list.push(value.into());
    }
}

/// Whether the value was there.
pub fn unlink(lists: &mut Lists, key: &str, value: &str) -> bool {
    let Some(list) = lists.get_mut(key) else { return false };
    list.iter().position(|known| known == value).map(|at| list.swap_remove(at)).is_some()
}

pub fn linked<'a>(lists: &'a Lists, key: &str) -> &'a [Text] {
    lists.get(key).map_or(&[], Vec::as_slice)
}

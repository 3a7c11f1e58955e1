//! The traces that searches find.

use dejavu_runtime::{Text, Time};
use itertools::Itertools;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub name: Text,
    pub values: Vec<Text>,
}

/// Events with their times, which are all 0 where time plays no part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace(pub Vec<(Event, Time)>);

impl Trace {
    /// If `is_timed`, each row ends with its time.
    pub fn csv(&self, is_timed: bool) -> String {
        let row = |(event, time): &(Event, Time)| {
            let fields = [&event.name].into_iter().chain(&event.values).map(|text| field(text));
            fields.chain(is_timed.then(|| time.to_string())).join(",") + "\n"
        };
        self.0.iter().map(row).collect()
    }
}

/// The trace reader trims fields and looks for separators, so more needs quotes than CSV demands.
fn field(value: &str) -> String {
    if is_plain(value) { value.into() } else { format!("\"{}\"", value.replace('"', "\"\"")) }
}

fn is_plain(value: &str) -> bool {
    !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c))
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown =
            |text: &Text| if is_plain(text) { text.to_string() } else { format!("{text:?}") };
        match self.values.as_slice() {
            [] => write!(f, "{}", shown(&self.name)),
            values => write!(f, "{}({})", shown(&self.name), values.iter().map(shown).join(", ")),
        }
    }
}

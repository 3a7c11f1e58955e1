//! Events as a test gives them.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: String,
    pub values: Vec<String>,
    /// A decimal number. A spec without time bounds ignores it.
    pub time: String,
}

/// A reason to reject an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Arity,
    NotANumber,
    TimeWentBack,
}

/// A spec's text and a trace.
#[derive(Clone, Debug)]
pub struct Case {
    pub spec: String,
    pub trace: Vec<Event>,
}

impl Event {
    /// Reads a line of CSV without quotes. If `timed`, its last field is the time.
    pub fn from_line(line: &str, timed: bool) -> Self {
        let mut values: Vec<_> = line.split(',').map(str::to_owned).collect();
        let time = values.pop_if(|_| timed).unwrap_or_else(|| "0".to_owned());
        Self { name: values.remove(0), values, time }
    }
}

/// A line of a timed trace.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: String = self.values.iter().map(|value| format!(",{value}")).collect();
        write!(f, "{}{values},{}", self.name, self.time)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--- spec.qtl\n{}--- trace.timed.csv\n", self.spec)?;
        self.trace.iter().try_for_each(|event| writeln!(f, "{event}"))
    }
}

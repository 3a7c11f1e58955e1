//! The summary as it is printed.

use crate::coverage::{WIDEST_NAME, quoted};
use crate::escape::printable;
use crate::summary::{EventCount, Summary};
use std::fmt;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &[])
    }
}

impl Summary {
    /// Displays as the summary does, and also names the properties that were not exercised.
    pub fn describe(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write(f, &self.unexercised()))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, unexercised: &[&str]) -> fmt::Result {
        writeln!(f, "Processed {} events", self.events)?;
        writeln!(f, "{} errors detected!", self.violations())?;
        if self.bad_events > 0 {
            writeln!(f, "{} bad events skipped!", self.bad_events)?;
        }
        if self.gaps > 0 {
            writeln!(f, "{} gaps where input may have been lost!", self.gaps)?;
        }
        for name in unexercised {
            writeln!(f, "Property {name} not exercised: none of its events was checked")?;
        }
        for (absent, nearest) in self.near_misses() {
            let (absent, nearest) = (quoted(absent), quoted(nearest));
            writeln!(
                f,
                "Event {absent} never occurred: the nearest name in the trace is {nearest}"
            )?;
        }
        let row = |event: &EventCount| {
            let mark = match (event.in_spec, event.count) {
                (false, _) => "  (only in the trace)",
                (true, 0) => "  (only in the spec)",
                _ => "",
            };
            (printable(&event.name).into_owned(), event.count, mark)
        };
        let (others, rest) = self.other_events();
        let mut rows: Vec<_> = self.events_of(true).chain(others).map(row).collect();
        if rest > 0 {
            rows.push(("other names".into(), rest, "  (only in the trace)"));
        }
        if !rows.is_empty() {
            writeln!(f, "\nEvent counts:")?;
        }
        let width =
            rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
        rows.iter()
            .try_for_each(|(name, count, mark)| writeln!(f, "  {name:width$} : {count}{mark}"))
    }
}

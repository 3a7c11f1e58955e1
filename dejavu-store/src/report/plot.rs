//! Where along the trace the violations are.

use crate::error::Result;
use crate::show;
use rusqlite::Connection;

const MAX_BARS: i64 = 120;

/// The events of a run, in bins of equal size.
pub struct Axis {
    pub first: i64,
    pub events: i64,
    /// Events per bin.
    bin: i64,
}

/// Its measures are percentages of the plot.
pub struct Bar {
    pub left: f64,
    pub width: f64,
    pub height: f64,
    pub title: String,
}

impl Axis {
    pub fn new(first: Option<i64>, last: Option<i64>) -> Self {
        let first = first.unwrap_or(1).max(1);
        let events = (last.unwrap_or(0).max(0) - first + 1).max(0);
        Self { first, events, bin: (events - 1) / MAX_BARS + 1 }
    }

    pub fn last(&self) -> i64 {
        self.first - 1 + self.events
    }

    pub fn bars(&self, connection: &Connection, check: i64) -> Result<Vec<Bar>> {
        let mut query = connection.prepare_cached(
            "SELECT event_number - ?2 FROM verdicts
             WHERE check_id = ?1 AND holds = 0 AND event_number BETWEEN ?2 AND ?3",
        )?;
        let mut counts = [0; MAX_BARS as usize];
        for offset in
            query.query_map((check, self.first, self.last()), |row| row.get::<_, i64>(0))?
        {
            counts[(offset? / self.bin) as usize] += 1;
        }
        let tallest = counts.into_iter().max().unwrap_or(0);
        let filled = (0..).zip(counts).filter(|(_, count)| *count > 0);
        Ok(filled.map(|(at, count)| self.bar(at * self.bin, count, tallest)).collect())
    }

    fn bar(&self, offset: i64, count: i64, tallest: i64) -> Bar {
        let size = self.bin.min(self.events - offset);
        let [from, to] = [0, size - 1].map(|it| show::count(self.first + offset + it));
        let span =
            if size == 1 { format!("event {from}") } else { format!("events {from} to {to}") };
        Bar {
            left: percent(offset, self.events),
            width: percent(size, self.events),
            height: percent(count, tallest),
            title: format!("{} at {span}", show::counted(count, "violation")),
        }
    }
}

/// To two decimals.
pub fn percent(part: i64, whole: i64) -> f64 {
    (part as f64 / whole as f64 * 1e4).round() / 100.0
}

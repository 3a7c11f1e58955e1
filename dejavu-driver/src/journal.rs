//! Counts for a program that gives events to a monitor itself, and not through a `Check`.

use crate::judge::Step;
use crate::summary::{Summary, Tally};
use dejavu_runtime::{Signature, Violation};

/// A [`Summary`] that grows by a step at a time.
pub struct Journal(Tally);

impl Journal {
    /// Goes on from `earlier`, which may be the default.
    pub fn new(signature: &Signature, earlier: &Summary) -> Self {
        let mut tally = Tally::new(signature);
        tally.add(earlier);
        Self(tally)
    }

    /// The number of the last event.
    #[inline]
    pub fn events(&self) -> u64 {
        self.0.totals.events
    }

    #[inline]
    pub fn record(&mut self, step: &Step<'_>, violations: &[Violation]) {
        self.0.count(step.event.index, step.event.name);
        let totals = &mut self.0.totals;
        (totals.events, totals.raw_events) = (step.number, step.raw_number);
        violations.iter().for_each(|violation| totals.properties[violation.index].1 += 1);
    }

    pub fn record_bad_event(&mut self) {
        self.0.totals.bad_events += 1;
    }

    /// Counts places at which input may have been lost.
    pub fn record_gaps(&mut self, count: u64) {
        self.0.totals.gaps += count;
    }

    /// The summary as a run prints it.
    pub fn describe(&self) -> String {
        self.summary().describe().to_string()
    }

    pub fn summary(&self) -> Summary {
        self.0.summary()
    }
}

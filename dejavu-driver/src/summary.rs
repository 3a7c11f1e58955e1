//! Counts what a run has seen.

use crate::name_map::NameMap;
use dejavu_runtime::{Signature, Text};
use serde::{Deserialize, Serialize};

/// What a run has seen, with what it took over from a checkpoint.
// Python pickles store this type, so its fields are part of their format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// The number of the last event.
    pub events: u64,
    /// The events of the trace, before any first phase.
    pub raw_events: u64,
    pub bad_events: u64,
    /// The places at which input may have been lost.
    #[serde(skip)]
    pub gaps: u64,
    /// Each property and how often it was violated, in the order of the spec.
    pub properties: Vec<(String, u64)>,
    /// The events that reached the monitor: the spec's in its order, then the others by name.
    pub counts: Vec<EventCount>,
    /// Events whose names are not in `counts`, which is bounded so that memory stays flat.
    pub unlisted: u64,
    /// One for each property.
    #[serde(skip)]
    pub scopes: Vec<Scope>,
}

/// The events that can exercise a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// The positions in [`Summary::counts`] of those that it mentions.
    pub events: Vec<usize>,
    /// How often they had occurred when it was started afresh at a checkpoint.
    pub missed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventCount {
    pub name: String,
    pub count: u64,
    pub in_spec: bool,
}

impl Summary {
    pub fn violations(&self) -> u64 {
        self.properties.iter().map(|(_, count)| count).sum()
    }

    pub(crate) fn records(&self) -> u64 {
        self.raw_events + self.bad_events
    }

    /// Whether counting can go on from here without overflow.
    pub(crate) fn is_plausible(&self) -> bool {
        let totals =
            [self.events, self.raw_events, self.bad_events, self.gaps, self.unlisted].into_iter();
        let violations = self.properties.iter().map(|(_, count)| *count);
        let counts = totals.chain(violations).chain(self.counts.iter().map(|event| event.count));
        counts.map(u128::from).sum::<u128>() < 1 << 63
    }

    /// Whether there was no violation, and no input went unjudged.
    pub fn is_clean(&self) -> bool {
        self.violations() + self.bad_events + self.gaps == 0
    }
}

/// A [`Summary`] in the making.
pub(crate) struct Tally {
    /// Its `counts` has the other names in the order in which they came.
    pub totals: Summary,
    /// Where those names are in it.
    others: NameMap<usize>,
}

impl Tally {
    pub fn new(signature: &Signature) -> Self {
        let count = |name: &Text| EventCount { name: name.to_string(), count: 0, in_spec: true };
        let scope = |events: &Vec<usize>| Scope { events: events.clone(), missed: 0 };
        let totals = Summary {
            scopes: signature.mentions.iter().map(scope).collect(),
            properties: signature.properties.iter().map(|name| (name.to_string(), 0)).collect(),
            counts: signature.events.iter().map(|event| count(&event.name)).collect(),
            ..Summary::default()
        };
        Self { totals, others: NameMap::new() }
    }

    /// Takes over the counts of an earlier run, by name.
    pub fn add(&mut self, earlier: &Summary) {
        let totals = &mut self.totals;
        (totals.events, totals.raw_events) = (earlier.events, earlier.raw_events);
        (totals.bad_events, totals.unlisted) = (earlier.bad_events, earlier.unlisted);
        totals.gaps = earlier.gaps;
        totals.scopes.iter_mut().zip(&earlier.scopes).for_each(|(own, it)| own.missed = it.missed);
        for (name, count) in &earlier.properties {
            let property = totals.properties.iter_mut().find(|(known, _)| known == name);
            property.into_iter().for_each(|(_, total)| *total += count);
        }
        for event in earlier.counts.iter().filter(|event| event.count > 0) {
            match self.totals.counts.iter_mut().find(|known| known.name == event.name) {
                Some(known) => known.count += event.count,
                None => self.count_other(&event.name, event.count),
            }
        }
    }

    #[inline(always)]
    pub fn count(&mut self, index: Option<usize>, name: &str) {
        match index {
            Some(index) => self.totals.counts[index].count += 1,
            None => self.count_other(name, 1),
        }
    }

    #[inline(never)]
    fn count_other(&mut self, name: &str, count: u64) {
        if let Some(index) = self.others.get(name) {
            self.totals.counts[index].count += count;
        } else if self.others.insert_if_room(name, self.totals.counts.len()) {
            self.totals.counts.push(EventCount { name: name.into(), count, in_spec: false });
        } else {
            self.totals.unlisted += count;
        }
    }

    pub fn summary(&self) -> Summary {
        let mut summary = self.totals.clone();
        let of_spec = summary.counts.partition_point(|event| event.in_spec);
        summary.counts[of_spec..].sort_by(|a, b| a.name.cmp(&b.name));
        summary
    }
}

//! What a checkpoint keeps of a run, beside the monitor and the phase.

use crate::escape::printable;
use crate::results::Prefix;
use crate::summary::{Summary, Tally};
use crate::trace::Place;
use dejavu_runtime::snapshot::listed;
use dejavu_runtime::{Signature, Text};
use std::collections::BTreeMap;
use std::mem::take;

/// The driver's section of a snapshot.
#[derive(Default)]
pub struct Run {
    /// `None` in a snapshot that a program took of its own monitor.
    pub place: Option<Place>,
    pub summary: Summary,
    pub results: Option<Prefix>,
    /// The checksum of the first event that the run read.
    pub(super) first_event: Option<u32>,
    /// Those of each event, if their names have chosen the fields that were read.
    pub(super) parameters: BTreeMap<Text, Vec<Text>>,
    /// The properties that start afresh now. This is not saved.
    pub(super) afresh: Vec<Text>,
    /// The properties that the spec has lost since the checkpoint. This is not saved.
    pub(super) dropped: Vec<Text>,
}

impl Run {
    /// Whether a property mentions an event that would now be read from other fields.
    pub(super) fn has_other_fields(&self, signature: &Signature, property: usize) -> bool {
        let mut events = signature.mentions[property].iter().map(|&at| &signature.events[at]);
        events.any(|it| self.parameters.get(&it.name).is_some_and(|saved| *saved != it.parameters))
    }

    /// Moves the counts of the `saved` properties to those of `signature` that have them as `origins`.
    pub(super) fn carry_over(
        &mut self,
        saved: Vec<Text>,
        signature: &Signature,
        origins: &[Option<usize>],
    ) {
        let (earlier, mut tally) = (&mut self.summary, Tally::new(signature));
        let (violations, scopes) = (take(&mut earlier.properties), take(&mut earlier.scopes));
        tally.add(earlier);
        let (mut summary, mut saved) =
            (tally.summary(), Vec::from_iter(saved.into_iter().map(Some)));
        for (property, &origin) in origins.iter().enumerate() {
            if let Some(origin) = origin {
                saved.get_mut(origin).map(Option::take);
                summary.properties[property].1 = violations.get(origin).map_or(0, |it| it.1);
                summary.scopes[property].missed = scopes.get(origin).map_or(0, |it| it.missed);
            } else {
                self.afresh.push(signature.properties[property].clone());
                summary.scopes[property].missed =
                    summary.occurrences(&signature.mentions[property]);
            }
        }
        self.summary = summary;
        self.dropped = saved.into_iter().flatten().filter(|it| !self.afresh.contains(it)).collect();
    }

    /// What to say on resuming, `at` a file and line.
    pub fn notes(&self, at: &str) -> String {
        let mut notes = format!("note: resuming after event {}, at {at}\n", self.summary.events);
        if !self.afresh.is_empty() {
            let names = listed(&self.afresh);
            notes += &format!("note: starting afresh, with no history: {names}\n");
        }
        if !self.dropped.is_empty() {
            let names = printable(&listed(&self.dropped)).into_owned();
            notes += &format!("note: no longer in the spec, so no longer counted: {names}\n");
        }
        notes
    }
}

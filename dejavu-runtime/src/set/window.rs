//! Sets whose members expire.

use super::algebra::{Column, Set};
use super::codes::Codes;
use super::map::SetMap;
use super::sweep::Usage;
use crate::clock::{Clock, Lifetime};
use crate::context::Context;
use crate::meter::Meter;
use crate::relation::{Relation, Size};
use crate::state::Content;
use crate::time::Time;
use std::collections::VecDeque;

/// A set whose members expire unless they are inserted again. Its slots are its columns.
#[derive(Clone, Debug)]
pub struct SetWindow {
    arity: usize,
    lifetime: Lifetime,
    start: Time,
    /// Disjoint and not empty, oldest first.
    slices: VecDeque<(Time, Set)>,
    union: Set,
    meter: Meter,
}

impl SetWindow {
    pub fn new(arity: usize, lifetime: Lifetime) -> Self {
        let (slices, meter) = Default::default();
        Self { arity, lifetime, start: Time::ZERO, slices, union: Set::EMPTY, meter }
    }

    pub fn contains(&self, row: &[&str], codes: &Codes) -> bool {
        let _lap = self.meter.lap();
        self.union.contains(&codes.look_up(row))
    }

    /// The rows that match, as a set over the variables among `columns`.
    pub fn select(&self, columns: &[Column], codes: &mut Codes) -> Set {
        let _lap = self.meter.lap();
        self.union.select(columns, codes)
    }

    pub fn insert(&mut self, set: &Set) {
        if set.is_empty() {
            return;
        }
        self.remove(set);
        let started = self.meter.start();
        self.union = self.union.or(set);
        match self.slices.back_mut() {
            Some((start, newest)) if *start == self.start => *newest = newest.or(set),
            _ => self.slices.push_back((self.start, set.clone())),
        }
        self.meter.stop(started);
    }

    pub fn remove(&mut self, set: &Set) {
        let _lap = self.meter.lap();
        let mut left = self.union.and(set);
        self.union = self.union.without(&left);
        for (_, slice) in self.slices.iter_mut().rev() {
            if left.is_empty() {
                break;
            }
            (*slice, left) = (slice.without(&left), left.without(slice));
        }
        self.slices.retain(|(_, slice)| !slice.is_empty());
    }

    /// Drops the members whose life is over. They replace the contents of `expired`, if given.
    pub fn expire(&mut self, clock: &Clock, expired: Option<&mut SetMap>) {
        let _lap = self.meter.lap();
        self.start = self.lifetime.start(clock);
        let over = self.slices.partition_point(|(start, _)| self.lifetime.is_over(*start, clock));
        let gone = Set::union_of(self.slices.drain(..over).map(|(_, slice)| slice));
        self.union = self.union.without(&gone);
        if let Some(expired) = expired {
            expired.assign(&[], gone);
        }
    }
}

impl Relation for SetWindow {
    fn size(&self) -> Size {
        let slices = self.slices.iter().map(|slice| size_of_val(slice) + slice.1.bytes());
        Size { rows: self.slices.len(), bytes: self.union.bytes() + slices.sum::<usize>() }
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn show(&self, Context { codes, .. }: &Context) -> Vec<String> {
        let lines = self.slices.iter().flat_map(|(start, slice)| {
            let lines = slice.show(self.arity, codes, |prefix| {
                (0..self.arity).map(|at| prefix.get(at).copied().flatten()).collect()
            });
            lines.into_iter().map(move |line| format!("{line} from {start}"))
        });
        lines.collect()
    }

    fn save(&self) -> Content {
        Content::TimedSets(
            self.slices.iter().map(|(start, slice)| (*start, slice.save())).collect(),
        )
    }

    fn load(&mut self, content: Content) -> Option<()> {
        let Content::TimedSets(slices) = content else { return None };
        slices.is_sorted_by_key(|(start, _)| *start).then_some(())?;
        slices.into_iter().try_for_each(|(start, slice)| {
            self.start = start;
            Set::load(slice, self.arity).map(|slice| self.insert(&slice))
        })
    }

    fn mark_used(&self, usage: &mut Usage) {
        self.slices.iter().for_each(|(_, slice)| usage.mark(slice));
    }
}

//! Which parts of a large monitor have work to do at an event that does not concern them.

use crate::clock::Clock;
use crate::table::Table;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// An *idle task* is what a group of properties does at such an event. It sleeps while that is nothing,
/// until an event concerns the group or one of its rows expires.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    awake: Vec<usize>,
    /// Times in ticks, each with the task to wake once it has passed.
    alarms: BinaryHeap<Reverse<(i128, usize)>>,
    /// For each task, its earliest alarm. Empty until the first step, when all are awake.
    earliest: Vec<Option<i128>>,
}

impl Agenda {
    /// Of `count` tasks, those to run in this step. Each must ask to be woken again.
    #[inline]
    pub fn due(
        &mut self,
        count: usize,
        concerned: &[usize],
        clock: &Clock,
    ) -> SmallVec<[usize; 8]> {
        if self.earliest.is_empty() {
            self.earliest = vec![None; count];
            self.awake.extend(0..count);
        }
        while let Some(&Reverse((time, task))) = self.alarms.peek()
            && time < clock.now().ticks()
        {
            self.alarms.pop();
            if self.earliest[task].take_if(|earliest| *earliest == time).is_some() {
                self.awake.push(task);
            }
        }
        self.awake.sort_unstable();
        self.awake.dedup();
        let due = self.awake.drain(..).filter(|task| !concerned.contains(task)).collect();
        self.awake.extend(concerned);
        due
    }

    /// Wakes a task at the next step.
    #[inline]
    pub fn wake(&mut self, task: usize) {
        self.awake.push(task);
    }

    /// Wakes a task when the oldest row of `window` expires.
    #[inline]
    pub fn wake_for(&mut self, task: usize, window: &Table) {
        if let Some(time) = window.next_expiry()
            && self.earliest[task].is_none_or(|earliest| time < earliest)
        {
            self.earliest[task] = Some(time);
            self.alarms.push(Reverse((time, task)));
        }
    }
}

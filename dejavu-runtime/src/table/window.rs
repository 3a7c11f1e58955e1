//! Rows that expire.

use crate::clock::{Clock, Lifetime};
use crate::row::{Key, Row};
use crate::time::Time;
use hashbrown::HashMap;
use std::collections::VecDeque;

#[derive(Clone, Debug)]
pub(super) struct Window {
    lifetime: Lifetime,
    pub(super) start: Time,
    /// For each row, the ticket of its newest entry in `queue`.
    pub(super) tickets: HashMap<Row, u64>,
    /// Oldest first. Renewing or removing a row leaves a stale entry behind.
    queue: VecDeque<Entry>,
    issued: u64,
}

#[derive(Clone, Debug)]
struct Entry {
    start: Time,
    ticket: u64,
    row: Row,
}

/// The queue is compacted when it is this many times as long as it needs to be.
const SLACK: usize = 4;

impl Window {
    pub(super) fn new(lifetime: Lifetime) -> Self {
        let (tickets, queue) = Default::default();
        Self { lifetime, start: Time::ZERO, tickets, queue, issued: 0 }
    }

    /// Inserts or renews a row, and says whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, row: Key) -> bool {
        if self.queue.len() > SLACK * self.tickets.len() + 64 {
            self.queue.retain(|entry| self.tickets.get(&entry.row) == Some(&entry.ticket));
        }
        let row = row.into_row();
        self.issued += 1;
        self.queue.push_back(Entry { start: self.start, ticket: self.issued, row: row.clone() });
        self.tickets.insert(row, self.issued).is_none()
    }

    /// Removes and returns a row whose life is over.
    #[inline]
    pub(super) fn pop_expired(&mut self, clock: &Clock) -> Option<Row> {
        self.start = self.lifetime.start(clock);
        let lifetime = self.lifetime;
        while let Some(entry) = self.queue.pop_front_if(|old| lifetime.is_over(old.start, clock)) {
            if let hashbrown::hash_map::Entry::Occupied(newest) = self.tickets.entry(entry.row)
                && *newest.get() == entry.ticket
            {
                return Some(newest.remove_entry().0);
            }
        }
        None
    }

    pub(super) fn next_expiry(&self) -> Option<i128> {
        Some(self.queue.front()?.start.ticks() + Time::from(self.lifetime.bound()).ticks())
    }

    /// The rows, oldest first.
    pub(super) fn entries(&self) -> impl Iterator<Item = (Time, &Row)> {
        let newest = |entry: &&Entry| self.tickets.get(&entry.row) == Some(&entry.ticket);
        self.queue.iter().filter(newest).map(|entry| (entry.start, &entry.row))
    }
}

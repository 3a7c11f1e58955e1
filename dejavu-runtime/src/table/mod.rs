//! Finite relations, in hash tables.

mod edits;
mod index;
mod ranking;
mod saving;
mod window;

pub use edits::{Edits, Suspects};
pub use ranking::End;
pub use window::Lifetime;

use crate::row::{Key, KeyColumns, Row, Values};
use crate::{Clock, Codes, Column, Meter, Set};
use hashbrown::HashSet;
use index::Index;
use ranking::{Ranking, Records};
use smallvec::SmallVec;
use window::Window;

/// A finite set of rows, with the indexes that its readers need.
///
/// A *pattern* has a value or `None` for each column. It finds rows only in a table that was built
/// with an index or ranking on exactly the columns that it gives.
#[derive(Clone, Debug)]
pub struct Table {
    arity: usize,
    members: Members,
    indexes: Vec<Index>,
    rankings: Vec<Ranking>,
    log: Option<Edits>,
    len: usize,
    /// The number of rows ever inserted, and the length of their text.
    inserted: (usize, usize),
    meter: Meter,
}

/// The structure that knows whether a row is present.
#[derive(Clone, Debug)]
enum Members {
    Hashed(HashSet<Row>),
    FirstIndex,
    Timed(Window),
    Records(Records),
}

impl Table {
    pub fn new(arity: usize) -> Self {
        Self {
            arity,
            members: Members::Hashed(HashSet::default()),
            indexes: Vec::new(),
            rankings: Vec::new(),
            log: None,
            len: 0,
            inserted: (0, 0),
            meter: Meter::default(),
        }
    }

    /// A table whose rows expire unless they are inserted again.
    pub fn expiring(arity: usize, lifetime: Lifetime) -> Self {
        Self { members: Members::Timed(Window::new(lifetime)), ..Self::new(arity) }
    }

    /// A table that keeps, for each key, only the row at one end of column `by`.
    pub fn records(arity: usize, key: &[usize], by: usize, end: End) -> Self {
        let records = Records::new(KeyColumns::new(key), by, end);
        Self { members: Members::Records(records), ..Self::new(arity) }
    }

    /// Supports [`Table::rows`] and [`Table::remove_all`] for this key.
    pub fn indexed(mut self, key: &[usize]) -> Self {
        if let Members::Hashed(_) = self.members {
            self.members = Members::FirstIndex;
        }
        self.indexes.push(Index::new(KeyColumns::new(key)));
        self
    }

    /// Supports [`Table::end`] for this key and column.
    pub fn ranked(mut self, key: &[usize], by: usize) -> Self {
        self.rankings.push(Ranking::new(KeyColumns::new(key), by));
        self
    }

    /// Supports [`Table::gained`] and [`Table::lost`].
    pub fn logged(self) -> Self {
        Self { log: Some(Edits::default()), ..self }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn contains(&self, row: &[&str]) -> bool {
        let _lap = self.meter.lap();
        match &self.members {
            _ if self.is_empty() => false,
            Members::Hashed(rows) => rows.contains(&*Key::new(row)),
            Members::FirstIndex => self.indexes[0].contains(row),
            Members::Timed(window) => window.tickets.contains_key(&*Key::new(row)),
            Members::Records(_) => false,
        }
    }

    /// The open columns of the rows that match.
    #[inline]
    pub fn rows(&self, pattern: &[Option<&str>]) -> &[Row] {
        let _lap = self.meter.lap();
        let columns = KeyColumns::given_in(pattern);
        let index = self.indexes.iter().find(|index| index.columns == columns);
        index.map_or(&[], |index| index.rows(&key_of(pattern)))
    }

    /// Of [`Table::rows`], the one at an end of column `by`.
    #[inline]
    pub fn end(&self, pattern: &[Option<&str>], by: usize, end: End) -> &[Row] {
        let _lap = self.meter.lap();
        let (columns, key) = (KeyColumns::given_in(pattern), key_of(pattern));
        let row = match &self.members {
            Members::Records(records) => records.holders.get(&*key),
            _ => (self.rankings.iter())
                .find(|ranking| (ranking.columns, ranking.by) == (columns, by))
                .and_then(|ranking| ranking.end(&key, end)),
        };
        row.map_or(&[], std::slice::from_ref)
    }

    /// The rows that match, as a set over the variables among `columns`.
    pub fn select(&self, columns: &[Column], codes: &mut Codes) -> Set {
        let pattern: Vec<_> = columns.iter().map(|column| column.value()).collect();
        let slots: Vec<_> = columns.iter().filter_map(|column| column.slot()).collect();
        Set::union_of(self.rows(&pattern).iter().map(|row| Set::of_row(&slots, row, codes)))
    }

    #[inline]
    pub fn insert(&mut self, row: &[&str]) {
        let started = self.meter.start();
        let is_new = match &mut self.members {
            Members::Hashed(rows) => rows.insert(Key::new(row).into_row()),
            Members::FirstIndex => self.indexes[0].insert(row),
            Members::Timed(window) => window.insert(Key::new(row)),
            Members::Records(records) => {
                records.insert(row);
                self.len = records.holders.len();
                false
            }
        };
        if is_new {
            self.spread_insertion(row);
        }
        self.meter.stop(started);
    }

    #[inline]
    pub fn remove(&mut self, row: &[&str]) {
        if self.is_empty() {
            return;
        }
        let started = self.meter.start();
        let was_there = match &mut self.members {
            Members::Hashed(rows) => rows.remove(&*Key::new(row)),
            Members::FirstIndex => self.indexes[0].remove(row),
            Members::Timed(window) => window.tickets.remove(&*Key::new(row)).is_some(),
            Members::Records(_) => false,
        };
        if was_there {
            self.spread_removal(row);
        }
        self.meter.stop(started);
    }

    /// Inserts or removes.
    #[inline]
    pub fn put(&mut self, row: &[&str], present: bool) {
        if present { self.insert(row) } else { self.remove(row) }
    }

    /// Removes the rows that match.
    #[inline]
    pub fn remove_all(&mut self, pattern: &[Option<&str>]) {
        if !self.is_empty() {
            self.remove_group(pattern);
        }
    }

    fn remove_group(&mut self, pattern: &[Option<&str>]) {
        let (columns, key) = (KeyColumns::given_in(pattern), key_of(pattern));
        let is_sole_copy = self.log.is_none() && self.rankings.is_empty();
        match (&mut self.members, self.indexes.as_mut_slice()) {
            (Members::Records(records), _) => {
                records.holders.remove(&*key);
                self.len = records.holders.len();
            }
            (Members::FirstIndex, [index]) if is_sole_copy => self.len -= index.remove_group(&key),
            _ => {
                let key = key.into_row();
                for rest in
                    self.rows(pattern).iter().cloned().collect::<SmallVec<[Row; 2]>>().iter().rev()
                {
                    self.remove(&columns.join(self.arity, &key, rest));
                }
            }
        }
    }

    /// Makes the removals, then the insertions.
    #[inline]
    pub fn apply(&mut self, edits: &Edits) {
        for (rows, present) in [(&edits.removed, false), (&edits.inserted, true)] {
            for row in rows {
                self.put(&row.unpack(self.arity).collect::<Values>(), present);
            }
        }
    }

    /// Drops the rows whose life is over. They replace the contents of `expired`, if given.
    #[inline]
    pub fn expire(&mut self, clock: &Clock, mut expired: Option<&mut Table>) {
        if let Some(expired) = expired.as_deref_mut().filter(|expired| !expired.is_empty()) {
            expired.remove_group(&vec![None; self.arity]);
        }
        let started = self.meter.start();
        while let Members::Timed(window) = &mut self.members
            && let Some(row) = window.pop_expired(clock)
        {
            let row: Values = row.unpack(self.arity).collect();
            self.spread_removal(&row);
            if let Some(expired) = &mut expired {
                expired.insert(&row);
            }
        }
        self.meter.stop(started);
    }

    /// The last moment, in ticks, at which nothing has expired.
    #[inline]
    pub(crate) fn next_expiry(&self) -> Option<i128> {
        if let Members::Timed(window) = &self.members { window.next_expiry() } else { None }
    }

    /// The rows inserted since [`Table::settle`]. Some may have gone again.
    #[inline]
    pub fn gained(&self) -> &[Row] {
        self.log.as_ref().map_or(&[], |log| &log.inserted)
    }

    /// The rows removed since [`Table::settle`]. Some may have come back.
    #[inline]
    pub fn lost(&self) -> &[Row] {
        self.log.as_ref().map_or(&[], |log| &log.removed)
    }

    /// Empties the log, once every relation derived from this one has read it.
    #[inline]
    pub fn settle(&mut self) {
        if let Some(log) = &mut self.log {
            log.clear();
        }
    }

    #[inline]
    fn spread_insertion(&mut self, row: &[&str]) {
        self.len += 1;
        self.inserted.0 = self.inserted.0.wrapping_add(1);
        self.inserted.1 =
            row.iter().fold(self.inserted.1, |sum, value| sum.wrapping_add(value.len()));
        self.other_indexes().iter_mut().for_each(|index| _ = index.insert(row));
        self.rankings.iter_mut().for_each(|ranking| ranking.insert(row));
        if let Some(log) = &mut self.log {
            log.insert(row);
        }
    }

    #[inline]
    fn spread_removal(&mut self, row: &[&str]) {
        self.len -= 1;
        self.other_indexes().iter_mut().for_each(|index| _ = index.remove(row));
        self.rankings.iter_mut().for_each(|ranking| ranking.remove(row));
        if let Some(log) = &mut self.log {
            log.remove(row);
        }
    }

    #[inline]
    fn other_indexes(&mut self) -> &mut [Index] {
        &mut self.indexes[usize::from(matches!(self.members, Members::FirstIndex))..]
    }
}

#[inline]
fn key_of<'a>(pattern: &[Option<&'a str>]) -> Key<'a> {
    Key::pack(pattern.iter().flatten().copied())
}

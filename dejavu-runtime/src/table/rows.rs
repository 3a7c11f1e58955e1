//! A table: its rows, its indexes and its changes.

use super::edits::Edits;
use super::group::Group;
use super::index::{Groups, Index};
use super::sorted::{End, SortedGroups, SortedIndex};
use super::window::Window;
use crate::cell::Type;
use crate::clock::{Clock, Lifetime};
use crate::meter::Meter;
use crate::row::{Key, KeyColumns, Row, Types, Values};
use hashbrown::HashSet;
use smallvec::SmallVec;

/// A finite set of rows, with the indexes that its readers need.
///
/// Every request names the index that serves it. One that the table was not built for is a fault of
/// the program, and panics: it never finds no rows.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) types: Types,
    pub(super) members: Members,
    pub(super) indexes: Vec<Groups>,
    pub(super) sorted: Vec<SortedGroups>,
    delta: Option<Delta>,
    pub(super) len: usize,
    /// The number of rows ever inserted, and the length of their cells.
    pub(super) inserted: (usize, usize),
    pub(super) meter: Meter,
}

/// The structure that knows whether a row is present.
#[derive(Clone, Debug)]
pub(super) enum Members {
    Hashed(HashSet<Row>),
    FirstIndex,
    Timed(Window),
}

/// The exact difference from an earlier state: a row that came and went again is in neither group.
#[derive(Clone, Debug)]
struct Delta {
    gained: Group,
    lost: Group,
}

impl Table {
    pub fn new(types: &[Type]) -> Self {
        Self {
            types: Types(types.into()),
            members: Members::Hashed(HashSet::default()),
            indexes: Vec::new(),
            sorted: Vec::new(),
            delta: None,
            len: 0,
            inserted: (0, 0),
            meter: Meter::default(),
        }
    }

    /// A table whose rows expire unless they are inserted again.
    pub fn expiring(types: &[Type], lifetime: Lifetime) -> Self {
        Self { members: Members::Timed(Window::new(lifetime)), ..Self::new(types) }
    }

    /// Supports [`Table::rows`] and [`Table::remove_all`] with this index.
    pub fn indexed(mut self, index: Index) -> Self {
        assert_eq!(index.position, self.indexes.len(), "indexes are added in order");
        if let Members::Hashed(_) = self.members {
            self.members = Members::FirstIndex;
        }
        self.indexes.push(Groups::new(index.columns));
        self
    }

    /// Supports [`Table::sorted_rows`] and [`Table::end`] with this index.
    pub fn sorted(mut self, index: SortedIndex) -> Self {
        assert_eq!(index.position, self.sorted.len(), "indexes are added in order");
        self.sorted.push(SortedGroups::new(index));
        self
    }

    /// Supports [`Table::gained`] and [`Table::lost`].
    pub fn with_delta(self) -> Self {
        Self { delta: Some(Delta { gained: Group::EMPTY, lost: Group::EMPTY }), ..self }
    }

    /// The index on exactly these columns.
    #[inline]
    pub fn index(&self, columns: KeyColumns) -> Option<Index> {
        let position = self.indexes.iter().position(|index| index.columns == columns)?;
        Some(Index { position, columns })
    }

    #[inline]
    pub fn sorted_index(&self, key: KeyColumns, by: Option<usize>) -> Option<SortedIndex> {
        self.sorted.iter().map(|groups| groups.index).find(|it| (it.columns, it.by) == (key, by))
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
        }
    }

    /// The other columns of the rows that have this key.
    #[inline]
    pub fn rows(&self, index: Index, key: &[&str]) -> &[Row] {
        let _lap = self.meter.lap();
        self.groups(index).rows(&index.columns.key(key))
    }

    /// Like [`Table::rows`], in an order that does not depend on how the rows came and went.
    #[inline]
    pub fn sorted_rows(
        &self,
        index: SortedIndex,
        key: &[&str],
    ) -> impl Iterator<Item = &Row> + use<'_> {
        let _lap = self.meter.lap();
        self.sorted_groups(index).rows(&index.columns.key(key))
    }

    /// Of [`Table::sorted_rows`], the one at an end.
    #[inline]
    pub fn end(&self, index: SortedIndex, key: &[&str], end: End) -> &[Row] {
        let _lap = self.meter.lap();
        let row = self.sorted_groups(index).end(&index.columns.key(key), end);
        row.map_or(&[], std::slice::from_ref)
    }

    #[inline]
    fn groups(&self, index: Index) -> &Groups {
        let groups = self.indexes.get(index.position).filter(|it| it.columns == index.columns);
        groups.expect("the table has this index")
    }

    #[inline]
    fn sorted_groups(&self, index: SortedIndex) -> &SortedGroups {
        let groups = self.sorted.get(index.position).filter(|it| it.index == index);
        groups.expect("the table has this sorted index")
    }

    #[inline]
    pub fn insert(&mut self, row: &[&str]) {
        let started = self.meter.start();
        let is_new = match &mut self.members {
            Members::Hashed(rows) => rows.insert(Key::new(row).into_row()),
            Members::FirstIndex => self.indexes[0].insert(row),
            Members::Timed(window) => window.insert(Key::new(row)),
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

    /// Removes the rows that have this key.
    #[inline]
    pub fn remove_all(&mut self, index: Index, key: &[&str]) {
        if !self.is_empty() {
            self.remove_group(index, index.columns.key(key));
        }
    }

    fn remove_group(&mut self, index: Index, key: Key) {
        let (groups, copies) = (self.groups(index), self.indexes.len() + self.sorted.len());
        if matches!(self.members, Members::FirstIndex) && copies == 1 && self.delta.is_none() {
            self.len -= self.indexes[0].remove_group(&key);
            return;
        }
        let rows: SmallVec<[Row; 2]> = groups.rows(&key).iter().cloned().collect();
        let key = key.into_row();
        for rest in rows.iter().rev() {
            self.remove(&index.columns.join(self.types.arity(), &key, rest));
        }
    }

    /// Makes the removals, then the insertions.
    #[inline]
    pub fn apply(&mut self, edits: &Edits) {
        for (rows, present) in [(&edits.removed, false), (&edits.inserted, true)] {
            for row in rows {
                self.put(&row.unpack(self.types.arity()).collect::<Values>(), present);
            }
        }
    }

    /// Drops the rows whose life is over, and adds them to `expired`, if given.
    #[inline]
    pub fn expire(&mut self, clock: &Clock, mut expired: Option<&mut Table>) {
        let started = self.meter.start();
        while let Members::Timed(window) = &mut self.members
            && let Some(row) = window.pop_expired(clock)
        {
            let row: Values = row.unpack(self.types.arity()).collect();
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

    /// The rows that are there, and were not at [`Table::clear_delta`].
    #[inline]
    pub fn gained(&self) -> &[Row] {
        self.delta().gained.rows()
    }

    /// The rows that were there at [`Table::clear_delta`], and are not now.
    #[inline]
    pub fn lost(&self) -> &[Row] {
        self.delta().lost.rows()
    }

    #[inline]
    fn delta(&self) -> &Delta {
        self.delta.as_ref().expect("the table keeps a delta")
    }

    /// Forgets the changes, once every relation derived from this one has read them.
    #[inline]
    pub fn clear_delta(&mut self) {
        if let Some(Delta { gained, lost }) = &mut self.delta {
            gained.clear();
            lost.clear();
        }
    }

    #[inline]
    fn spread_insertion(&mut self, row: &[&str]) {
        self.len += 1;
        self.inserted.0 = self.inserted.0.wrapping_add(1);
        self.inserted.1 =
            row.iter().fold(self.inserted.1, |sum, value| sum.wrapping_add(value.len()));
        self.other_indexes().iter_mut().for_each(|index| _ = index.insert(row));
        self.sorted.iter_mut().for_each(|index| index.put(row, true));
        if let Some(Delta { gained, lost }) = &mut self.delta {
            note_change(row, gained, lost);
        }
    }

    #[inline]
    fn spread_removal(&mut self, row: &[&str]) {
        self.len -= 1;
        self.other_indexes().iter_mut().for_each(|index| _ = index.remove(row));
        self.sorted.iter_mut().for_each(|index| index.put(row, false));
        if let Some(Delta { gained, lost }) = &mut self.delta {
            note_change(row, lost, gained);
        }
    }

    #[inline]
    fn other_indexes(&mut self) -> &mut [Groups] {
        &mut self.indexes[usize::from(matches!(self.members, Members::FirstIndex))..]
    }
}

#[inline]
fn note_change(row: &[&str], alike: &mut Group, opposite: &mut Group) {
    let row = Key::new(row);
    if !opposite.remove(&row) {
        alike.append(row.into_row());
    }
}

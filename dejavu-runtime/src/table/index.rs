//! Rows grouped by some of their columns.

use crate::row::{KeyColumns, Row};
use hashbrown::hash_map::EntryRef;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use std::borrow::Borrow;
use std::hash::BuildHasher;

/// For each key, the other columns of the rows that have it.
#[derive(Clone, Debug)]
pub(super) struct Index {
    pub(super) columns: KeyColumns,
    /// No group here is empty.
    groups: HashMap<Row, Group>,
    /// The one group of an index without key columns.
    whole: Option<Group>,
}

impl Index {
    pub(super) fn new(columns: KeyColumns) -> Self {
        let whole = (columns.len() == 0).then(|| Group::Few(Vec::new()));
        Self { columns, groups: HashMap::default(), whole }
    }

    #[inline]
    fn group(&self, key: &str) -> Option<&Group> {
        self.whole.as_ref().or_else(|| self.groups.get(key))
    }

    #[inline]
    pub(super) fn rows(&self, key: &str) -> &[Row] {
        self.group(key).map_or(&[], Group::rows)
    }

    #[inline]
    pub(super) fn contains(&self, row: &[&str]) -> bool {
        let (key, rest) = self.columns.split(row);
        self.group(&key).is_some_and(|group| group.position(&rest).is_some())
    }

    #[inline]
    pub(super) fn insert(&mut self, row: &[&str]) -> bool {
        let (key, rest) = self.columns.split(row);
        self.insert_under(&key, &rest)
    }

    fn insert_under(&mut self, key: &str, rest: &str) -> bool {
        if let Some(whole) = &mut self.whole {
            return whole.insert(rest);
        }
        match self.groups.entry_ref(key) {
            EntryRef::Occupied(mut group) => group.get_mut().insert(rest),
            EntryRef::Vacant(place) => {
                place.insert_with_key(key.into(), Group::One(rest.into()));
                true
            }
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, row: &[&str]) -> bool {
        let (key, rest) = self.columns.split(row);
        self.remove_under(&key, &rest)
    }

    fn remove_under(&mut self, key: &str, rest: &str) -> bool {
        if let Some(whole) = &mut self.whole {
            return whole.position(rest).map(|at| whole.swap_remove(at)).is_some();
        }
        let EntryRef::Occupied(mut group) = self.groups.entry_ref(key) else { return false };
        let Some(at) = group.get().position(rest) else { return false };
        match group.get().rows().len() {
            1 => drop(group.remove()),
            _ => group.get_mut().swap_remove(at),
        }
        true
    }

    /// Returns the number of rows removed.
    pub(super) fn remove_group(&mut self, key: &str) -> usize {
        match &mut self.whole {
            Some(Group::Few(rows)) => rows.drain(..).len(),
            Some(whole) => std::mem::replace(whole, Group::Few(Vec::new())).rows().len(),
            None => self.groups.remove(key).map_or(0, |group| group.rows().len()),
        }
    }

    /// The groups by key, so that nothing depends on the hash seed.
    pub(super) fn sorted(&self) -> Vec<(Row, &[Row])> {
        let groups = self.groups.iter().map(|(key, group)| (key.clone(), group.rows()));
        let mut groups: Vec<_> =
            groups.chain(self.whole.iter().map(|all| (Row::default(), all.rows()))).collect();
        groups.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        groups
    }
}

/// Rows in an order that depends on the trace alone and never on a hash seed.
#[derive(Clone, Debug)]
enum Group {
    One(Row),
    Few(Vec<Row>),
    Many(Box<HashedRows>),
}

/// Up to here, comparing every row is faster than hashing.
const FEW: usize = 8;

impl Group {
    #[inline]
    fn rows(&self) -> &[Row] {
        match self {
            Self::One(row) => std::slice::from_ref(row),
            Self::Few(rows) => rows,
            Self::Many(many) => &many.rows,
        }
    }

    #[inline]
    fn position(&self, row: &str) -> Option<usize> {
        match self {
            Self::Many(many) => many.position(row),
            _ => self.rows().iter().position(|stored| Borrow::<str>::borrow(stored) == row),
        }
    }

    fn swap_remove(&mut self, at: usize) {
        match self {
            Self::One(_) => *self = Self::Few(Vec::new()),
            Self::Few(rows) => drop(rows.swap_remove(at)),
            Self::Many(many) => many.swap_remove(at),
        }
    }

    fn insert(&mut self, row: &str) -> bool {
        if self.position(row).is_some() {
            return false;
        }
        let row = Row::from(row);
        match self {
            Self::One(first) => {
                let mut rows = Vec::with_capacity(3);
                rows.extend([std::mem::take(first), row]);
                *self = Self::Few(rows);
            }
            Self::Few(rows) if rows.len() < FEW => rows.push(row),
            Self::Few(rows) => {
                let mut many = Box::<HashedRows>::default();
                rows.drain(..).chain([row]).for_each(|row| many.push(row));
                *self = Self::Many(many);
            }
            Self::Many(many) => many.push(row),
        }
        true
    }
}

#[derive(Clone, Debug, Default)]
struct HashedRows {
    rows: Vec<Row>,
    positions: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl HashedRows {
    fn position(&self, row: &str) -> Option<usize> {
        let is_row = |at: &usize| Borrow::<str>::borrow(&self.rows[*at]) == row;
        self.positions.find(self.hasher.hash_one(row), is_row).copied()
    }

    fn push(&mut self, row: Row) {
        let rehash = |at: &usize| self.hasher.hash_one(&self.rows[*at]);
        self.positions.insert_unique(self.hasher.hash_one(&row), self.rows.len(), rehash);
        self.rows.push(row);
    }

    fn swap_remove(&mut self, at: usize) {
        let removed = self.hasher.hash_one(self.rows.swap_remove(at));
        if let Ok(entry) = self.positions.find_entry(removed, |position| *position == at) {
            entry.remove();
        }
        let Some(moved) = self.rows.get(at).map(|row| self.hasher.hash_one(row)) else { return };
        if let Some(position) = self.positions.find_mut(moved, |old| *old == self.rows.len()) {
            *position = at;
        }
    }
}

//! Rows grouped by some of their columns.

use crate::row::{Key, KeyColumns, Row};
use hashbrown::hash_map::EntryRef;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use std::borrow::Borrow;
use std::hash::BuildHasher;

/// For each key, the other columns of the rows that have it.
#[derive(Clone, Debug)]
pub(super) struct Index {
    pub(super) columns: KeyColumns,
    pub(super) groups: HashMap<Row, Group>,
}

impl Index {
    pub(super) fn new(columns: KeyColumns) -> Self {
        Self { columns, groups: HashMap::default() }
    }

    #[inline]
    pub(super) fn contains(&self, row: &[&str]) -> bool {
        let (key, rest) = self.columns.split(row);
        self.groups.get(&*key).is_some_and(|group| group.position(&rest).is_some())
    }

    pub(super) fn insert(&mut self, row: &[&str]) -> bool {
        let (key, rest) = self.columns.split(row);
        match self.groups.entry_ref(&*key) {
            EntryRef::Occupied(mut group) => group.get_mut().insert(rest),
            EntryRef::Vacant(place) => {
                place.insert_with_key(Row::from(&*key), Group::One(rest.into_row()));
                true
            }
        }
    }

    pub(super) fn remove(&mut self, row: &[&str]) -> bool {
        let (key, rest) = self.columns.split(row);
        let EntryRef::Occupied(mut group) = self.groups.entry_ref(&*key) else { return false };
        let Some(at) = group.get().position(&rest) else { return false };
        match group.get_mut() {
            Group::Few(rows) if rows.len() > 1 => drop(rows.swap_remove(at)),
            Group::Many(many) if many.rows.len() > 1 => many.swap_remove(at),
            _ => drop(group.remove()),
        }
        true
    }
}

/// One or more rows, in an order that depends on the trace alone and never on a hash seed.
#[derive(Clone, Debug)]
pub(super) enum Group {
    One(Row),
    Few(Vec<Row>),
    Many(Box<HashedRows>),
}

/// Up to here, comparing every row is faster than hashing.
const FEW: usize = 8;

impl Group {
    #[inline]
    pub(super) fn rows(&self) -> &[Row] {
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

    fn insert(&mut self, row: Key) -> bool {
        if self.position(&row).is_some() {
            return false;
        }
        let row = row.into_row();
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
pub(super) struct HashedRows {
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

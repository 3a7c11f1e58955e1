//! A set of rows that can be read as a slice.

use crate::row::Row;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::borrow::Borrow;
use std::hash::BuildHasher;

/// Its order depends on the insertions and removals alone, and never on a hash seed.
#[derive(Clone, Debug)]
pub(super) enum Group {
    One(Row),
    Few(Vec<Row>),
    Many(Box<HashedRows>),
}

/// Up to here, comparing every row is faster than hashing.
const FEW: usize = 8;
/// A cleared group keeps the memory for this many rows.
const KEPT: usize = 1024;

impl Group {
    pub(super) const EMPTY: Self = Self::Few(Vec::new());

    #[inline]
    pub(super) fn remove(&mut self, row: &str) -> bool {
        if self.rows().len() > FEW {
            self.hash();
        }
        self.position(row).map(|at| self.swap_remove(at)).is_some()
    }

    /// Keeps the memory of a small group.
    #[inline]
    pub(super) fn clear(&mut self) {
        match self {
            Self::Few(rows) if rows.capacity() <= KEPT => rows.clear(),
            _ => *self = Self::EMPTY,
        }
    }

    #[inline]
    pub(super) fn rows(&self) -> &[Row] {
        match self {
            Self::One(row) => std::slice::from_ref(row),
            Self::Few(rows) => rows,
            Self::Many(many) => &many.rows,
        }
    }

    #[inline]
    pub(super) fn position(&self, row: &str) -> Option<usize> {
        match self {
            Self::Many(many) => many.position(row),
            _ => self.rows().iter().position(|stored| Borrow::<str>::borrow(stored) == row),
        }
    }

    pub(super) fn swap_remove(&mut self, at: usize) {
        match self {
            Self::One(_) => *self = Self::EMPTY,
            Self::Few(rows) => drop(rows.swap_remove(at)),
            Self::Many(many) => many.swap_remove(at),
        }
    }

    pub(super) fn insert(&mut self, row: &str) -> bool {
        let is_new = self.position(row).is_none();
        if is_new {
            self.push(row.into());
        }
        is_new
    }

    /// Adds a row that is not there.
    #[inline]
    pub(super) fn push(&mut self, row: Row) {
        match self {
            Self::One(first) => {
                let mut rows = Vec::with_capacity(3);
                rows.extend([std::mem::take(first), row]);
                *self = Self::Few(rows);
            }
            Self::Few(rows) if rows.len() < FEW => rows.push(row),
            Self::Few(rows) => {
                rows.push(row);
                self.hash();
            }
            Self::Many(many) => many.push(row),
        }
    }

    /// As [`Group::push`], but leaves hashing to [`Group::remove`], which most deltas never need.
    #[inline]
    pub(super) fn append(&mut self, row: Row) {
        if let Self::Few(rows) = self { rows.push(row) } else { self.push(row) }
    }

    fn hash(&mut self) {
        if let Self::Few(rows) = self {
            let mut many = Box::<HashedRows>::default();
            rows.drain(..).for_each(|row| many.push(row));
            *self = Self::Many(many);
        }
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

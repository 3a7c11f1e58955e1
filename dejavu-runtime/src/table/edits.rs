//! Rows that are kept aside while a table is still being read.

use crate::row::{Key, Row};
use smallvec::SmallVec;

/// Changes to a table.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    pub(super) inserted: SmallVec<[Row; 2]>,
    pub(super) removed: SmallVec<[Row; 2]>,
}

impl Edits {
    #[inline]
    pub fn insert(&mut self, row: &[&str]) {
        self.inserted.push(Key::new(row).into_row());
    }

    #[inline]
    pub fn remove(&mut self, row: &[&str]) {
        self.removed.push(Key::new(row).into_row());
    }

    #[inline]
    pub fn clear(&mut self) {
        self.inserted.clear();
        self.removed.clear();
    }
}

/// The rows of a view that have to be tested again.
#[derive(Debug, Default)]
pub struct DirtyRows(SmallVec<[Row; Self::RECENT]>);

impl DirtyRows {
    /// One event tends to touch the same few rows for several reasons.
    const RECENT: usize = 8;

    #[inline]
    pub fn add(&mut self, row: &[&str]) {
        let row = Key::new(row).into_row();
        if !self.0.iter().rev().take(Self::RECENT).any(|recent| *recent == row) {
            self.0.push(row);
        }
    }

    #[inline]
    pub fn rows(&self) -> &[Row] {
        &self.0
    }
}

//! Gives each table the indexes that its readers and writers need, and no others.

use crate::plan::{Access, Change, Layout, Read, TableLayout};
use dejavu_runtime::Lifetime;
use itertools::Itertools;
use std::cmp::Reverse;

/// Everything that a plan does with one table.
#[derive(Default)]
pub(super) struct Demands {
    reads: Vec<Read>,
    /// The keys that rows are removed by.
    removal_keys: Vec<Vec<usize>>,
    loses_single_rows: bool,
}

impl Demands {
    pub(super) fn read(&mut self, read: Read) {
        if !self.reads.contains(&read) {
            self.reads.push(read);
        }
    }

    pub(super) fn change(&mut self, change: &Change) {
        match change {
            Change::Remove(pattern) if pattern.contains(&None) => {
                self.remove_by(pattern.iter().positions(Option::is_some).collect());
            }
            _ => self.loses_single_rows |= change.may_remove(),
        }
    }

    pub(super) fn remove_by(&mut self, key: Vec<usize>) {
        self.removal_keys.push(key);
    }

    pub(super) fn remove_rows(&mut self) {
        self.loses_single_rows = true;
    }

    pub(super) fn layout(&self, lifetime: Option<Lifetime>) -> Layout {
        if let [Read::Rows { key, access: Access::End(by, end), .. }] = self.reads.as_slice()
            && lifetime.is_none()
            && !self.loses_single_rows
            && self.removal_keys.iter().all(|removed| removed == key)
        {
            return Layout::Records { key: key.clone(), by: *by, end: *end };
        }
        let mut layout =
            TableLayout { lifetime, indexes: self.removal_keys.clone(), ..Default::default() };
        for read in &self.reads {
            match read {
                Read::Rows { key, access: Access::Index | Access::Count, .. }
                | Read::Set { key, .. } => layout.indexes.push(key.clone()),
                Read::Rows { key, access: Access::End(by, _), .. } => {
                    layout.rankings.push((key.clone(), *by))
                }
                _ => layout.logged |= read.log().is_some(),
            }
        }
        // The first index also answers whether a row is there, which small groups do fastest.
        layout.indexes = layout
            .indexes
            .into_iter()
            .unique()
            .sorted_by_key(|key| (Reverse(key.len()), key.clone()))
            .collect();
        layout.rankings = layout.rankings.into_iter().sorted().dedup().collect();
        Layout::Table(layout)
    }
}

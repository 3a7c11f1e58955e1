//! Rows grouped by some of their columns, in an order that depends on nothing but the rows.

use crate::cell::{is_number, rank};
use crate::row::{KeyColumns, Row};
use crate::value::Text;
use hashbrown::HashMap;
use hashbrown::hash_map::EntryRef;
use std::collections::BTreeSet;

/// One end of the numeric order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Least,
    Greatest,
}

/// Names a sorted index of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortedIndex {
    pub(super) position: usize,
    pub(super) columns: KeyColumns,
    pub(super) by: Option<usize>,
}

impl SortedIndex {
    /// The sorted index at `position` among those of its table. Sorted `by` a column, it leaves out the
    /// rows that have no number there.
    pub const fn new(position: usize, key: &[usize], by: Option<usize>) -> Self {
        Self { position, columns: KeyColumns::new(key), by }
    }
}

#[derive(Clone, Debug)]
pub(super) struct SortedGroups {
    pub(super) index: SortedIndex,
    /// No group here is empty.
    groups: HashMap<Row, BTreeSet<(Text, Row)>>,
}

impl SortedGroups {
    pub(super) fn new(index: SortedIndex) -> Self {
        Self { index, groups: HashMap::default() }
    }

    #[inline]
    pub(super) fn rows(&self, key: &str) -> impl DoubleEndedIterator<Item = &Row> + use<'_> {
        self.group(key).into_iter().flatten().map(|(_, row)| row)
    }

    #[inline]
    pub(super) fn end(&self, key: &str, end: End) -> Option<&Row> {
        let group = self.group(key)?;
        if end == End::Least { group.first() } else { group.last() }.map(|(_, row)| row)
    }

    #[inline]
    fn group(&self, key: &str) -> Option<&BTreeSet<(Text, Row)>> {
        if self.groups.is_empty() { None } else { self.groups.get(key) }
    }

    pub(super) fn put(&mut self, row: &[&str], present: bool) {
        let cell = self.index.by.map(|by| row[by]);
        if !cell.is_none_or(is_number) {
            return;
        }
        let (key, rest) = self.index.columns.split(row);
        let entry = (cell.map(rank).unwrap_or_default(), rest.into_row());
        if present {
            self.groups.entry(key.into_row()).or_default().insert(entry);
        } else if let EntryRef::Occupied(mut group) = self.groups.entry_ref(&*key) {
            group.get_mut().remove(&entry);
            if group.get().is_empty() {
                group.remove();
            }
        }
    }
}

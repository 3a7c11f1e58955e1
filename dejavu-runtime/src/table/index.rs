//! Rows grouped by some of their columns.

use super::group::Group;
use crate::row::{KeyColumns, Row};
use hashbrown::HashMap;
use hashbrown::hash_map::EntryRef;

/// Names an index of a table, which lists the rows of each key.
#[derive(Clone, Copy, Debug)]
pub struct Index {
    pub(super) position: usize,
    pub(super) columns: KeyColumns,
}

impl Index {
    /// The index at `position` among those of its table.
    pub const fn new(position: usize, key: &[usize]) -> Self {
        Self { position, columns: KeyColumns::new(key) }
    }
}

/// For each key, the other columns of the rows that have it.
#[derive(Clone, Debug)]
pub(super) struct Groups {
    pub(super) columns: KeyColumns,
    /// No group here is empty.
    groups: HashMap<Row, Group>,
    /// The one group of an index without key columns.
    whole: Option<Group>,
}

impl Groups {
    pub(super) fn new(columns: KeyColumns) -> Self {
        let whole = (columns.count() == 0).then_some(Group::EMPTY);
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
            return whole.remove(rest);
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
            Some(whole) => {
                let count = whole.rows().len();
                whole.clear();
                count
            }
            None => self.groups.remove(key).map_or(0, |group| group.rows().len()),
        }
    }

    /// Each row, as its key and the rest.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Row, &Row)> {
        let whole = self.whole.iter().map(|all| (&NO_KEY, all));
        self.groups
            .iter()
            .chain(whole)
            .flat_map(|(key, all)| all.rows().iter().map(move |it| (key, it)))
    }
}

static NO_KEY: Row = Row::EMPTY;

//! Rows ordered by a numeric column. A row with anything else there has no rank.

use crate::number::{Number, compare, is_number};
use crate::row::{Key, KeyColumns, Row};
use hashbrown::HashMap;
use hashbrown::hash_map::EntryRef;
use std::cmp::Ordering;
use std::collections::BTreeSet;

/// One end of the numeric order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Least,
    Greatest,
}

/// For each key, all its rows in order.
#[derive(Clone, Debug)]
pub(super) struct Ranking {
    pub(super) columns: KeyColumns,
    pub(super) by: usize,
    groups: HashMap<Row, BTreeSet<(Number, Row)>>,
}

impl Ranking {
    pub(super) fn new(columns: KeyColumns, by: usize) -> Self {
        Self { columns, by, groups: HashMap::default() }
    }

    pub(super) fn end(&self, key: &str, end: End) -> Option<&Row> {
        let group = self.groups.get(key)?;
        let (_, row) = if end == End::Least { group.first() } else { group.last() }?;
        Some(row)
    }

    pub(super) fn insert(&mut self, row: &[&str]) {
        let Some(number) = Number::parse(row[self.by]) else { return };
        let (key, rest) = self.columns.split(row);
        self.groups.entry(key.into_row()).or_default().insert((number, rest.into_row()));
    }

    pub(super) fn remove(&mut self, row: &[&str]) {
        let Some(number) = Number::parse(row[self.by]) else { return };
        let (key, rest) = self.columns.split(row);
        if let EntryRef::Occupied(mut group) = self.groups.entry_ref(&*key) {
            group.get_mut().remove(&(number, rest.into_row()));
            if group.get().is_empty() {
                group.remove();
            }
        }
    }
}

/// For each key, only the row at one end: all that is needed where rows leave a key together.
#[derive(Clone, Debug)]
pub(super) struct Records {
    pub(super) columns: KeyColumns,
    by: usize,
    end: End,
    pub(super) holders: HashMap<Row, Row>,
}

impl Records {
    pub(super) fn new(columns: KeyColumns, by: usize, end: End) -> Self {
        Self { columns, by, end, holders: HashMap::default() }
    }

    #[inline]
    pub(super) fn insert(&mut self, row: &[&str]) {
        let key = Key::pack(self.columns.inside(row));
        let rest = || Key::pack(self.columns.outside(row)).into_row();
        match self.holders.entry_ref(&*key) {
            EntryRef::Occupied(mut holder) => {
                let position = self.columns.outside(&row[..self.by]).count();
                let record = holder.get().unpack(row.len() - self.columns.len()).nth(position);
                let better =
                    if self.end == End::Least { Ordering::Less } else { Ordering::Greater };
                if compare(row[self.by], record.unwrap_or_default()) == Some(better) {
                    holder.insert(rest());
                }
            }
            EntryRef::Vacant(place) if is_number(row[self.by]) => {
                place.insert_with_key(Row::from(&*key), rest());
            }
            EntryRef::Vacant(_) => {}
        }
    }
}

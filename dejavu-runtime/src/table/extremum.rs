//! A relation of which only the least or the greatest number for each key is kept.

use super::edits::Edits;
use super::sorted::End;
use crate::cell::{Type, compare, is_number};
use crate::meter::Meter;
use crate::row::{Key, KeyColumns, Row, Types, Values};
use hashbrown::HashMap;
use hashbrown::hash_map::EntryRef;

/// For each key, the row at one end of a column: all that is needed where rows leave a key together.
#[derive(Clone, Debug)]
pub struct Extremum {
    pub(super) types: Types,
    pub(super) columns: KeyColumns,
    by: usize,
    end: End,
    pub(super) rows: HashMap<Row, Row>,
    pub(super) meter: Meter,
}

impl Extremum {
    pub fn new(types: &[Type], key: &[usize], by: usize, end: End) -> Self {
        let (types, columns) = (Types(types.into()), KeyColumns::new(key));
        Self { types, columns, by, end, rows: HashMap::default(), meter: Meter::default() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The open columns of the key's row, if it has one.
    #[inline]
    pub fn rows(&self, key: &[&str]) -> &[Row] {
        let _lap = self.meter.lap();
        self.rows.get(&*self.columns.key(key)).map_or(&[], std::slice::from_ref)
    }

    /// Of rows with the same number, it keeps the one that a sorted index would have at that end.
    #[inline]
    pub fn insert(&mut self, row: &[&str]) {
        let cell = row[self.by];
        if !is_number(cell) {
            return;
        }
        let _lap = self.meter.lap();
        let key = Key::pack(self.columns.inside(row));
        let rest = || Key::pack(self.columns.outside(row)).into_row();
        match self.rows.entry_ref(&*key) {
            EntryRef::Occupied(mut kept) => {
                let position = self.columns.outside(&row[..self.by]).count();
                let old = kept.get().unpack(row.len() - self.columns.count()).nth(position);
                let order =
                    compare(cell, old.unwrap_or_default()).then_with(|| rest().cmp(kept.get()));
                if if self.end == End::Least { order.is_lt() } else { order.is_gt() } {
                    kept.insert(rest());
                }
            }
            EntryRef::Vacant(place) => _ = place.insert_with_key(Row::from(&*key), rest()),
        }
    }

    #[inline]
    pub fn remove_all(&mut self, key: &[&str]) {
        let _lap = self.meter.lap();
        self.rows.remove(&*self.columns.key(key));
    }

    /// Makes the insertions. No single row can be removed, since the next one is not kept.
    pub fn apply(&mut self, edits: &Edits) {
        assert!(edits.removed.is_empty(), "rows leave an extremum table by their key");
        edits.inserted.iter().for_each(|row| self.insert_packed(row));
    }

    pub(super) fn insert_packed(&mut self, row: &Row) {
        self.insert(&row.unpack(self.types.arity()).collect::<Values>());
    }
}

//! Relations that hold a set for each key.

use super::{Codes, Column, Set, Slot, Usage};
use crate::relation::{Content, Relation, Size};
use crate::row::{Key, KeyColumns, Row, Values};
use crate::{Meter, Table, Text};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// For each value of the key columns, a set whose slots are the other columns.
/// With no key columns, that is one BDD.
#[derive(Clone, Debug)]
pub struct SetMap {
    arity: usize,
    key: KeyColumns,
    /// No set here is empty.
    sets: HashMap<Row, Set>,
    set_bytes: usize,
    meter: Meter,
}

impl SetMap {
    pub fn new(arity: usize, key: &[usize]) -> Self {
        let key = KeyColumns::new(key);
        Self { arity, key, sets: HashMap::default(), set_bytes: 0, meter: Meter::default() }
    }

    #[inline]
    pub fn contains(&self, row: &[&str], codes: &Codes) -> bool {
        let _lap = self.meter.lap();
        let rest = codes.look_up(&self.key.outside(row).collect::<Values>());
        self.sets.get(&*Key::pack(self.key.inside(row))).is_some_and(|set| set.contains(&rest))
    }

    /// The rows that match, as a set over the variables among `columns`.
    #[inline]
    pub fn select(&self, columns: &[Column], codes: &mut Codes) -> Set {
        let _lap = self.meter.lap();
        let rest: SmallVec<[Column; 4]> = self.key.outside(columns).collect();
        match self.key.inside(columns).map(Column::value).collect::<Option<Values>>() {
            Some(key) => {
                self.sets.get(&*Key::new(&key)).map_or(Set::EMPTY, |set| set.select(&rest, codes))
            }
            None => self.gather(&self.key.inside(columns).collect::<Vec<_>>(), &rest, codes),
        }
    }

    /// A read that leaves a key column open has to visit every key.
    fn gather(&self, key: &[Column], rest: &[Column], codes: &mut Codes) -> Set {
        Set::union_of(self.sorted().into_iter().map(|(stored, set)| {
            let pairs = key.iter().zip(stored.unpack(key.len()));
            pairs.fold(set.select(rest, codes), |set, (column, value)| match *column {
                Column::Value(wanted) => set.and(&Set::everything_if(wanted == value)),
                Column::Variable(slot) => set.and(&Set::single(slot, value, codes)),
            })
        }))
    }

    /// Replaces the set of a key.
    pub fn assign(&mut self, key: &[&str], set: Set) {
        let started = self.meter.start();
        self.set_bytes += set.bytes();
        let replaced = match set.is_empty() {
            true => self.sets.remove(&*Key::new(key)),
            false => self.sets.insert(Key::new(key).into_row(), set),
        };
        self.set_bytes -= replaced.map_or(0, |set| set.bytes());
        self.meter.stop(started);
    }

    /// Keeps this relation, which has no key, equal to a logged table.
    pub fn follow(&mut self, table: &Table, codes: &mut Codes) {
        let slots: SmallVec<[Slot; 4]> = (0..self.arity as Slot).collect();
        for row in table.lost().iter().chain(table.gained()) {
            let set = self.sets.get("").cloned().unwrap_or(Set::EMPTY);
            let single = Set::of_row(&slots, row, codes);
            let present = table.contains(&row.unpack(self.arity).collect::<Values>());
            self.assign(&[], if present { set.or(&single) } else { set.without(&single) });
        }
    }

    /// By key, so that nothing depends on the hash seed.
    fn sorted(&self) -> Vec<(&Row, &Set)> {
        let mut sets: Vec<_> = self.sets.iter().collect();
        sets.sort_unstable_by_key(|(key, _)| *key);
        sets
    }

    fn key_columns(&self) -> Vec<usize> {
        (0..self.arity).filter(|&column| self.key.has(column)).collect()
    }
}

impl Relation for SetMap {
    fn size(&self) -> Size {
        let rows = self.sets.len();
        Size { rows, bytes: rows * 2 * size_of::<(Row, Set)>() + self.set_bytes }
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn show(&self, codes: &Codes) -> Vec<String> {
        let lines = self.sets.iter().flat_map(|(key, set)| {
            set.show(self.arity - self.key.len(), codes, |rest| {
                let (mut key, mut rest) = (key.unpack(self.key.len()), rest.iter().copied());
                let value = |at| if self.key.has(at) { key.next() } else { rest.next().flatten() };
                (0..self.arity).map(value).collect()
            })
        });
        lines.collect()
    }

    fn save(&self) -> Content {
        let saved = |(key, set): (&Row, &Set)| (key.to_texts(self.key.len()), set.save());
        let sets = self.sorted().into_iter().map(saved).collect();
        Content::Sets { key_columns: self.key_columns(), sets }
    }

    fn load(&mut self, content: Content) -> Option<()> {
        let Content::Sets { key_columns, sets } = content else { return None };
        (key_columns == self.key_columns()).then_some(())?;
        sets.into_iter().try_for_each(|(key, set)| {
            let set = Set::load(set, self.arity - self.key.len())?;
            let key: Values = key.iter().map(Text::as_str).collect();
            (key.len() == self.key.len()).then(|| self.assign(&key, set))
        })
    }

    fn mark_used(&self, usage: &mut Usage) {
        self.sets.values().for_each(|set| usage.mark(set));
    }
}

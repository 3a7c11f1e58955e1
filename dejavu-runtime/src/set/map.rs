//! Relations that hold a set for each key.

use super::algebra::{Column, Set};
use super::codes::Codes;
use super::sweep::Usage;
use crate::context::Context;
use crate::meter::Meter;
use crate::relation::{Relation, Size};
use crate::row::{Key, KeyColumns, Row, Values};
use crate::state::Content;
use crate::table::Table;
use crate::value::Text;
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

    /// Keeps this relation, which has no key, equal to a table that has a delta.
    pub fn follow(&mut self, table: &Table, codes: &mut Codes) {
        let columns: SmallVec<[_; 4]> = (0..).zip(table.types.0.iter().copied()).collect();
        let [lost, gained] = [table.lost(), table.gained()]
            .map(|rows| Set::union_of(rows.iter().map(|row| Set::of_row(&columns, row, codes))));
        let old = self.sets.get("").unwrap_or(&Set::EMPTY).clone();
        self.assign(&[], old.without(&lost).or(&gained));
    }

    /// By key, so that nothing depends on the hash seed.
    fn sorted(&self) -> Vec<(&Row, &Set)> {
        let mut sets: Vec<_> = self.sets.iter().collect();
        sets.sort_unstable_by_key(|(key, _)| *key);
        sets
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

    fn show(&self, Context { codes, .. }: &Context) -> Vec<String> {
        let lines = self.sets.iter().flat_map(|(key, set)| {
            set.show(self.arity - self.key.count(), codes, |rest| {
                let (mut key, mut rest) = (key.unpack(self.key.count()), rest.iter().copied());
                let value = |at| if self.key.has(at) { key.next() } else { rest.next().flatten() };
                (0..self.arity).map(value).collect()
            })
        });
        lines.collect()
    }

    fn save(&self) -> Content {
        let saved = |(key, set): (&Row, &Set)| {
            (key.unpack(self.key.count()).map(Text::from).collect(), set.save())
        };
        let sets = self.sorted().into_iter().map(saved).collect();
        Content::Sets { key_columns: self.key.iter().collect(), sets }
    }

    fn load(&mut self, content: Content) -> Option<()> {
        let Content::Sets { key_columns, sets } = content else { return None };
        self.key.iter().eq(key_columns).then_some(())?;
        sets.into_iter().try_for_each(|(key, set)| {
            let set = Set::load(set, self.arity - self.key.count())?;
            let key: Values = key.iter().map(Text::as_str).collect();
            (key.len() == self.key.count()).then(|| self.assign(&key, set))
        })
    }

    fn mark_used(&self, usage: &mut Usage) {
        self.sets.values().for_each(|set| usage.mark(set));
    }
}

//! A state as every format stores it, whatever becomes of the types in memory.
//!
//! Variants may be added at the end of an enum. Any other change needs a new format.

use crate::{Content, SavedSet, State, Text, Time};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredState {
    steps: u64,
    time: i128,
    codes: Vec<Option<Text>>,
    relations: Vec<(String, Relation)>,
}

#[derive(Serialize, Deserialize)]
enum Relation {
    Rows(Vec<Vec<Text>>),
    TimedRows(Vec<(i128, Vec<Text>)>),
    Sets(Vec<usize>, Vec<(Vec<Text>, Set)>),
    TimedSets(Vec<(i128, Set)>),
}

#[derive(Serialize, Deserialize)]
enum Set {
    Constant(bool),
    Runs(u16, Vec<u32>),
    Diagram(Vec<(u16, u8, u32, u32)>),
}

impl StoredState {
    pub fn state(self) -> Option<State> {
        let Self { steps, time, codes, relations } = self;
        let relations = relations.into_iter().map(|(formula, it)| Some((formula, it.content()?)));
        let (time, relations) = (Time::from_ticks(time).ok()?, relations.collect::<Option<_>>()?);
        Some(State { steps, time, codes, relations })
    }
}

impl From<State> for StoredState {
    fn from(State { steps, time, codes, relations }: State) -> Self {
        Self { steps, time: time.ticks(), codes, relations: converted(relations) }
    }
}

impl From<Content> for Relation {
    fn from(content: Content) -> Self {
        match content {
            Content::Rows(rows) => Self::Rows(rows),
            Content::TimedRows(rows) => Self::TimedRows(to_ticks(rows)),
            Content::Sets { key_columns, sets } => Self::Sets(key_columns, converted(sets)),
            Content::TimedSets(sets) => Self::TimedSets(to_ticks(converted(sets))),
        }
    }
}

impl Relation {
    fn content(self) -> Option<Content> {
        Some(match self {
            Self::Rows(rows) => Content::Rows(rows),
            Self::TimedRows(rows) => Content::TimedRows(from_ticks(rows)?),
            Self::Sets(key_columns, sets) => Content::Sets { key_columns, sets: converted(sets) },
            Self::TimedSets(sets) => Content::TimedSets(from_ticks(converted(sets))?),
        })
    }
}

impl From<SavedSet> for Set {
    fn from(set: SavedSet) -> Self {
        match set {
            SavedSet::Constant(value) => Self::Constant(value),
            SavedSet::Runs { slot, bounds } => Self::Runs(slot, bounds),
            SavedSet::Diagram(nodes) => Self::Diagram(nodes),
        }
    }
}

impl From<Set> for SavedSet {
    fn from(set: Set) -> Self {
        match set {
            Set::Constant(value) => Self::Constant(value),
            Set::Runs(slot, bounds) => Self::Runs { slot, bounds },
            Set::Diagram(nodes) => Self::Diagram(nodes),
        }
    }
}

fn converted<K, A, B: From<A>>(pairs: Vec<(K, A)>) -> Vec<(K, B)> {
    pairs.into_iter().map(|(key, value)| (key, value.into())).collect()
}

fn to_ticks<V>(pairs: Vec<(Time, V)>) -> Vec<(i128, V)> {
    pairs.into_iter().map(|(time, value)| (time.ticks(), value)).collect()
}

fn from_ticks<V>(pairs: Vec<(i128, V)>) -> Option<Vec<(Time, V)>> {
    pairs.into_iter().map(|(ticks, value)| Some((Time::from_ticks(ticks).ok()?, value))).collect()
}

//! What every stored relation offers to profiles, debugging and checkpoints.

use crate::{Codes, Meter, SavedSet, Text, Time, Usage};

/// A stored relation, in any layout.
pub trait Relation {
    fn size(&self) -> Size;

    fn meter(&self) -> &Meter;

    /// The contents for people to read, a line for each row.
    fn show(&self, codes: &Codes) -> Vec<String>;

    fn save(&self) -> Content;

    /// Fills an empty relation and logs that as a change, or gives `None` if `content` does not suit it.
    fn load(&mut self, content: Content) -> Option<()>;

    /// Marks the codes that this relation tells apart from an unseen value.
    fn mark_used(&self, _usage: &mut Usage) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Rows of a table; keys or slices of a relation that holds sets.
    pub rows: usize,
    /// An estimate.
    pub bytes: usize,
}

/// The contents of a relation, without indexes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Rows(Vec<Vec<Text>>),
    /// Oldest first, each with the time at which its life began.
    TimedRows(Vec<(Time, Vec<Text>)>),
    /// For each key, the set over the other columns.
    Sets {
        key_columns: Vec<usize>,
        sets: Vec<(Vec<Text>, SavedSet)>,
    },
    /// Disjoint sets, oldest first.
    TimedSets(Vec<(Time, SavedSet)>),
}

/// Writes `("a", *)`, where `None` is an unseen value.
pub(crate) fn show_row<'a>(values: impl Iterator<Item = Option<&'a str>>) -> String {
    let show = |value: Option<&str>| value.map_or("*".into(), |text| format!("{text:?}"));
    format!("({})", values.map(show).collect::<Vec<_>>().join(", "))
}

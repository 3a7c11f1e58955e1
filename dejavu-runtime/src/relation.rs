//! What every stored relation offers to profiles, debugging and checkpoints.

use crate::context::Context;
use crate::meter::Meter;
use crate::state::Content;
use std::time::Duration;

/// A stored relation, in any layout.
pub trait Relation {
    fn size(&self) -> Size;

    fn meter(&self) -> &Meter;

    /// The contents for people to read, a line for each row.
    fn show(&self, context: &Context) -> Vec<String>;

    fn save(&self) -> Content;

    /// Fills an empty relation and logs that as a change, or gives `None` if `content` does not suit it.
    fn load(&mut self, content: Content) -> Option<()>;

    /// Marks the codes that this relation tells apart from an unseen value.
    #[cfg(feature = "sets")]
    fn mark_used(&self, _usage: &mut crate::set::Usage) {}
}

/// What a stored relation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    pub name: &'a str,
    pub formula: &'a str,
    /// A hash of its definition and its columns. A relation that follows from the others, like an
    /// index, has none, and is not saved.
    pub key: Option<u64>,
}

impl<'a> Label<'a> {
    pub fn saved(name: &'a str, formula: &'a str, key: u64) -> Self {
        Self { name, formula, key: Some(key) }
    }

    pub fn derived(name: &'a str, formula: &'a str) -> Self {
        Self { name, formula, key: None }
    }
}

/// The size of one stored relation, and the time spent reading and writing it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelationReport {
    pub name: String,
    pub formula: String,
    pub rows: usize,
    /// An estimate.
    pub bytes: usize,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Rows of a table; keys or slices of a relation that holds sets.
    pub rows: usize,
    /// An estimate.
    pub bytes: usize,
}

/// Writes `("a", *)`, where `None` is an unseen value.
pub(crate) fn show_row<'a>(values: impl Iterator<Item = Option<&'a str>>) -> String {
    let show = |value: Option<&str>| value.map_or("*".into(), |text| format!("{text:?}"));
    format!("({})", values.map(show).collect::<Vec<_>>().join(", "))
}

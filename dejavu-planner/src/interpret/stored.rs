//! The runtime's relations, chosen while the program runs.

use crate::plan::{self, Layout};
use dejavu_runtime::{
    Edits, Extremum, Flag, Index, KeyColumns, Relation, Set, SetMap, SetWindow, SortedIndex, Table,
};

#[derive(Clone, Debug)]
pub(super) enum Stored {
    Flag(Flag),
    Table(Box<Table>),
    Extremum(Box<Extremum>),
    Sets(Box<SetMap>),
    SetWindow(Box<SetWindow>),
}

impl Stored {
    pub(super) fn new(plan::Relation { layout, types, .. }: &plan::Relation) -> Self {
        let list = |key: &KeyColumns| Vec::from_iter(key.iter());
        match layout {
            Layout::Flag => Self::default(),
            Layout::Extremum { key, by, end } => {
                Self::Extremum(Extremum::new(types, &list(key), *by, *end).into())
            }
            Layout::Sets { key } => Self::Sets(SetMap::new(types.len(), &list(key)).into()),
            Layout::SetWindow(lifetime) => {
                Self::SetWindow(SetWindow::new(types.len(), *lifetime).into())
            }
            Layout::Table(layout) => {
                let mut table =
                    layout.lifetime.map_or(Table::new(types), |it| Table::expiring(types, it));
                for (position, key) in layout.indexes.iter().enumerate() {
                    table = table.indexed(Index::new(position, &list(key)));
                }
                for (position, (key, by)) in layout.sorted.iter().enumerate() {
                    table = table.sorted(SortedIndex::new(position, &list(key), *by));
                }
                Self::Table(Box::new(if layout.has_delta { table.with_delta() } else { table }))
            }
        }
    }

    #[inline]
    pub(super) fn table(&self) -> &Table {
        let Self::Table(table) = self else { unreachable!("the plan takes rows from tables only") };
        table
    }

    #[inline]
    pub(super) fn apply(&mut self, edits: &Edits) {
        match self {
            Self::Table(table) => table.apply(edits),
            Self::Extremum(table) => table.apply(edits),
            _ => unreachable!("the plan edits tables only"),
        }
    }

    pub(super) fn relation(&self) -> &dyn Relation {
        match self {
            Self::Flag(flag) => flag,
            Self::Table(table) => &**table,
            Self::Extremum(table) => &**table,
            Self::Sets(sets) => &**sets,
            Self::SetWindow(window) => &**window,
        }
    }

    pub(super) fn relation_mut(&mut self) -> &mut dyn Relation {
        match self {
            Self::Flag(flag) => flag,
            Self::Table(table) => &mut **table,
            Self::Extremum(table) => &mut **table,
            Self::Sets(sets) => &mut **sets,
            Self::SetWindow(window) => &mut **window,
        }
    }
}

impl Default for Stored {
    fn default() -> Self {
        Self::Flag(Flag::default())
    }
}

#[inline]
pub(super) fn index(table: &Table, key: KeyColumns) -> Index {
    table.index(key).expect("the plan has an index for each key that it uses")
}

#[inline]
pub(super) fn sorted_index(table: &Table, key: KeyColumns, by: Option<usize>) -> SortedIndex {
    table.sorted_index(key, by).expect("the plan has an index for each order that it uses")
}

/// The value of a local.
#[derive(Clone, Debug)]
pub(super) enum Computed {
    Truth(bool),
    Edits(Edits),
    Set(Set),
}

impl Computed {
    pub(super) fn truth(&self) -> bool {
        let Self::Truth(truth) = self else { unreachable!("a local keeps its type") };
        *truth
    }

    pub(super) fn edits(&self) -> &Edits {
        let Self::Edits(edits) = self else { unreachable!("a local keeps its type") };
        edits
    }

    pub(super) fn set(&self) -> &Set {
        let Self::Set(set) = self else { unreachable!("a local keeps its type") };
        set
    }
}

//! The runtime's relations, chosen while the program runs.

use crate::plan::{self, Layout};
use dejavu_runtime::{Flag, Relation, SetMap, SetWindow, Table};

#[derive(Clone, Debug)]
pub(super) enum Stored {
    Flag(Flag),
    Table(Box<Table>),
    Sets(Box<SetMap>),
    SetWindow(Box<SetWindow>),
}

impl Stored {
    pub(super) fn new(relation: &plan::Relation) -> Self {
        let arity = relation.columns.len();
        match &relation.layout {
            Layout::Flag => Self::default(),
            Layout::Records { key, by, end } => {
                Self::Table(Table::records(arity, key, *by, *end).into())
            }
            Layout::Sets { key } => Self::Sets(SetMap::new(arity, key).into()),
            Layout::SetWindow(lifetime) => Self::SetWindow(SetWindow::new(arity, *lifetime).into()),
            Layout::Table(layout) => {
                let table =
                    layout.lifetime.map_or(Table::new(arity), |life| Table::expiring(arity, life));
                let table = layout.indexes.iter().fold(table, |table, key| table.indexed(key));
                let table =
                    layout.rankings.iter().fold(table, |table, (key, by)| table.ranked(key, *by));
                Self::Table(Box::new(if layout.logged { table.logged() } else { table }))
            }
        }
    }

    #[inline]
    pub(super) fn table(&self) -> &Table {
        let Self::Table(table) = self else { unreachable!("the plan takes rows from tables only") };
        table
    }

    pub(super) fn relation(&self) -> &dyn Relation {
        match self {
            Self::Flag(flag) => flag,
            Self::Table(table) => &**table,
            Self::Sets(sets) => &**sets,
            Self::SetWindow(window) => &**window,
        }
    }

    pub(super) fn relation_mut(&mut self) -> &mut dyn Relation {
        match self {
            Self::Flag(flag) => flag,
            Self::Table(table) => &mut **table,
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

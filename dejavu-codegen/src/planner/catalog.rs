//! Every relation that the planner has considered. Only those that are read reach the plan.

use crate::formula::{Formula, Predicate, Term, Variable};
use crate::plan::{Derivation, Local, RelationId};
use indexmap::IndexMap;
use std::ops::{Index, IndexMut};

/// What a relation is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// The finite part of a definition over the parameters in a bit mask.
    Part(usize, u64),
    /// A whole definition, as sets.
    Sets(usize),
    /// What has just left this window.
    Expired(RelationId),
    /// The rows that satisfy this canonical formula.
    View(Formula),
    Mirror(RelationId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    Flag,
    Table(Population),
    Sets,
}

/// How many rows to expect in a table, fewest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Population {
    /// Those of the last step.
    Transient,
    /// Those that are current: rows also leave.
    Current,
    /// All that there ever were.
    Growing,
}

pub(super) struct Entry {
    pub(super) columns: Vec<Variable>,
    pub(super) storage: Storage,
    /// The formula of a view, over `columns`.
    pub(super) formula: Option<Formula>,
    pub(super) derivation: Option<Derivation>,
    /// A table over some of the same columns that has a row for each row of this one.
    pub(super) within: Option<RelationId>,
}

impl Entry {
    pub(super) fn new(columns: Vec<Variable>, storage: Storage) -> Self {
        Self { columns, storage, formula: None, derivation: None, within: None }
    }
}

#[derive(Default)]
pub(super) struct Catalog {
    entries: IndexMap<Role, Entry>,
    pub(super) locals: usize,
}

impl Catalog {
    pub(super) fn find(&self, role: &Role) -> Option<RelationId> {
        self.entries.get_index_of(role).map(RelationId)
    }

    pub(super) fn find_or_add(&mut self, role: Role, entry: impl FnOnce() -> Entry) -> RelationId {
        let place = self.entries.entry(role);
        let id = RelationId(place.index());
        place.or_insert_with(entry);
        id
    }

    pub(super) fn role(&self, id: RelationId) -> &Role {
        self.entries.get_index(id.0).expect("ids come from this catalog").0
    }

    pub(super) fn is_view(&self, id: RelationId) -> bool {
        matches!(self.role(id), Role::View(_))
    }

    /// For an atom whose rows can be listed, how many there may be.
    pub(super) fn population(&self, predicate: Predicate) -> Option<Population> {
        match predicate {
            Predicate::Gained(_) | Predicate::Lost(_) => Some(Population::Transient),
            Predicate::Stored(id) => match self[id].storage {
                Storage::Table(population) => Some(population),
                Storage::Flag | Storage::Sets => None,
            },
            _ => None,
        }
    }

    pub(super) fn holds_sets(&self, predicate: Predicate) -> bool {
        matches!(predicate, Predicate::Stored(id) if self[id].storage == Storage::Sets)
    }

    /// No table holds an unseen value.
    pub(super) fn rules_out(&self, predicate: Predicate, terms: &[Term]) -> bool {
        self.population(predicate).is_some() && terms.iter().any(Term::is_unseen)
    }

    pub(super) fn new_local(&mut self) -> Local {
        self.locals += 1;
        Local(self.locals - 1)
    }
}

impl Index<RelationId> for Catalog {
    type Output = Entry;

    fn index(&self, id: RelationId) -> &Entry {
        &self.entries[id.0]
    }
}

impl IndexMut<RelationId> for Catalog {
    fn index_mut(&mut self, id: RelationId) -> &mut Entry {
        &mut self.entries[id.0]
    }
}

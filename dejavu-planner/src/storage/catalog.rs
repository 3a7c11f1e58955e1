//! The planner's symbol table: every relation, variable and local that it has considered.
//!
//! Entries are only added, and each means the same in every draft of a plan. So a draft that is given
//! up leaves nothing to undo, and only the relations that the chosen one reads reach the plan.

use crate::history::{DefinitionId, History};
use crate::plan::{Derivation, Local, RelationId};
use dejavu_logic::{Atom, Comparison, Term, Variable, Variables};
use dejavu_syntax::Fingerprint;
use indexmap::IndexMap;
use std::convert::Infallible;
use std::ops::{Index, IndexMut};

pub type Formula = dejavu_logic::Formula<Stored>;

/// What an atom asks once definitions have their relations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stored {
    Compare(Comparison),
    Row(RelationId),
    /// A row of the relation's delta.
    Gained(RelationId),
    Lost(RelationId),
    HasPrevious,
    PreviousWithin(u64),
}

impl Stored {
    pub fn is_row(self) -> bool {
        matches!(self, Self::Row(_))
    }
}

impl Atom for Stored {
    type Temporal = Infallible;

    const COMPARE: fn(Comparison) -> Self = Self::Compare;

    fn comparison(self) -> Option<Comparison> {
        if let Self::Compare(comparison) = self { Some(comparison) } else { None }
    }

    fn event(self) -> Option<usize> {
        None
    }
}

/// What a relation is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The finite part of a definition over the parameters in a bit mask.
    Part(DefinitionId, u64),
    /// A whole definition, as sets.
    Sets(DefinitionId),
    /// What has just left this window.
    Expired(RelationId),
    /// The rows that satisfy this canonical formula.
    View(Formula),
    /// The rows of this table, as one set.
    Mirror(RelationId),
}

impl Role {
    /// Identifies a relation in checkpoints, so this must never change. A derived one has no key.
    pub fn key(&self, history: &History) -> Option<u64> {
        match *self {
            Self::Part(definition, mask) => Some(Fingerprint::of(&[history[definition].key, mask])),
            Self::Sets(definition) => Some(Fingerprint::of(&[history[definition].key])),
            Self::Expired(_) | Self::View(_) | Self::Mirror(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Flag,
    Table(Population),
    Sets,
}

/// How many rows to expect in a table, fewest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Population {
    /// Those of the last step.
    Transient,
    /// Those that are current: rows also leave.
    Current,
    /// All that there ever were.
    Growing,
}

pub struct Entry {
    pub columns: Vec<Variable>,
    pub storage: Storage,
    /// The formula of a view, over `columns`.
    pub formula: Option<Formula>,
    pub derivation: Option<Derivation>,
    /// A table over some of the same columns that has a row for each row of this one.
    pub within: Option<RelationId>,
}

impl Entry {
    pub fn new(columns: Vec<Variable>, storage: Storage) -> Self {
        Self { columns, storage, formula: None, derivation: None, within: None }
    }
}

pub struct Catalog {
    pub variables: Variables,
    entries: IndexMap<Role, Entry>,
    pub locals: usize,
}

impl Catalog {
    pub fn new(variables: Variables) -> Self {
        Self { variables, entries: IndexMap::new(), locals: 0 }
    }

    /// The definition that a relation holds, unless it is derived.
    pub fn definition(&self, id: RelationId) -> Option<DefinitionId> {
        if let Role::Part(it, _) | Role::Sets(it) = *self.role(id) { Some(it) } else { None }
    }

    /// The atom for a row of a relation, over its own columns.
    pub fn own_row(&self, id: RelationId) -> Formula {
        Formula::atom(Stored::Row(id), Term::all(&self[id].columns))
    }

    pub fn find(&self, role: &Role) -> Option<RelationId> {
        self.entries.get_index_of(role).map(RelationId)
    }

    pub fn find_or_add(&mut self, role: Role, entry: impl FnOnce() -> Entry) -> RelationId {
        let place = self.entries.entry(role);
        let id = RelationId(place.index());
        place.or_insert_with(entry);
        id
    }

    pub fn role(&self, id: RelationId) -> &Role {
        self.entries.get_index(id.0).expect("ids come from this catalog").0
    }

    pub fn is_view(&self, id: RelationId) -> bool {
        matches!(self.role(id), Role::View(_))
    }

    /// For an atom whose rows can be listed, how many there may be.
    pub fn population(&self, predicate: Stored) -> Option<Population> {
        match predicate {
            Stored::Gained(_) | Stored::Lost(_) => Some(Population::Transient),
            Stored::Row(id) => match self[id].storage {
                Storage::Table(population) => Some(population),
                Storage::Flag | Storage::Sets => None,
            },
            Stored::Compare(_) | Stored::HasPrevious | Stored::PreviousWithin(_) => None,
        }
    }

    pub fn holds_sets(&self, predicate: Stored) -> bool {
        matches!(predicate, Stored::Row(id) if self[id].storage == Storage::Sets)
    }

    /// No table holds an unseen value.
    pub fn rules_out(&self, predicate: Stored, terms: &[Term]) -> bool {
        self.population(predicate).is_some() && terms.iter().any(Term::is_unseen)
    }

    pub fn new_local(&mut self) -> Local {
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

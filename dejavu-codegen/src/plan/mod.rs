//! The plan: what to store, and what to do at each event. It is plain data, and both back ends
//! follow it step by step.

mod describe;
mod query;
mod reads;

pub use query::*;
pub use reads::Read;

use dejavu_runtime::{End, Lifetime, Signature};
use std::collections::BTreeMap;

/// A compiled spec.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) signature: Signature,
    /// Each property as the spec has it.
    pub(crate) property_texts: Vec<String>,
    /// In snake case, and unique.
    pub(crate) property_identifiers: Vec<String>,
    pub(crate) relations: BTreeMap<RelationId, Relation>,
    /// Fills the derived relations, once the others have been loaded.
    pub(crate) derivation: Vec<Op>,
    /// In the order of the signature.
    pub(crate) events: Vec<Event>,
    pub(crate) idlers: Vec<Idler>,
    /// Whether idlers run only when due, and end with [`Op::Rest`].
    pub(crate) has_agenda: bool,
    /// One more than the greatest [`Local`].
    pub(crate) locals: usize,
    /// Whether any op uses [`Operand::Step`].
    pub(crate) numbers_steps: bool,
}

impl Plan {
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.signature.time_bound.is_some()
    }

    /// Whether values get codes, which have to be swept.
    pub(crate) fn has_codes(&self) -> bool {
        let ops = self.events.iter().map(|event| &event.ops);
        let ops = ops.chain(self.idlers.iter().map(|idler| &idler.ops)).flatten();
        let views = self.relations.values().flat_map(Relation::reads);
        self.relations.values().any(|relation| relation.layout.holds_sets())
            || ops.flat_map(Op::reads).chain(views).any(|read| read == Read::Codes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationId(pub(crate) usize);

#[derive(Clone, Debug)]
pub struct Relation {
    /// In snake case, and unique in the plan.
    pub name: String,
    pub columns: Vec<String>,
    /// What the relation holds, in QTL. A checkpoint files the contents under this text.
    pub formula: String,
    pub layout: Layout,
    /// Whether it holds only what the last event or two brought.
    pub has_few_rows: bool,
    /// A column of event numbers, which the other columns determine.
    pub stamp: Option<usize>,
    /// Whether a checkpoint needs it.
    pub is_saved: bool,
    /// How to catch up with its sources, for a relation that only serves to speed up reads.
    pub derivation: Option<Derivation>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    Flag,
    Table(TableLayout),
    /// For each key, the row at one end of column `by`.
    Records {
        key: Vec<usize>,
        by: usize,
        end: End,
    },
    Sets {
        key: Vec<usize>,
    },
    SetWindow(Lifetime),
}

impl Layout {
    pub fn holds_sets(&self) -> bool {
        matches!(self, Self::Sets { .. } | Self::SetWindow(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableLayout {
    pub lifetime: Option<Lifetime>,
    pub indexes: Vec<Vec<usize>>,
    /// The key, and the column to order by.
    pub rankings: Vec<(Vec<usize>, usize)>,
    pub logged: bool,
}

#[derive(Clone, Debug)]
pub enum Derivation {
    /// A table of the rows that satisfy a formula over other tables.
    View {
        /// The rows for which the formula may have changed.
        suspects: Search,
        /// The formula, with the columns as the outermost bound values.
        test: Condition,
    },
    /// The rows of a table, as one set.
    Mirror(RelationId),
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    /// The positions that must hold numbers, and when.
    pub numbers: Vec<(usize, Condition)>,
    pub ops: Vec<Op>,
    /// The idlers that this event concerns, and so must not run.
    pub concerns: Vec<usize>,
}

/// What some properties do at every event that they do not mention.
#[derive(Clone, Debug)]
pub struct Idler {
    pub properties: Vec<usize>,
    pub ops: Vec<Op>,
}

/// A result that is kept from the time it is computed until a write uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub(crate) usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// Reports the first of the cases that applies, if any does.
    Check {
        property: usize,
        cases: Vec<Case>,
    },
    /// Computes something for a later write to `purpose`.
    Let {
        local: Local,
        purpose: RelationId,
        value: Computation,
    },
    Write {
        relation: RelationId,
        when: Condition,
        change: Change,
    },
    /// Moves the rows whose time is over out of a window.
    Expire {
        window: RelationId,
        into: Option<RelationId>,
    },
    /// Follows the relation's [`Derivation`].
    Refresh(RelationId),
    /// Forgets the changes that derived relations have now seen.
    Settle(RelationId),
    /// Has an idler woken at the next step if it is `busy`, and else when one of `windows` expires.
    Rest {
        idler: usize,
        busy: Condition,
        windows: Vec<RelationId>,
    },
}

/// One way to violate a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub variables: Vec<String>,
    pub witness: Witness,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Witness {
    /// The first result.
    Search(Search),
    /// The least member. The variables have the first slots.
    Set(SetQuery),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Computation {
    Truth(Condition),
    Edits(Edits),
    Set(SetQuery),
}

/// The rows to take out of a table, and then those to put in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edits {
    pub removals: Search,
    pub insertions: Search,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Insert(Vec<Operand>),
    /// Removes the rows that have the given values.
    Remove(Vec<Option<Operand>>),
    /// Inserts or removes a row; sets a flag.
    Put(Vec<Operand>, Condition),
    /// Edits that do not read the table that they change.
    Edit(Edits),
    Apply(Local),
    /// Replaces the set of a key.
    Assign(Vec<Operand>, Local),
    InsertSet(Local),
    RemoveSet(Local),
}

impl Change {
    pub fn may_remove(&self) -> bool {
        match self {
            Self::Insert(_) | Self::InsertSet(_) => false,
            Self::Edit(edits) => !edits.removals.is_empty(),
            _ => true,
        }
    }
}

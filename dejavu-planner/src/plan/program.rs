//! The relations of a plan, and the ops that change them.

use super::query::{Condition, Key, Local, Operand, RelationId, Search, SetQuery};
use dejavu_runtime::{End, KeyColumns, Lifetime, Signature, Storage, Type};
use std::collections::BTreeMap;

/// A compiled spec that has not been verified.
#[derive(Clone, Debug)]
pub struct Program {
    pub signature: Signature,
    pub storage: Storage,
    /// Each property as the spec has it, and its line there.
    pub properties: Vec<(String, usize)>,
    pub relations: BTreeMap<RelationId, Relation>,
    /// Fills the derived relations, once the others have been loaded.
    pub derivation: Vec<Op>,
    /// In the order of the signature.
    pub events: Vec<Event>,
    pub idle_tasks: Vec<IdleTask>,
    /// Whether idle tasks run only when due, and end with [`Op::Sleep`].
    pub has_agenda: bool,
    /// One more than the greatest [`Local`].
    pub locals: usize,
}

impl Program {
    pub fn is_timed(&self) -> bool {
        self.signature.time_bound.is_some()
    }

    /// Every run of ops: those of the events, of the idle tasks, and for loading.
    pub fn steps(&self) -> impl Iterator<Item = &Vec<Op>> {
        let events = self.events.iter().map(|event| &event.ops);
        events.chain(self.idle_tasks.iter().map(|task| &task.ops)).chain([&self.derivation])
    }

    pub fn steps_mut(&mut self) -> impl Iterator<Item = &mut Vec<Op>> {
        let events = self.events.iter_mut().map(|event| &mut event.ops);
        events
            .chain(self.idle_tasks.iter_mut().map(|task| &mut task.ops))
            .chain([&mut self.derivation])
    }
}

#[derive(Clone, Debug)]
pub struct Relation {
    /// In snake case, and unique in the plan.
    pub name: String,
    pub columns: Vec<String>,
    /// Sets have only text.
    pub types: Vec<Type>,
    /// What the relation holds, in QTL. A checkpoint of format 1 files the contents under this text.
    pub formula: String,
    /// If it has only exceptions to a formula, that formula. They are the rows at which it differs from
    /// what it would be by its tables of fewer columns, with unseen values for its other variables.
    pub exceptions_to: Option<String>,
    /// The line of the spec that it stems from. A view has none.
    pub line: Option<usize>,
    pub layout: Layout,
    /// Whether it holds only what the last event or two brought.
    pub has_few_rows: bool,
    /// A column of event numbers, which the other columns determine.
    pub stamp: Option<usize>,
    /// What identifies it in a checkpoint, if one needs it.
    pub key: Option<u64>,
    /// How to catch up with its sources, for a relation that only serves to speed up reads.
    pub derivation: Option<Derivation>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    Flag,
    Table(TableLayout),
    /// For each key, the row at one end of column `by`.
    Extremum {
        key: KeyColumns,
        by: usize,
        end: End,
    },
    Sets {
        key: KeyColumns,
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
    pub indexes: Vec<KeyColumns>,
    /// The key of each sorted index, and the column of numbers to order by, if any.
    pub sorted: Vec<(KeyColumns, Option<usize>)>,
    pub has_delta: bool,
}

#[derive(Clone, Debug)]
pub enum Derivation {
    /// A table of the rows that satisfy a formula over other tables.
    View {
        /// The rows for which the formula may have changed.
        dirty: Search,
        /// The formula, with the columns as the outermost bound values.
        test: Condition,
    },
    /// The rows of a table, as one set.
    Mirror(RelationId),
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    /// The operands that are computed from the event, each once: numbers and the step.
    pub cells: Vec<Operand>,
    /// The positions that must hold numbers, and when.
    pub numbers: Vec<(usize, Condition)>,
    pub ops: Vec<Op>,
    /// The idle tasks that this event concerns, and so must not run.
    pub concerns: Vec<usize>,
}

/// What some properties do at every event that they do not mention.
#[derive(Clone, Debug)]
pub struct IdleTask {
    pub properties: Vec<usize>,
    pub ops: Vec<Op>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Reports the first of the cases that applies, if any does.
    Check {
        property: usize,
        moment: Moment,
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
    /// Moves the rows whose time is over out of a window. They replace the rows of `into`.
    Expire {
        window: RelationId,
        into: Option<RelationId>,
    },
    /// Follows the relation's [`Derivation`].
    Refresh(RelationId),
    /// Forgets the changes that derived relations have now seen.
    ClearDelta(RelationId),
    /// Has an idle task woken at the next step if it is `busy`, and else when one of `windows` expires.
    Sleep {
        task: usize,
        busy: Condition,
        windows: Vec<RelationId>,
    },
}

/// When in a step a formula reads the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    BeforeWrites,
    AfterWrites,
}

/// One way to violate a property.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub variables: Vec<String>,
    pub witness: Witness,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Witness {
    /// The first result.
    Search(Search),
    /// A member. The variables have the first slots.
    Set(SetQuery),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Computation {
    Truth(Condition),
    Edits(Edits),
    Set(SetQuery),
}

/// The rows to take out of a table, and then those to put in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Edits {
    pub removals: Search,
    pub insertions: Search,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Insert(Vec<Operand>),
    Remove(Vec<Operand>),
    /// Removes the rows that have this key, which leaves some column open.
    RemoveAll(Key),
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
            Self::Remove(_) | Self::RemoveAll(_) | Self::Put(..) | Self::Apply(_) => true,
            Self::Assign(..) | Self::RemoveSet(_) => true,
        }
    }
}

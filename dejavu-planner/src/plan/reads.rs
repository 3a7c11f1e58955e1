//! What each part of a plan reads, and how.

use super::program::{Change, Computation, Derivation, Edits, Op, Program, Relation, Witness};
use super::query::{
    Access, Branch, Column, Condition, Local, RelationId, Rows, Search, SetInput, SetQuery,
};
use dejavu_runtime::KeyColumns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// Whether one row is there.
    Row(RelationId),
    /// Whether any row is.
    Occupancy(RelationId),
    /// The rows with a value given for each key column.
    Rows { relation: RelationId, key: KeyColumns, access: Access },
    /// The same, as a set.
    Set { relation: RelationId, key: KeyColumns },
    /// The table of codes, which every set query needs.
    Codes,
    /// The time since the previous step.
    Pause,
    /// Whether a flag has changed.
    Change(RelationId),
    /// A truth value that was computed earlier.
    Local(Local),
}

impl Read {
    pub fn relation(&self) -> Option<RelationId> {
        match self {
            Self::Row(relation) | Self::Occupancy(relation) | Self::Change(relation) => {
                Some(*relation)
            }
            Self::Rows { relation, .. } | Self::Set { relation, .. } => Some(*relation),
            Self::Codes | Self::Pause | Self::Local(_) => None,
        }
    }

    /// The relation whose changes this reads.
    pub fn delta(&self) -> Option<RelationId> {
        match *self {
            Self::Rows { relation, access: Access::Gained | Access::Lost, .. } => Some(relation),
            Self::Change(flag) => Some(flag),
            _ => None,
        }
    }
}

impl Program {
    /// Whether any value gets a code, for which the runtime needs its sets.
    pub fn has_sets(&self) -> bool {
        let views = self.relations.values().flat_map(Relation::reads);
        self.relations.values().any(|relation| relation.layout.holds_sets())
            || self.steps().flatten().flat_map(Op::reads).chain(views).any(|it| it == Read::Codes)
    }
}

impl Op {
    /// The relations that this op changes.
    pub fn writes(&self) -> impl Iterator<Item = RelationId> + use<> {
        let written = match *self {
            Self::Write { relation, .. } | Self::Refresh(relation) => [Some(relation), None],
            Self::Expire { window, into } => [Some(window), into],
            Self::Check { .. } | Self::Let { .. } | Self::ClearDelta(_) | Self::Sleep { .. } => {
                [None; 2]
            }
        };
        written.into_iter().flatten()
    }

    pub fn reads(&self) -> Vec<Read> {
        let mut reads = Reads::default();
        match self {
            Self::Check { cases, .. } => cases.iter().for_each(|case| match &case.witness {
                Witness::Search(search) => reads.search(search),
                Witness::Set(query) => reads.set(query),
            }),
            Self::Let { value: Computation::Truth(condition), .. } => reads.condition(condition),
            Self::Let { value: Computation::Edits(edits), .. } => reads.edits(edits),
            Self::Let { value: Computation::Set(query), .. } => reads.set(query),
            Self::Write { when, change, .. } => {
                reads.condition(when);
                match change {
                    Change::Put(_, condition) => reads.condition(condition),
                    Change::Edit(edits) => reads.edits(edits),
                    Change::Insert(_) | Change::Remove(_) | Change::RemoveAll(_) => {}
                    Change::Apply(_) | Change::Assign(..) => {}
                    Change::InsertSet(_) | Change::RemoveSet(_) => {}
                }
            }
            Self::Sleep { busy, .. } => reads.condition(busy),
            Self::Expire { .. } | Self::Refresh(_) | Self::ClearDelta(_) => {}
        }
        reads.0
    }
}

impl Condition {
    pub fn reads(&self) -> Vec<Read> {
        let mut reads = Reads::default();
        reads.condition(self);
        reads.0
    }
}

impl Relation {
    /// What a refresh of this relation reads.
    pub fn reads(&self) -> Vec<Read> {
        self.derivation.iter().flat_map(Derivation::reads).collect()
    }
}

impl Derivation {
    pub fn reads(&self) -> Vec<Read> {
        match self {
            Self::View { dirty, test } => {
                let mut reads = Reads::default();
                reads.search(dirty);
                reads.condition(test);
                reads.0
            }
            &Self::Mirror(relation) => {
                vec![Read::Rows { relation, key: KeyColumns::NONE, access: Access::Gained }]
            }
        }
    }
}

impl Edits {
    /// The loops that lead to insertions, leaving out those inside conditions.
    pub fn insertion_loops(&self) -> Vec<&Rows> {
        let mut loops = Vec::new();
        let mut pending: Vec<_> = self.insertions.iter().collect();
        while let Some(branch) = pending.pop() {
            if let Branch::For(rows, _) = branch {
                loops.push(rows);
            }
            if let Branch::For(_, body) | Branch::If(_, body) = branch {
                pending.extend(body);
            }
        }
        loops
    }
}

#[derive(Default)]
struct Reads(Vec<Read>);

impl Reads {
    fn edits(&mut self, edits: &Edits) {
        self.search(&edits.removals);
        self.search(&edits.insertions);
    }

    fn search(&mut self, search: &Search) {
        for branch in search {
            match branch {
                Branch::If(condition, body) => {
                    self.condition(condition);
                    self.search(body);
                }
                Branch::For(rows, body) => {
                    self.rows(rows);
                    self.search(body);
                }
                Branch::Found(_) => {}
            }
        }
    }

    fn rows(&mut self, rows: &Rows) {
        self.0.push(Read::Rows {
            relation: rows.table,
            key: rows.key.columns,
            access: rows.access,
        });
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Not(operand) => self.condition(operand),
            Condition::All(operands) => operands.iter().for_each(|operand| self.condition(operand)),
            Condition::Iff(operands) => operands.iter().for_each(|operand| self.condition(operand)),
            Condition::Contains(relation, _) => self.0.push(Read::Row(*relation)),
            Condition::Occupied(relation) => self.0.push(Read::Occupancy(*relation)),
            Condition::Changed(flag) => self.0.push(Read::Change(*flag)),
            Condition::Local(local) => self.0.push(Read::Local(*local)),
            Condition::Outnumbers(groups) => groups.iter().for_each(|rows| self.rows(rows)),
            Condition::PreviousWithin(_) => self.0.push(Read::Pause),
            Condition::Finds(search) => self.search(search),
            Condition::Inhabited(query) => self.set(query),
            Condition::Constant(_) | Condition::HasPrevious => {}
            Condition::Equal(..) | Condition::Ordered(..) => {}
        }
    }

    fn set(&mut self, query: &SetQuery) {
        self.0.push(Read::Codes);
        for input in &query.inputs {
            match input {
                SetInput::Select(relation, columns) => {
                    self.0.push(Read::Set { relation: *relation, key: Column::key(columns) });
                }
                SetInput::EverythingIf(condition) => self.condition(condition),
                SetInput::Single(..) => {}
            }
        }
    }
}

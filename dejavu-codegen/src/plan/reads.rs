//! What each part of a plan reads, and how.

use super::{
    Access, Change, Column, Computation, Condition, Derivation, Edits, Op, Relation, RelationId,
    Rows, Search, SetInput, SetQuery, Step, Witness,
};
use itertools::Itertools;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Read {
    /// Whether one row is there.
    Row(RelationId),
    /// Whether any row is.
    Occupancy(RelationId),
    /// The rows with a value given for each key column.
    Rows { relation: RelationId, key: Vec<usize>, access: Access },
    /// The same, as a set.
    Set { relation: RelationId, key: Vec<usize> },
    /// The table of codes, which every set query needs.
    Codes,
    /// The time since the previous step.
    Pause,
}

impl Read {
    pub fn relation(&self) -> Option<RelationId> {
        match self {
            Self::Row(relation) | Self::Occupancy(relation) => Some(*relation),
            Self::Rows { relation, .. } | Self::Set { relation, .. } => Some(*relation),
            Self::Codes | Self::Pause => None,
        }
    }

    /// The relation whose changes this reads.
    pub fn log(&self) -> Option<RelationId> {
        let is_log = matches!(self, Self::Rows { access: Access::Gained | Access::Lost, .. });
        self.relation().filter(|_| is_log)
    }
}

impl Op {
    pub(crate) fn reads(&self) -> Vec<Read> {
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
                    _ => {}
                }
            }
            Self::Rest { busy, .. } => reads.condition(busy),
            Self::Expire { .. } | Self::Refresh(_) | Self::Settle(_) => {}
        }
        reads.0
    }
}

impl Condition {
    pub(crate) fn depends_on_pause(&self) -> bool {
        let mut reads = Reads::default();
        reads.condition(self);
        reads.0.contains(&Read::Pause)
    }
}

impl Relation {
    /// What a refresh of this relation reads.
    pub(crate) fn reads(&self) -> Vec<Read> {
        self.derivation.iter().flat_map(Derivation::reads).collect()
    }
}

impl Derivation {
    pub(crate) fn reads(&self) -> Vec<Read> {
        match self {
            Self::View { suspects, test } => {
                let mut reads = Reads::default();
                reads.search(suspects);
                reads.condition(test);
                reads.0
            }
            &Self::Mirror(relation) => {
                vec![
                    Read::Row(relation),
                    Read::Rows { relation, key: Vec::new(), access: Access::Gained },
                ]
            }
        }
    }
}

impl Edits {
    /// The loops that lead to insertions, leaving out those inside conditions.
    pub(crate) fn insertion_loops(&self) -> Vec<&Rows> {
        let mut loops = Vec::new();
        let mut pending: Vec<_> = self.insertions.iter().collect();
        while let Some(step) = pending.pop() {
            if let Step::For(rows, _) = step {
                loops.push(rows);
            }
            if let Step::For(_, body) | Step::If(_, body) = step {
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
        for step in search {
            match step {
                Step::If(condition, body) => {
                    self.condition(condition);
                    self.search(body);
                }
                Step::For(rows, body) => {
                    self.rows(rows);
                    self.search(body);
                }
                Step::Found(_) => {}
            }
        }
    }

    fn rows(&mut self, rows: &Rows) {
        let key = rows.pattern.iter().positions(Option::is_some).collect();
        self.0.push(Read::Rows { relation: rows.table, key, access: rows.access });
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Not(operand) => self.condition(operand),
            Condition::All(operands) => operands.iter().for_each(|operand| self.condition(operand)),
            Condition::Iff(operands) => operands.iter().for_each(|operand| self.condition(operand)),
            Condition::Contains(relation, _) => self.0.push(Read::Row(*relation)),
            Condition::Occupied(relation) => self.0.push(Read::Occupancy(*relation)),
            &Condition::Changed(relation) => {
                self.0.push(Read::Rows { relation, key: Vec::new(), access: Access::Gained });
            }
            Condition::Outnumbers(groups) => groups.iter().for_each(|rows| self.rows(rows)),
            Condition::PreviousWithin(_) => self.0.push(Read::Pause),
            Condition::Finds(search) => self.search(search),
            Condition::Inhabited(query) => self.set(query),
            _ => {}
        }
    }

    fn set(&mut self, query: &SetQuery) {
        self.0.push(Read::Codes);
        for input in &query.inputs {
            match input {
                SetInput::Select(relation, columns) => {
                    let key = columns.iter().positions(|c| matches!(c, Column::Value(_))).collect();
                    self.0.push(Read::Set { relation: *relation, key });
                }
                SetInput::EverythingIf(condition) => self.condition(condition),
                SetInput::Single(..) => {}
            }
        }
    }
}

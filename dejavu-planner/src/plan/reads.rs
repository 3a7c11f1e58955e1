//! What each part of a plan reads, and how.

use super::program::{Derivation, Edits, Op, Program, Relation};
use super::query::{Access, Branch, Condition, RelationId, Rows};
use super::walk::{Read, Site, Visit, Walk};
use dejavu_runtime::KeyColumns;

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
        reads(|walk| walk.op(&mut self.clone()))
    }
}

impl Condition {
    pub fn reads(&self) -> Vec<Read> {
        reads(|walk| walk.condition(&mut self.clone()))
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
                Condition::All(vec![Condition::Finds(dirty.clone()), test.clone()]).reads()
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

/// A walk can change what it visits, so each of these is over a copy.
fn reads(walk: impl FnOnce(&mut Walk<Visit>)) -> Vec<Read> {
    let mut reads = Vec::new();
    walk(&mut Walk::new(&mut |site, _| match site {
        Site::Read(read) => reads.push(read),
        Site::Rows(Rows { table, key, access, .. }) => {
            reads.push(Read::Rows { relation: *table, key: key.columns, access: *access })
        }
        Site::Value(..) | Site::Compared(..) | Site::Row(..) => {}
    }));
    reads
}

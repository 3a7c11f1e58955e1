//! Orders the ops of one step, so that each reads the state that it was planned for.

use super::catalog::Catalog;
use crate::plan::{Change, Computation, Condition, Derivation, Op, RelationId};
use std::collections::{BTreeMap, BTreeSet};

/// The ops that bring one relation up to date. They all expect the state before the event.
pub(super) struct Update {
    relation: RelationId,
    ops: Vec<Op>,
    reads: BTreeSet<RelationId>,
}

impl Update {
    pub(super) fn new(relation: RelationId, ops: Vec<Op>) -> Self {
        let reads = ops.iter().flat_map(Op::reads).filter_map(|read| read.relation()).collect();
        Self { relation, ops, reads }
    }

    /// Whether an op would read what an earlier one, or it itself, has written.
    fn disturbs_itself(&self) -> bool {
        let mut has_written = false;
        self.ops.iter().any(|op| {
            let is_reading = op.reads().iter().any(|read| read.relation() == Some(self.relation));
            let is_disturbed =
                has_written || matches!(op, Op::Write { change: Change::Edit(_), .. });
            has_written |= matches!(op, Op::Write { .. });
            is_reading && is_disturbed
        })
    }

    /// Separates the reads from the writes.
    fn split(self, catalog: &mut Catalog) -> (Vec<Op>, Vec<Op>) {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for op in self.ops {
            let Op::Write { relation, when, change } = op else {
                reads.push(op);
                continue;
            };
            let mut compute = |value| {
                let local = catalog.new_local();
                reads.push(Op::Let { local, purpose: relation, value });
                local
            };
            let mut decide = |condition| match condition {
                Condition::Constant(_) => condition,
                _ => Condition::Local(compute(Computation::Truth(condition))),
            };
            let when = decide(when);
            let change = match change {
                Change::Put(row, value) => Change::Put(row, decide(value)),
                Change::Edit(edits) => Change::Apply(compute(Computation::Edits(edits))),
                other => other,
            };
            writes.push(Op::Write { relation, when, change });
        }
        (reads, writes)
    }
}

/// Writes each relation after all that read it. In a cycle, reads go first and writes wait.
pub(super) fn order(mut pending: Vec<Update>, catalog: &mut Catalog) -> Vec<Op> {
    let (mut ops, mut waiting) = (Vec::new(), Vec::new());
    while !pending.is_empty() {
        let is_read = |target: &Update| {
            pending.iter().any(|other| {
                other.relation != target.relation && other.reads.contains(&target.relation)
            })
        };
        let unread = pending.iter().position(|update| !is_read(update));
        let update = pending.remove(unread.unwrap_or(0));
        if unread.is_some() && !update.disturbs_itself() {
            ops.extend(update.ops);
            continue;
        }
        let (reads, writes) = update.split(catalog);
        ops.extend(reads);
        if unread.is_some() { &mut ops } else { &mut waiting }.extend(writes);
    }
    [ops, waiting].concat()
}

/// Refreshes those of the `derived` relations whose sources `ops` may change.
pub(super) fn refreshes(ops: &[Op], derived: &BTreeMap<RelationId, Derivation>) -> Vec<Op> {
    let written: BTreeSet<_> = (ops.iter())
        .flat_map(|op| match op {
            Op::Write { relation, .. } => [Some(*relation), None],
            Op::Expire { window, into } => [Some(*window), *into],
            _ => [None, None],
        })
        .flatten()
        .collect();
    refreshes_after(|relation| written.contains(relation), derived)
}

pub(super) fn refreshes_after(
    is_written: impl Fn(&RelationId) -> bool,
    derived: &BTreeMap<RelationId, Derivation>,
) -> Vec<Op> {
    let (mut refreshed, mut logs) = (Vec::new(), BTreeSet::new());
    for (&relation, derivation) in derived {
        let reads = derivation.reads().into_iter();
        let changed: Vec<_> = reads.filter_map(|read| read.log()).filter(&is_written).collect();
        if !changed.is_empty() {
            refreshed.push(relation);
        }
        logs.extend(changed);
    }
    // A view may read a mirror, but neither is derived from a view.
    refreshed.sort_by_key(|relation| matches!(derived[relation], Derivation::View { .. }));
    refreshed.into_iter().map(Op::Refresh).chain(logs.into_iter().map(Op::Settle)).collect()
}

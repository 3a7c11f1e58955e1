//! Orders the ops of one step, so that each reads the state that it was planned for.

use super::prune::Work;
use crate::history::{ByEvent, EventKind, for_event};
use crate::plan::{Change, Computation, Condition, Derivation, Moment, Op, RelationId};
use crate::storage::Catalog;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// A step lets rows expire, makes the checks of the old state, the writes, the refreshes of derived
/// relations, and last the checks of the new state.
pub fn order(work: &Work, catalog: &mut Catalog) -> ByEvent<Vec<Op>> {
    let checked = work.checks.iter().flat_map(|checks| checks.by_event.keys());
    let events = checked.chain(work.updates.values().flat_map(|updates| updates.by_event.keys()));
    BTreeSet::from_iter(events)
        .into_iter()
        .map(|&event| (event, step(work, event, catalog)))
        .collect()
}

fn step(work: &Work, event: EventKind, catalog: &mut Catalog) -> Vec<Op> {
    let checks = work.checks.iter().flat_map(|checks| for_event(&checks.by_event, event)).cloned();
    let (before, after): (Vec<_>, Vec<_>) =
        checks.partition(|op| matches!(op, Op::Check { moment: Moment::BeforeWrites, .. }));
    let updates = work.updates.iter().filter_map(|(&relation, updates)| {
        let ops = for_event(&updates.by_event, event).ops().cloned().collect_vec();
        (!ops.is_empty()).then(|| (relation, Update::new(relation, ops)))
    });
    let writes = with_refreshes(writes(updates.collect(), catalog), work);
    let ops = [before, writes, after].concat();
    // Rows need not expire until they are read, unless the step at which they did is of interest.
    let is_timely = work.windows.values().any(|(_, expired)| expired.is_some());
    if ops.is_empty() && !is_timely {
        ops
    } else {
        [with_refreshes(work.expiry(), work), ops].concat()
    }
}

/// The ops that bring one relation up to date. They all expect the state before the event.
struct Update {
    relation: RelationId,
    ops: Vec<Op>,
    /// The other relations that they read.
    reads: BTreeSet<RelationId>,
}

impl Update {
    fn new(relation: RelationId, ops: Vec<Op>) -> Self {
        let reads = ops.iter().flat_map(Op::reads).filter_map(|read| read.relation());
        Self { relation, reads: reads.filter(|&read| read != relation).collect(), ops }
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
fn writes(mut pending: BTreeMap<RelationId, Update>, catalog: &mut Catalog) -> Vec<Op> {
    let mut readers = pending.values().flat_map(|update| &update.reads).copied().counts();
    let mut unread: BTreeSet<_> =
        pending.keys().copied().filter(|it| !readers.contains_key(it)).collect();
    let (mut ops, mut waiting) = (Vec::new(), Vec::new());
    loop {
        let free = unread.pop_first().and_then(|relation| pending.remove(&relation));
        let is_read = free.is_none();
        let Some(update) = free.or_else(|| Some(pending.pop_first()?.1)) else { break };
        for &read in &update.reads {
            let count = readers.entry(read).and_modify(|count| *count -= 1).or_default();
            unread.extend((*count == 0 && pending.contains_key(&read)).then_some(read));
        }
        if !is_read && !update.disturbs_itself() {
            ops.extend(update.ops);
            continue;
        }
        let (reads, writes) = update.split(catalog);
        ops.extend(reads);
        if is_read { &mut waiting } else { &mut ops }.extend(writes);
    }
    [ops, waiting].concat()
}

fn with_refreshes(ops: Vec<Op>, work: &Work) -> Vec<Op> {
    let written: BTreeSet<_> = ops.iter().flat_map(Op::writes).collect();
    [ops, refreshes(|relation| written.contains(relation), &work.derivations)].concat()
}

/// Refreshes those of the `derived` relations whose sources have changed.
pub fn refreshes(
    has_changed: impl Fn(&RelationId) -> bool,
    derived: &BTreeMap<RelationId, Derivation>,
) -> Vec<Op> {
    let (mut refreshed, mut deltas) = (Vec::new(), BTreeSet::new());
    for (&relation, derivation) in derived {
        let reads = derivation.reads().into_iter();
        let changed = reads.filter_map(|read| read.delta()).filter(&has_changed).collect_vec();
        refreshed.extend((!changed.is_empty()).then_some(relation));
        deltas.extend(changed);
    }
    // A view may read a mirror, but neither is derived from a view.
    refreshed.sort_by_key(|relation| matches!(derived[relation], Derivation::View { .. }));
    refreshed.into_iter().map(Op::Refresh).chain(deltas.into_iter().map(Op::ClearDelta)).collect()
}

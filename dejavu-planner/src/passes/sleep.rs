//! When a group of properties may sleep through the events that do not concern it.

use super::prune::Work;
use crate::history::EventKind::Other;
use crate::plan::{Change, Condition, Layout, Op, Read, RelationId, Witness};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The last op of the group's idle task.
pub fn op(task: usize, work: &Work, layouts: &BTreeMap<RelationId, Layout>) -> Op {
    let busy = busy(work, layouts);
    let windows = work.windows.keys().copied().filter(|_| busy != Condition::ALWAYS);
    Op::Sleep { task, windows: windows.filter(|it| !layouts[it].holds_sets()).collect(), busy }
}

/// A condition on the state without which such an event does nothing, until a row expires.
fn busy(work: &Work, layouts: &BTreeMap<RelationId, Layout>) -> Condition {
    let (checks, expiry) = (work.checks.iter().flat_map(|it| &it.by_event[&Other]), work.expiry());
    let ops =
        checks.chain(work.updates.values().flat_map(|it| it.by_event[&Other].ops())).chain(&expiry);
    let is_first = !Condition::HasPrevious;
    any(ops.map(|op| acts(op, layouts)).chain([is_first]))
}

fn acts(op: &Op, layouts: &BTreeMap<RelationId, Layout>) -> Condition {
    let condition = match op {
        Op::Check { cases, .. } => any(cases.iter().map(|case| match &case.witness {
            Witness::Search(search) => Condition::finds(search.clone()),
            Witness::Set(_) => Condition::ALWAYS,
        })),
        Op::Write { relation, when, change } => {
            when.clone().and(changes(*relation, change, &layouts[relation]))
        }
        Op::Expire { window, .. } if layouts[window].holds_sets() => Condition::ALWAYS,
        Op::Expire { into, .. } => into.map_or(Condition::Constant(false), Condition::Occupied),
        Op::Refresh(_) | Op::ClearDelta(_) => Condition::Constant(false),
        Op::Let { .. } | Op::Sleep { .. } => Condition::ALWAYS,
    };
    if condition.reads().contains(&Read::Pause) { Condition::ALWAYS } else { condition }
}

fn changes(relation: RelationId, change: &Change, layout: &Layout) -> Condition {
    let contains = |row: &[_]| Condition::Contains(relation, row.to_vec());
    match (change, layout) {
        (Change::Remove(_), Layout::Flag) => contains(&[]),
        (Change::Remove(_) | Change::RemoveAll(_), _) => Condition::Occupied(relation),
        (Change::Insert(row), Layout::Flag) => !contains(row),
        (Change::Put(row, value), _) => !Condition::iff(value.clone(), contains(row)),
        (Change::Edit(edits), _) => {
            Condition::finds([&edits.removals[..], &edits.insertions].concat())
        }
        _ => Condition::ALWAYS,
    }
}

fn any(conditions: impl Iterator<Item = Condition>) -> Condition {
    !Condition::all(conditions.unique().map(|condition| !condition).collect())
}

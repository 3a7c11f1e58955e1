//! When a group of properties may sleep through the events that do not concern it.

use crate::plan::{Change, Condition, Layout, Op, RelationId, Witness};
use std::collections::BTreeMap;

/// A condition on the state without which `ops`, run at a later step, do nothing until a row
/// expires.
pub(super) fn busy(ops: &[Op], layouts: &BTreeMap<RelationId, Layout>) -> Condition {
    let is_first = !Condition::HasPrevious;
    any(ops.iter().map(|op| acts(op, layouts)).chain([is_first]))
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
        Op::Refresh(_) | Op::Settle(_) => Condition::Constant(false),
        Op::Let { .. } | Op::Rest { .. } => Condition::ALWAYS,
    };
    if condition.depends_on_pause() { Condition::ALWAYS } else { condition }
}

fn changes(relation: RelationId, change: &Change, layout: &Layout) -> Condition {
    let contains = |row: &[_]| Condition::Contains(relation, row.to_vec());
    match (change, layout) {
        (Change::Remove(_), Layout::Flag) => contains(&[]),
        (Change::Remove(_), _) => Condition::Occupied(relation),
        (Change::Insert(row), Layout::Flag) => !contains(row),
        (Change::Put(row, value), _) => !Condition::iff(value.clone(), contains(row)),
        (Change::Edit(edits), _) => {
            Condition::finds([&edits.removals[..], &edits.insertions].concat())
        }
        _ => Condition::ALWAYS,
    }
}

fn any(conditions: impl Iterator<Item = Condition>) -> Condition {
    let mut distinct = Vec::new();
    for never in conditions.map(|condition| !condition) {
        if !distinct.contains(&never) {
            distinct.push(never);
        }
    }
    !Condition::all(distinct)
}

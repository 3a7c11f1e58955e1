//! Keeps the checks, and whatever they read, directly or not.

use super::checks::Checks;
use super::updates::Updates;
use crate::history::History;
use crate::plan::{Access, Branch, Derivation, Op, Read, RelationId};
use crate::storage::{Catalog, Role};
use dejavu_runtime::Lifetime;
use std::collections::{BTreeMap, BTreeSet};

/// All that a group of properties has to do, in no order yet.
pub struct Work {
    pub checks: Vec<Checks>,
    pub relations: BTreeSet<RelationId>,
    pub updates: BTreeMap<RelationId, Updates>,
    pub derivations: BTreeMap<RelationId, Derivation>,
    /// Each window, with its lifetime and the table of what has just left it, if that is read.
    pub windows: BTreeMap<RelationId, (Lifetime, Option<RelationId>)>,
}

pub fn keep_what_is_read(
    checks: Vec<Checks>,
    mut updates: BTreeMap<RelationId, Updates>,
    history: &History,
    catalog: &Catalog,
) -> Work {
    let lifetime = |relation| history[catalog.definition(relation)?].lifetime;
    let only_inserts = |op: &Op| matches!(op, Op::Write { change, .. } if !change.may_remove());
    let only_grows = |relation| {
        lifetime(relation).is_none()
            && updates.get(&relation).is_some_and(|it| it.ops().all(only_inserts))
    };
    let mut pending = sources(checks.iter().flat_map(Checks::ops).flat_map(Op::reads));
    let (mut relations, mut derivations) = (BTreeSet::new(), BTreeMap::new());
    while let Some(relation) = pending.pop() {
        if !relations.insert(relation) {
            continue;
        }
        if let Role::Expired(window) = catalog.role(relation) {
            pending.push(*window);
        } else if let Some(mut derivation) = catalog[relation].derivation.clone() {
            if let Derivation::View { dirty, .. } = &mut derivation {
                // A table that only grows loses no row.
                dirty.retain(|branch| {
                    !matches!(branch, Branch::For(it, _) if it.access == Access::Lost && only_grows(it.table))
                });
            }
            pending.extend(sources(derivation.reads()));
            derivations.insert(relation, derivation);
        } else {
            pending.extend(sources(updates[&relation].ops().flat_map(Op::reads)));
        }
    }
    updates.retain(|relation, _| relations.contains(relation));
    let window = |&window: &RelationId| {
        let expired = catalog.find(&Role::Expired(window)).filter(|it| relations.contains(it));
        Some((window, (lifetime(window)?, expired)))
    };
    let windows = relations.iter().filter_map(window).collect();
    Work { checks, relations, updates, derivations, windows }
}

fn sources(reads: impl IntoIterator<Item = Read>) -> Vec<RelationId> {
    reads.into_iter().filter_map(|read| read.relation()).collect()
}

impl Work {
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.checks.iter().flat_map(Checks::ops).chain(self.updates.values().flat_map(Updates::ops))
    }

    pub fn reads(&self) -> impl Iterator<Item = Read> {
        self.ops().flat_map(Op::reads).chain(self.derivations.values().flat_map(Derivation::reads))
    }

    pub fn expiry(&self) -> Vec<Op> {
        self.windows.iter().map(|(&window, &(_, into))| Op::Expire { window, into }).collect()
    }
}

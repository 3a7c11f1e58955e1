//! What a property needs of a saved state.
//!
//! A relation may hold less than its definition says: an extremum table has only the rows that its
//! readers can see. But it always holds what each of its readers needs. So a saved state suits a property
//! if it was saved for a property with the same needs, whatever else either spec has.

use super::checks::Checks;
use super::prune::Work;
use crate::history::History;
use crate::plan::{Access, Op, Read};
use crate::storage::{Catalog, Role};
use dejavu_runtime::End;
use dejavu_syntax::Fingerprint;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// Checkpoints store this hash, so its encoding must never change.
pub fn hash(checks: &Checks, work: &Work, history: &History, catalog: &Catalog) -> u64 {
    let mut pending = checks.ops().flat_map(Op::reads).collect_vec();
    let mut reads = BTreeMap::<_, BTreeSet<_>>::new();
    while let Some(read) = pending.pop() {
        let Some(relation) = read.relation() else { continue };
        if !reads.contains_key(&relation) {
            let updates =
                work.updates.get(&relation).into_iter().flat_map(|it| it.by_event.values());
            pending.extend(updates.flat_map(|update| &update.changes).flat_map(Op::reads));
            pending.extend(work.derivations.get(&relation).into_iter().flat_map(|it| it.reads()));
            if let Role::Expired(window) = catalog.role(relation) {
                pending.push(Read::Row(*window));
            }
        }
        reads.entry(relation).or_default().insert(extremum(read));
    }
    let needs = reads.into_iter().filter_map(|(relation, reads)| {
        let extremum = reads.into_iter().exactly_one().ok().flatten();
        Some([catalog.role(relation).key(history)?, extremum.unwrap_or(0)])
    });
    Fingerprint::of(needs.sorted().collect_vec().as_flattened())
}

/// Identifies a read of one end of each key's rows.
fn extremum(read: Read) -> Option<u64> {
    let Read::Rows { key, access: Access::End(by, end), .. } = read else { return None };
    let numbers = key.iter().chain([by, usize::from(end == End::Greatest)]);
    Some(Fingerprint::of(&numbers.map(|number| number as u64).collect_vec()))
}

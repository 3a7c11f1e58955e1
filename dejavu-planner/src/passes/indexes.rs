//! Gives each relation its layout, with the indexes that its readers and writers need, and no others.

use super::prune::Work;
use crate::plan::{Access, Change, Layout, Op, Read, RelationId, TableLayout};
use crate::storage::{Catalog, Role, Storage};
use dejavu_runtime::{KeyColumns, Lifetime};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub fn choose(work: &Work, catalog: &Catalog) -> BTreeMap<RelationId, Layout> {
    let mut reads =
        work.reads().unique().filter_map(|it| Some((it.relation()?, it))).into_group_map();
    let layout = |&relation: &RelationId| {
        let updates = work.updates.get(&relation);
        let lifetime = work.windows.get(&relation).map(|(lifetime, _)| *lifetime);
        let layout = match (catalog[relation].storage, lifetime) {
            (Storage::Flag, _) => Layout::Flag,
            (Storage::Sets, Some(lifetime)) => Layout::SetWindow(lifetime),
            (Storage::Sets, None) => {
                Layout::Sets { key: updates.map_or(KeyColumns::NONE, |it| it.key) }
            }
            (Storage::Table(_), _) => {
                // A derived table loses rows one by one, and one of expired rows is also emptied.
                let is_expired = matches!(catalog.role(relation), Role::Expired(_));
                let keys = Vec::from_iter(is_expired.then_some(KeyColumns::NONE));
                let mut removals = Removals { keys, of_single_rows: updates.is_none() };
                updates.into_iter().flat_map(|it| it.ops()).for_each(|op| removals.add(op));
                table(&reads.remove(&relation).unwrap_or_default(), removals, lifetime)
            }
        };
        (relation, layout)
    };
    work.relations.iter().map(layout).collect()
}

/// How rows leave a table.
struct Removals {
    keys: Vec<KeyColumns>,
    of_single_rows: bool,
}

impl Removals {
    fn add(&mut self, op: &Op) {
        match op {
            Op::Write { change: Change::RemoveAll(key), .. } => self.keys.push(key.columns),
            Op::Write { change, .. } => self.of_single_rows |= change.may_remove(),
            _ => {}
        }
    }
}

fn table(reads: &[Read], removals: Removals, lifetime: Option<Lifetime>) -> Layout {
    // If only one end is read and a key's rows leave together, no other row can come to be that end.
    if let [Read::Rows { key, access: Access::End(by, end), .. }] = *reads
        && lifetime.is_none()
        && !removals.of_single_rows
        && removals.keys.iter().all(|removed| *removed == key)
    {
        return Layout::Extremum { key, by, end };
    }
    let mut layout = TableLayout { lifetime, indexes: removals.keys, ..Default::default() };
    for read in reads {
        match *read {
            Read::Rows { key, access: Access::Index | Access::Count, .. }
            | Read::Set { key, .. } => {
                layout.indexes.push(key);
            }
            Read::Rows { key, access: Access::Sorted, .. } => layout.sorted.push((key, None)),
            Read::Rows { key, access: Access::End(by, _), .. } => {
                layout.sorted.push((key, Some(by)))
            }
            _ => layout.has_delta |= read.delta().is_some(),
        }
    }
    // The first index also answers whether a row is there, which small groups do fastest.
    layout.indexes.sort_by_key(|key| (Reverse(key.count()), key.iter().collect_vec()));
    layout.indexes.dedup();
    layout.sorted = layout.sorted.into_iter().sorted().dedup().collect();
    Layout::Table(layout)
}

//! The plan of one group of properties, and what speaks for and against sets in it.

use super::prune::Work;
use crate::history::{ByEvent, DefinitionId};
use crate::plan::{Access, Change, Layout, Op, Read, RelationId};
use crate::storage::{Catalog, Population, Shapes, Storage};
use std::collections::{BTreeMap, BTreeSet};

pub struct Draft<'a> {
    pub shapes: Shapes<'a>,
    pub work: Work,
    pub layouts: BTreeMap<RelationId, Layout>,
    pub steps: ByEvent<Vec<Op>>,
    /// The definitions into which one event copies whole sets of values.
    pub copied_into: BTreeSet<DefinitionId>,
    /// The number of reads and relations that are slow because they use sets.
    pub penalty: usize,
}

impl<'a> Draft<'a> {
    pub fn new(
        shapes: Shapes<'a>,
        work: Work,
        layouts: BTreeMap<RelationId, Layout>,
        steps: ByEvent<Vec<Op>>,
        catalog: &Catalog,
    ) -> Self {
        let copied_into = work.ops().filter_map(|op| copied_into(op, catalog)).collect();
        let is_diagram = |(relation, layout): &(&RelationId, &Layout)| match layout {
            Layout::Sets { key } => catalog[**relation].columns.len() > key.count() + 1,
            _ => layout.holds_sets(),
        };
        let visits_every_key = |read: &Read| {
            let Read::Set { relation, key: given } = read else { return false };
            matches!(layouts[relation], Layout::Sets { key } if !key.iter().all(|it| given.has(it)))
        };
        let penalty = layouts.iter().filter(is_diagram).count()
            + work.reads().filter(visits_every_key).count();
        Self { shapes, work, layouts, steps, copied_into, penalty }
    }
}

/// The definition, if `op` inserts a row for each row of a whole table, or of a group of its own
/// table. Either makes a table quadratic, where sets would share or compress the copies.
fn copied_into(op: &Op, catalog: &Catalog) -> Option<DefinitionId> {
    let &Op::Write { relation, change: Change::Edit(ref edits), .. } = op else { return None };
    let is_copy = edits.insertion_loops().into_iter().any(|rows| {
        let is_large = catalog[rows.table].storage != Storage::Table(Population::Transient);
        let is_whole = rows.key.values.is_empty() && !catalog.is_view(rows.table);
        rows.access == Access::Index && is_large && (is_whole || rows.table == relation)
    });
    catalog.definition(relation).filter(|_| is_copy)
}

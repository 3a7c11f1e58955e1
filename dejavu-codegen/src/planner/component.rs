//! Chooses between tables and sets for a group of properties that share state.

use super::catalog::Catalog;
use super::checks::Checks;
use super::draft::{Draft, Drafter};
use super::history::History;
use super::shapes::Shapes;
use super::{Layouts, Rung};
use std::collections::BTreeSet;

/// Properties that share no definition with any others.
#[derive(Default)]
pub(super) struct Component {
    pub(super) checks: Vec<Checks>,
    pub(super) definitions: BTreeSet<usize>,
}

impl Component {
    pub(super) fn plan(
        &self,
        history: &mut History,
        catalog: &mut Catalog,
        layouts: Layouts,
    ) -> Draft {
        let is_forced = |&definition: &usize| {
            layouts.rung(definition) != Rung::Tables
                && !history.definitions[definition].parameters.is_empty()
        };
        let mut as_sets = self.definitions.iter().copied().filter(is_forced).collect();
        let mut draft_with = |as_sets: &mut BTreeSet<usize>| loop {
            let shapes = Shapes::new(history, catalog, &self.definitions, as_sets);
            match Drafter::new(shapes, layouts).draft(&self.checks) {
                Ok(draft) => break draft,
                Err(infinite) => as_sets.extend(infinite),
            }
        };
        let tables = draft_with(&mut as_sets);
        if tables.copied_into.is_empty() || !layouts.optimises() {
            return tables;
        }
        as_sets.extend(&tables.copied_into);
        let sets = draft_with(&mut as_sets);
        if sets.penalty <= tables.penalty { sets } else { tables }
    }
}

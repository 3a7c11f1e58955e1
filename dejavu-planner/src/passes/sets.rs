//! Chooses between tables and sets for the definitions of one group.

use super::draft::Draft;
use super::groups::Group;
use super::updates::Infinite;
use crate::history::{DefinitionId, History};
use crate::storage::{Role, Shape};
use crate::strategy::{Strategy, Tier};
use std::collections::BTreeSet;

/// A definition is stored as sets if tables cannot hold it. It is too if one event copies whole sets
/// of values into it, unless that makes other reads slow.
pub fn choose<'a>(
    group: &Group,
    history: &History,
    Strategy { layouts, saved, .. }: &Strategy,
    mut draft: impl FnMut(&BTreeSet<DefinitionId>) -> Result<Draft<'a>, Infinite>,
) -> Draft<'a> {
    let is_saved = |role: Role| role.key(history).is_some_and(|key| saved.contains(&key));
    let is_forced = |&definition: &DefinitionId| {
        (layouts.tier(definition) != Tier::Tables && !history[definition].parameters.is_empty())
            || is_saved(Role::Sets(definition))
    };
    let mut as_sets = group.definitions.iter().copied().filter(is_forced).collect();
    // Sets can hold any definition, so each round moves at least one more to them, and this ends.
    let mut finite_draft = |as_sets: &mut BTreeSet<_>| loop {
        match draft(as_sets) {
            Ok(draft) => break draft,
            Err(Infinite(infinite)) => {
                assert!(!infinite.is_subset(as_sets), "sets can hold any definition");
                as_sets.extend(infinite);
            }
        }
    };
    let tables = finite_draft(&mut as_sets);
    let is_free = |definition: &&DefinitionId| match &tables.shapes.of[definition] {
        Shape::Parts { masks, .. } => {
            !masks.iter().any(|&it| is_saved(Role::Part(**definition, it)))
        }
        Shape::Sets => true,
    };
    let copied_into: Vec<_> = tables.copied_into.iter().filter(is_free).collect();
    if copied_into.is_empty() || !layouts.optimises() {
        return tables;
    }
    as_sets.extend(copied_into);
    let sets = finite_draft(&mut as_sets);
    if sets.penalty <= tables.penalty { sets } else { tables }
}

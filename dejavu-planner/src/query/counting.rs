//! Decides "every row here is also there" by comparing two sizes.

use super::compiler::{Compiler, Scope, count, key_terms, open_variable};
use crate::plan::Condition;
use crate::storage::{Formula, Population, Stored};
use dejavu_logic::{Kind, Variable};
use itertools::Itertools;
use std::collections::BTreeSet;

impl Compiler<'_> {
    /// Whether `all(x) & !some(k, x)` holds for any `x`, if sizes can tell.
    pub(super) fn by_counting(&mut self, formula: &Formula, scope: &Scope) -> Option<Condition> {
        let (all, mut some) = self.difference(formula, scope)?;
        if !self.is_within(&some, &all) {
            // A table that only grows changes each row of the view once.
            let ((wide, wide_terms), (Stored::Row(table), terms)) =
                (all.as_atom()?, some.as_atom()?)
            else {
                return None;
            };
            let (wide_key, key) = (key_terms(wide_terms, scope), key_terms(terms, scope));
            let has_longer_key =
                wide_key.len() < key.len() && wide_key.iter().all(|term| key.contains(term));
            if !has_longer_key || self.catalog.population(wide) != Some(Population::Growing) {
                return None;
            }
            let key = self.generalise(table, terms, scope);
            some =
                self.read_view(&Formula::and([some.clone(), all.clone()]).substitute(&key), key)?;
        }
        Some(Condition::Outnumbers(Box::new([count(&all, scope)?, count(&some, scope)?])))
    }

    /// The two atoms of `all & !some`, if both are tables with the same open variables.
    fn difference(&self, formula: &Formula, scope: &Scope) -> Option<(Formula, Formula)> {
        let [first, second] = formula.conjuncts() else { return None };
        let (all, not_some) = if first.literal().1 { (first, second) } else { (second, first) };
        let some = !not_some.clone();
        let open = |atom: &Formula| {
            let (predicate @ Stored::Row(_), terms) = atom.as_atom()? else { return None };
            let open: Vec<_> =
                terms.iter().filter_map(|term| open_variable(term, scope)).sorted().collect();
            (self.catalog.population(predicate).is_some() && open.iter().all_unique())
                .then_some(open)
        };
        (self.takes_shortcuts && open(all)? == open(&some)?).then(|| (all.clone(), some))
    }

    /// Whether the planner has proved that `some` implies `all`.
    fn is_within(&self, some: &Formula, all: &Formula) -> bool {
        let Some((Stored::Row(table), terms)) = some.as_atom() else { return false };
        let entry = &self.catalog[table];
        entry.within.is_some_and(|outer| {
            self.catalog.own_row(outer).instantiate(&entry.columns, terms) == *all
        })
    }

    /// A condition on the `known` variables without which `formula` holds for no values of the
    /// others. If one `m` serves every `u`, there is no need to look for a `u` that has no `m`.
    pub(super) fn necessary_condition(
        &self,
        formula: &Formula,
        known: &BTreeSet<Variable>,
    ) -> Formula {
        let conditions = formula.conjuncts().iter().filter_map(|conjunct| {
            let negated = !conjunct.clone();
            let Kind::Exists(witness, body) = negated.kind() else { return None };
            let unknown: Vec<_> = negated.free().difference(known).copied().collect();
            let unserved = Formula::exists_all(&unknown, !body.clone()).simplified();
            let scope: Vec<_> = known.iter().copied().chain([*witness]).collect();
            let mut quantified = unserved.parts().filter_map(|part| match part.kind() {
                Kind::Exists(_, body) => Some(body),
                _ => None,
            });
            let is_counted = |body| {
                self.difference(body, &scope).is_some_and(|(all, some)| self.is_within(&some, &all))
            };
            (!unknown.is_empty() && quantified.all(is_counted))
                .then(|| !Formula::exists(*witness, !unserved.clone()))
        });
        Formula::and(conditions)
    }
}

//! Finds the values that satisfy a formula, binding one variable after another in the cheapest way
//! that is left.

use super::compiler::{
    Compiled, Compiler, Goal, Scope, Unlistable, either, forced_pins, is_bound, key_terms,
    open_variable, when,
};
use super::generators::Cost;
use crate::plan::{Condition, Search};
use crate::storage::Formula;
use dejavu_logic::{Atom, Kind, Term, Variable};
use itertools::Itertools;

/// Case splits that only serve speed stop at this effort, and all others at ten times as much.
const EFFORT_ON_SPEED: usize = 300;

impl Compiler<'_> {
    pub fn search(&mut self, formula: &Formula, goal: &Goal, scope: &Scope) -> Compiled<Search> {
        let formula = &formula.simplified();
        if formula.is_contradiction() {
            return Ok(Vec::new());
        }
        let open: Vec<_> = formula.free().iter().copied().filter(|v| !scope.contains(v)).collect();
        for conjunct in formula.conjuncts() {
            if let Some((variable, value)) =
                open.iter().rev().find_map(|&v| Some((v, conjunct.pins(v)?)))
            {
                return self.search_pinned(formula, variable, value, goal, scope);
            }
        }
        let (known, unknown): (Vec<_>, Vec<_>) =
            formula.conjuncts().iter().cloned().partition(|conjunct| is_bound(conjunct, scope));
        if !known.is_empty() {
            let condition = self.condition(&Formula::and(known), scope)?;
            return Ok(when(condition, self.search(&Formula::and(unknown), goal, scope)?));
        }
        match (open.is_empty(), goal.is_bound(scope)) {
            (true, _) => goal.found(scope),
            (false, true) if goal.wants_all => {
                Ok(when(self.satisfiable(formula, scope)?, goal.found(scope)?))
            }
            (false, true) => self.bind(formula, &open, goal, scope).or_else(|Unlistable| {
                let query = self.set_query(formula, &open, scope)?;
                Ok(when(Condition::Inhabited(Box::new(query)), goal.found(scope)?))
            }),
            (false, false) => self.bind(formula, &open, goal, scope),
        }
    }

    /// Searches a formula in which every conjunct has an open variable and none is an equality.
    fn bind(
        &mut self,
        formula: &Formula,
        open: &[Variable],
        goal: &Goal,
        scope: &Scope,
    ) -> Compiled<Search> {
        self.effort += 1;
        if self.effort > 10 * EFFORT_ON_SPEED {
            return Err(Unlistable);
        }
        if let Some((variable, values)) =
            open.iter().find_map(|&v| Some((v, forced_pins(formula, v, scope)?)))
        {
            let branches = values
                .iter()
                .map(|value| self.search_pinned(formula, variable, value, goal, scope));
            return either(branches, goal);
        }
        if let disjuncts @ [_, _, ..] = formula.disjuncts().as_slice() {
            return either(
                disjuncts.iter().map(|disjunct| self.search(disjunct, goal, scope)),
                goal,
            );
        }
        if goal.is_bound(scope)
            && let Some(condition) = self.by_counting(formula, scope)
        {
            return Ok(when(condition, goal.found(scope)?));
        }
        let generator = self.cheapest_generator(formula, scope);
        if generator.is_none_or(|(cost, _)| cost >= Cost::SCAN) {
            if self.effort < EFFORT_ON_SPEED
                && let Some(test) = buried_test(formula, scope)
            {
                let cases = [test.clone(), !test].map(|case| Formula::and([case, formula.clone()]));
                return either(cases.iter().map(|case| self.search(case, goal, scope)), goal);
            }
            if let [only] = open
                && !goal.wants_all
                && self.occurs_in_sets(formula, *only)
            {
                // A set operation takes all values at once, where a scan would take one at a time.
                return Err(Unlistable);
            }
        }
        match generator {
            Some((_, at)) => self.generate(formula.conjuncts(), at, goal, scope),
            None => {
                let (variable, elsewhere) = open
                    .iter()
                    .find_map(|&variable| {
                        let elsewhere = self.where_unmentioned(formula, variable, scope)?;
                        (!goal.wants_all || elsewhere.is_contradiction())
                            .then_some((variable, elsewhere))
                    })
                    .ok_or(Unlistable)?;
                self.search_mentioned(formula, variable, &elsewhere, goal, scope)
            }
        }
    }

    fn search_pinned(
        &mut self,
        formula: &Formula,
        variable: Variable,
        value: &Term,
        goal: &Goal,
        scope: &Scope,
    ) -> Compiled<Search> {
        let pinned = formula.pinned(variable, value).map_atoms(|predicate, terms| {
            self.catalog.rules_out(predicate, terms).then(|| Formula::constant(false))
        });
        self.search(&pinned, &goal.pinned(variable, value), scope)
    }

    fn occurs_in_sets(&self, formula: &Formula, variable: Variable) -> bool {
        let mut atoms = formula.atoms();
        atoms.any(|(predicate, terms)| {
            self.catalog.holds_sets(predicate) && terms.contains(&variable.into())
        })
    }

    /// The formula for a value of `variable` that none of its tables and equalities mention.
    fn where_unmentioned(
        &self,
        formula: &Formula,
        variable: Variable,
        scope: &Scope,
    ) -> Option<Formula> {
        let mut equated = formula.parts().filter_map(|part| part.pins(variable));
        if self.occurs_in_sets(formula, variable)
            || equated.any(|term| open_variable(term, scope).is_some())
        {
            return None;
        }
        Some(formula.map_atoms(|predicate, terms| {
            (!predicate.is_ordering() && terms.contains(&variable.into()))
                .then(|| Formula::constant(false))
        }))
    }

    /// All unmentioned values behave alike, so one unseen value stands for them.
    fn search_mentioned(
        &mut self,
        formula: &Formula,
        variable: Variable,
        elsewhere: &Formula,
        goal: &Goal,
        scope: &Scope,
    ) -> Compiled<Search> {
        let unseen = self.search_pinned(elsewhere, variable, &Term::Unseen(variable), goal, scope);
        let mentions = formula.parts().filter(|part| {
            part.mentions(variable)
                && part.as_atom().is_some_and(|(predicate, _)| !predicate.is_ordering())
        });
        let mentioned = mentions.unique().map(|atom| {
            let is_inner = |v: &&Variable| !formula.mentions(**v);
            let inner: Vec<_> = atom.free().iter().filter(is_inner).copied().collect();
            let copies: Vec<_> =
                inner.iter().map(|&v| self.catalog.variables.copy(v).into()).collect();
            self.search(
                &Formula::and([atom.instantiate(&inner, &copies), formula.clone()]),
                goal,
                scope,
            )
        });
        either(std::iter::once(unseen).chain(mentioned), goal)
    }
}

/// A test inside a conjunct that needs no loop. Deciding it first may leave a formula over the
/// state alone, which a view can hold.
fn buried_test(formula: &Formula, scope: &Scope) -> Option<Formula> {
    let is_test = |part: &&Formula| match part.kind() {
        Kind::Atom(predicate, terms) if predicate.is_equality() => {
            let is_outer = |term| open_variable(term, scope).is_none_or(|v| formula.mentions(v));
            terms.iter().all(is_outer) && !key_terms(terms, scope).is_empty()
        }
        Kind::Atom(..) | Kind::Exists(..) => is_bound(part, scope),
        _ => false,
    };
    let compound =
        formula.conjuncts().iter().filter(|conjunct| conjunct.literal().0.as_atom().is_none());
    compound.flat_map(Formula::parts).find(is_test).cloned()
}

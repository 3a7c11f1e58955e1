//! Chooses the conjunct whose rows a loop runs over, and builds the loop.

use super::compiler::{
    Compiled, Compiler, Goal, Scope, Unlistable, count, either, is_bound, key_terms, open_variable,
    operand, when,
};
use crate::plan::{Access, Branch, Condition, Key, RelationId, Rows, Search};
use crate::storage::{Formula, Population, Stored};
use dejavu_logic::{Atom, Kind, Term, Variable};
use dejavu_runtime::End;
use itertools::Itertools;

/// How many rows a loop is likely to visit, fewest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cost {
    One,
    /// The rows that the last step or two have touched.
    Few,
    Group {
        open_columns: usize,
        population: Population,
    },
    Scan(Population),
}

impl Cost {
    /// The cheapest scan.
    pub(super) const SCAN: Self = Self::Scan(Population::Transient);
}

/// The cost of listing the values for which a formula is false, and true, where it can be done.
type Costs = [Option<Cost>; 2];

fn cheaper(a: Option<Cost>, b: Option<Cost>) -> Option<Cost> {
    a.into_iter().chain(b).min()
}

fn both(a: Option<Cost>, b: Option<Cost>) -> Option<Cost> {
    Some(a?.max(b?))
}

impl Compiler<'_> {
    /// The position of the conjunct that gives some open variable the fewest values.
    pub(super) fn cheapest_generator(
        &self,
        formula: &Formula,
        scope: &Scope,
    ) -> Option<(Cost, usize)> {
        let conjuncts = formula.conjuncts().iter().enumerate();
        conjuncts.filter_map(|(at, conjunct)| Some((self.costs(conjunct, scope)[1]?, at))).min()
    }

    fn costs(&self, formula: &Formula, scope: &Scope) -> Costs {
        let mut operands = formula.kind().operands().map(|operand| self.costs(operand, scope));
        let mut next = || operands.next().unwrap_or_default();
        match formula.kind() {
            _ if is_bound(formula, scope) => [None, None],
            Kind::Atom(predicate, terms) => [None, self.atom_cost(*predicate, terms, scope)],
            Kind::Not(_) => {
                let [when_false, when_true] = next();
                [when_true, when_false]
            }
            Kind::And(_) => {
                operands.reduce(|a, b| [both(a[0], b[0]), cheaper(a[1], b[1])]).unwrap_or_default()
            }
            Kind::Iff(..) => {
                let (a, b) = (next(), next());
                [1, 0].map(|other| both(cheaper(a[0], b[other]), cheaper(a[1], b[1 - other])))
            }
            Kind::True | Kind::Exists(..) => [None, next()[1]],
            Kind::Temporal(temporal) => match temporal.stage {},
        }
    }

    fn atom_cost(&self, predicate: Stored, terms: &[Term], scope: &Scope) -> Option<Cost> {
        if predicate.is_equality() {
            return terms.iter().any(|term| operand(term, scope).is_ok()).then_some(Cost::One);
        }
        let open = terms.iter().filter_map(|term| open_variable(term, scope));
        let open_columns =
            open.filter(|&variable| !self.catalog.variables.is_step(variable)).count();
        Some(match self.catalog.population(predicate)? {
            Population::Transient => Cost::Few,
            _ if open_columns == 0 => Cost::Few,
            population if key_terms(terms, scope).is_empty() => Cost::Scan(population),
            population => Cost::Group { open_columns, population },
        })
    }

    /// Whether only steps are open, which the other columns determine.
    pub(super) fn is_single_row(&self, terms: &[Term], scope: &Scope) -> bool {
        terms
            .iter()
            .filter_map(|term| open_variable(term, scope))
            .all(|v| self.catalog.variables.is_step(v))
    }

    /// Takes the conjunct at `at` apart, down to a table, and loops over that.
    pub(super) fn generate(
        &mut self,
        conjuncts: &[Formula],
        at: usize,
        goal: &Goal,
        scope: &Scope,
    ) -> Compiled<Search> {
        let mut rest = conjuncts.to_vec();
        let generator = rest.remove(at);
        let (positive, sign) = generator.literal();
        let branches = match positive.kind() {
            Kind::Iff(a, b) => {
                let b = b.clone().signed(sign);
                vec![Formula::and([a.clone(), b.clone()]), Formula::and([!a.clone(), !b])]
            }
            Kind::Exists(variable, body) => {
                vec![body.pinned(*variable, &self.catalog.variables.copy(*variable).into())]
            }
            Kind::Atom(..) => {
                let (atom, rest) =
                    self.through_view(&generator, &rest, scope).unwrap_or((generator, rest));
                let guard = self.some_end_passes(&atom, &rest, goal, scope)?;
                return Ok(when(guard, self.over_smaller(&atom, &rest, goal, scope)?));
            }
            _ => generator.disjuncts(),
        };
        let search =
            |branch| self.search(&Formula::and(rest.iter().cloned().chain([branch])), goal, scope);
        either(branches.into_iter().map(search), goal)
    }

    /// Loops over `atom`, or over a whole table of `rest` with the same open variables while that
    /// is the smaller.
    fn over_smaller(
        &mut self,
        atom: &Formula,
        rest: &[Formula],
        goal: &Goal,
        scope: &Scope,
    ) -> Compiled<Search> {
        let search = self.for_each(atom, Formula::and(rest.to_vec()), goal, scope)?;
        let open = |atom: &Formula| {
            atom.free().iter().filter(|v| !scope.contains(v)).copied().collect_vec()
        };
        let cost = |conjunct: &Formula| conjunct.as_atom().and(self.costs(conjunct, scope)[1]);
        let is_rival =
            |other: &Formula| cost(other) >= Some(Cost::SCAN) && open(other) == open(atom);
        let is_keyed = matches!(cost(atom), Some(Cost::Group { .. }));
        let Some(at) = rest.iter().position(is_rival).filter(|_| is_keyed && self.takes_shortcuts)
        else {
            return Ok(search);
        };
        let mut others = rest.to_vec();
        let rival = std::mem::replace(&mut others[at], atom.clone());
        let alternative = self.for_each(&rival, Formula::and(others), goal, scope)?;
        let counts = count(atom, scope).zip(count(&rival, scope)).ok_or(Unlistable)?;
        let is_larger = Condition::Outnumbers(Box::new(counts.into()));
        Ok([when(is_larger.clone(), alternative), when(!is_larger, search)].concat())
    }

    /// Where no single row decides, a loop is still needless unless each ordering holds at its end.
    fn some_end_passes(
        &mut self,
        atom: &Formula,
        rest: &[Formula],
        goal: &Goal,
        scope: &Scope,
    ) -> Compiled<Condition> {
        let (predicate, terms) = atom.as_atom().ok_or(Unlistable)?;
        let is_large = self.catalog.population(predicate) > Some(Population::Transient);
        let is_decided = deciding_end(terms, &Formula::and(rest.to_vec()), scope).is_some();
        let mut guard = Condition::ALWAYS;
        if !self.takes_shortcuts
            || goal.wants_all
            || !is_large
            || is_decided
            || self.is_single_row(terms, scope)
        {
            return Ok(guard);
        }
        for conjunct in rest {
            let is_ordering = conjunct.literal().0.as_atom().is_some_and(|(p, _)| p.is_ordering());
            let is_local = conjunct.free().iter().all(|&v| scope.contains(&v) || atom.mentions(v));
            if is_ordering && is_local && deciding_end(terms, conjunct, scope).is_some() {
                guard = guard.and(Condition::finds(self.for_each(
                    atom,
                    conjunct.clone(),
                    &Goal::first(&[]),
                    scope,
                )?));
            }
        }
        Ok(guard)
    }

    fn for_each(
        &mut self,
        atom: &Formula,
        rest: Formula,
        goal: &Goal,
        scope: &Scope,
    ) -> Compiled<Search> {
        let (predicate, terms) = atom.as_atom().ok_or(Unlistable)?;
        let (table, mut access) = source(predicate)?;
        let (mut inner, mut pattern, mut filters) = (scope.to_vec(), Vec::new(), Vec::new());
        for (column, term) in terms.iter().enumerate() {
            pattern.push(operand(term, scope).ok().filter(|_| access == Access::Index));
            if pattern[column].is_none() {
                // A repeated variable, or a value that a delta cannot look up, has to be compared.
                let variable = open_variable(term, &inner).unwrap_or_else(|| {
                    self.catalog.variables.copy(self.catalog[table].columns[column])
                });
                filters.push(Formula::equal(variable.into(), term.clone()));
                inner.push(variable);
            }
        }
        let filter = Formula::and(filters);
        if self.takes_shortcuts
            && !self.is_single_row(terms, scope)
            && !goal.wants_all
            && access == Access::Index
            && filter.is(true)
        {
            access =
                deciding_end(terms, &rest, scope).map_or(access, |(by, end)| Access::End(by, end));
        }
        let body = when(self.condition(&filter, &inner)?, self.search(&rest, goal, &inner)?);
        let is_emptiness_test = access == Access::Index
            && pattern.iter().all(Option::is_none)
            && goal.is_bound(scope)
            && matches!(body[..], [Branch::Found(_)]);
        let names =
            inner[scope.len()..].iter().map(|&v| self.catalog.variables.name(v).into()).collect();
        Ok(match is_emptiness_test || body.is_empty() {
            true => when(Condition::Occupied(table), body),
            false => vec![Branch::For(Rows { table, access, key: Key::new(pattern), names }, body)],
        })
    }
}

fn source(predicate: Stored) -> Compiled<(RelationId, Access)> {
    match predicate {
        Stored::Row(table) => Ok((table, Access::Index)),
        Stored::Gained(table) => Ok((table, Access::Gained)),
        Stored::Lost(table) => Ok((table, Access::Lost)),
        Stored::Compare(_) | Stored::HasPrevious | Stored::PreviousWithin(_) => Err(Unlistable),
    }
}

/// If `rest` asks about one open column only, and only for it to be small or to be large, then the
/// row at that end satisfies `rest` if any does.
fn deciding_end(terms: &[Term], rest: &Formula, scope: &Scope) -> Option<(usize, End)> {
    let open =
        terms.iter().enumerate().filter_map(|(at, term)| Some((at, open_variable(term, scope)?)));
    let (column, variable) =
        open.filter(|(_, variable)| rest.mentions(*variable)).exactly_one().ok()?;
    Some((column, favoured_end(rest, variable)?))
}

fn favoured_end(formula: &Formula, variable: Variable) -> Option<End> {
    let mut ends = formula
        .kind()
        .operands()
        .filter(|p| p.mentions(variable))
        .map(|p| favoured_end(p, variable));
    match formula.kind() {
        Kind::Atom(predicate, terms) if predicate.is_ordering() && terms[0] != terms[1] => {
            Some(if terms[0].variable() == Some(variable) { End::Least } else { End::Greatest })
        }
        Kind::Not(_) => {
            ends.next()?.map(|end| if end == End::Least { End::Greatest } else { End::Least })
        }
        Kind::And(_) | Kind::Exists(..) => ends.all_equal_value().ok()?,
        _ => None,
    }
}

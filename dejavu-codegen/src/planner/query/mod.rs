//! Compiles formulas over stored relations into conditions, loops and computations on sets.

mod counting;
mod generators;
mod search;
mod sets;
mod views;

pub(super) use search::{Goal, forced_pins};

use super::catalog::{Catalog, Storage};
use crate::formula::{Formula, Kind, Predicate, Term, Variable, Variables};
use crate::plan::{Condition, Operand, Ordering};
use itertools::Itertools;

/// The variables that enclosing loops have bound, outermost first.
type Scope = [Variable];

pub(super) struct Compiler<'a> {
    catalog: &'a mut Catalog,
    variables: &'a mut Variables,
    /// Whether to read only one end or the size of a group, where that decides.
    takes_shortcuts: bool,
    /// Whether to add views where they save a scan.
    makes_views: bool,
    /// The searches tried so far. Case splits stop when there have been too many.
    effort: usize,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        catalog: &'a mut Catalog,
        variables: &'a mut Variables,
        optimises: bool,
    ) -> Self {
        Self { catalog, variables, takes_shortcuts: optimises, makes_views: optimises, effort: 0 }
    }

    pub(super) fn without_views(self) -> Self {
        Self { makes_views: false, ..self }
    }

    /// Compiles a formula whose variables are all in `scope`. This fails only where an unseen
    /// value would have to be looked up in a set.
    pub(super) fn condition(&mut self, formula: &Formula, scope: &Scope) -> Option<Condition> {
        Some(match formula.kind() {
            Kind::True => Condition::ALWAYS,
            Kind::Not(operand) => !self.condition(operand, scope)?,
            Kind::And(conjuncts) => {
                let cheapest_first = conjuncts.iter().sorted_by_key(|conjunct| expense(conjunct));
                Condition::all(
                    cheapest_first.map(|c| self.condition(c, scope)).collect::<Option<_>>()?,
                )
            }
            Kind::Iff(left, right) => {
                Condition::iff(self.condition(left, scope)?, self.condition(right, scope)?)
            }
            Kind::Exists(variable, body) => {
                let body = body.pinned(*variable, &self.variables.copy(*variable).into());
                self.satisfiable(&body, scope)?
            }
            Kind::Atom(predicate, terms) => self.test(*predicate, terms, scope)?,
            Kind::Previous(_) | Kind::Since(..) => unreachable!("temporal operators are stored"),
        })
    }

    /// Whether some values of the variables outside `scope` satisfy `formula`.
    fn satisfiable(&mut self, formula: &Formula, scope: &Scope) -> Option<Condition> {
        Some(Condition::finds(self.search(formula, &Goal::first(&[]), scope)?))
    }

    fn test(&self, predicate: Predicate, terms: &[Term], scope: &Scope) -> Option<Condition> {
        if predicate == Predicate::Equal && terms.iter().any(Term::is_unseen) {
            return Some(Condition::Constant(false));
        }
        let operands = operands(terms, scope)?;
        Some(match (predicate, operands.as_slice()) {
            (Predicate::Equal, [a, b]) => Condition::Equal(a.clone(), b.clone()),
            (Predicate::Less | Predicate::AtMost, [a, b]) => {
                Condition::Ordered(a.clone(), ordering(predicate), b.clone())
            }
            (Predicate::HasPrevious, _) => Condition::HasPrevious,
            (Predicate::PreviousWithin(bound), _) => Condition::PreviousWithin(bound),
            (Predicate::Stored(relation), _) => Condition::Contains(relation, operands),
            (Predicate::Gained(flag) | Predicate::Lost(flag), _)
                if self.catalog[flag].storage == Storage::Flag =>
            {
                Condition::Changed(flag)
            }
            (Predicate::Gained(_) | Predicate::Lost(_), _) => {
                generators::in_log(predicate, operands, scope)
            }
            _ => unreachable!("{predicate:?} has no layout"),
        })
    }
}

fn expense(formula: &Formula) -> (bool, bool) {
    let quantifies = formula.parts().any(|part| matches!(part.kind(), Kind::Exists(..)));
    (quantifies, formula.has(|predicate| matches!(predicate, Predicate::Stored(_))))
}

fn ordering(predicate: Predicate) -> Ordering {
    if predicate == Predicate::Less { Ordering::Less } else { Ordering::AtMost }
}

/// The value of a term, if it is at hand.
fn operand(term: &Term, scope: &Scope) -> Option<Operand> {
    match term {
        Term::Constant(text) => Some(Operand::Constant(text.clone())),
        Term::Argument(position) => Some(Operand::Argument(*position)),
        Term::Variable(variable) => scope.iter().position(|v| v == variable).map(Operand::Bound),
        Term::Step => Some(Operand::Step),
        Term::Unseen(_) => None,
    }
}

pub(super) fn operands(terms: &[Term], scope: &Scope) -> Option<Vec<Operand>> {
    terms.iter().map(|term| operand(term, scope)).collect()
}

/// The variable in `term`, if it has no value yet.
fn open_variable(term: &Term, scope: &Scope) -> Option<Variable> {
    term.variable().filter(|variable| !scope.contains(variable))
}

fn is_bound(formula: &Formula, scope: &Scope) -> bool {
    formula.free().iter().all(|variable| scope.contains(variable))
}

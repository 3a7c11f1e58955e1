//! What the parts of the query compiler share.

use crate::plan::{Access, Branch, Condition, Key, Operand, Ordering, Rows, Search};
use crate::storage::{Catalog, Formula, Stored};
use dejavu_logic::{Comparison, Term, Variable};
use dejavu_runtime::Type;
use itertools::Itertools;

/// The values asked for cannot be listed from tables: they may be infinitely many, or one is unseen.
#[derive(Clone, Copy, Debug)]
pub struct Unlistable;

pub type Compiled<T> = Result<T, Unlistable>;

/// The variables that enclosing loops have bound, outermost first.
pub(super) type Scope = [Variable];

pub struct Compiler<'a> {
    pub(super) catalog: &'a mut Catalog,
    /// Whether to read only one end or the size of a group, where that decides.
    pub(super) takes_shortcuts: bool,
    /// Whether to add views where they save a scan.
    pub(super) makes_views: bool,
    /// The searches tried so far. Case splits stop when there have been too many.
    pub(super) effort: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(catalog: &'a mut Catalog, optimises: bool) -> Self {
        Self { catalog, takes_shortcuts: optimises, makes_views: optimises, effort: 0 }
    }

    pub fn without_views(self) -> Self {
        Self { makes_views: false, ..self }
    }
}

/// What a search is to produce.
#[derive(Clone)]
pub struct Goal {
    pub(super) terms: Vec<Term>,
    /// Every result, which must be finitely many, or only the first, which may have unseen values.
    pub(super) wants_all: bool,
}

impl Goal {
    pub fn all(variables: &[Variable]) -> Self {
        Self { terms: Term::all(variables), wants_all: true }
    }

    pub fn first(variables: &[Variable]) -> Self {
        Self { terms: Term::all(variables), wants_all: false }
    }

    pub(super) fn pinned(&self, variable: Variable, value: &Term) -> Self {
        let pin =
            |term: &Term| if term.variable() == Some(variable) { value } else { term }.clone();
        Self { terms: self.terms.iter().map(pin).collect(), ..*self }
    }

    pub(super) fn is_bound(&self, scope: &Scope) -> bool {
        self.terms.iter().all(|term| open_variable(term, scope).is_none())
    }

    pub(super) fn found(&self, scope: &Scope) -> Compiled<Search> {
        let values: Vec<_> = self.terms.iter().map(|term| operand(term, scope).ok()).collect();
        (!self.wants_all || values.iter().all(Option::is_some))
            .then(|| vec![Branch::Found(values)])
            .ok_or(Unlistable)
    }
}

/// The value of a term, if it is at hand. A later pass gives it the type of its place.
pub fn operand(term: &Term, scope: &Scope) -> Compiled<Operand> {
    match term {
        Term::Constant(text) => Ok(Operand::Constant(text.clone(), Type::Text)),
        Term::Argument(position) => Ok(Operand::Argument(*position, Type::Text)),
        Term::Variable(it) => {
            scope.iter().position(|v| v == it).map(Operand::Bound).ok_or(Unlistable)
        }
        Term::Step => Ok(Operand::Step(Type::Step)),
        Term::Unseen(_) => Err(Unlistable),
    }
}

pub fn operands(terms: &[Term], scope: &Scope) -> Compiled<Vec<Operand>> {
    terms.iter().map(|term| operand(term, scope)).collect()
}

/// The variable in `term`, if it has no value yet.
pub(super) fn open_variable(term: &Term, scope: &Scope) -> Option<Variable> {
    term.variable().filter(|variable| !scope.contains(variable))
}

pub(super) fn is_bound(formula: &Formula, scope: &Scope) -> bool {
    formula.free().iter().all(|variable| scope.contains(variable))
}

/// The terms that vary from one look-up to the next.
pub(super) fn key_terms(terms: &[Term], scope: &Scope) -> Vec<Term> {
    let is_key = |term: &&Term| !matches!(term, Term::Constant(_)) && operand(term, scope).is_ok();
    terms.iter().filter(is_key).unique().cloned().collect()
}

/// The values at hand of which `variable` must be one, if there are such.
pub fn forced_pins(formula: &Formula, variable: Variable, scope: &Scope) -> Option<Vec<Term>> {
    let pin =
        |part: &Formula| part.pins(variable).filter(|term| operand(term, scope).is_ok()).cloned();
    let values: Vec<_> = formula.parts().filter_map(pin).unique().collect();
    let elsewhere = formula.rewrite(&mut |part| pin(part).map(|_| Formula::constant(false)));
    elsewhere.is_contradiction().then_some(values)
}

/// Gives `None` for an equality.
pub(super) fn ordering(comparison: Comparison) -> Option<Ordering> {
    match comparison {
        Comparison::Equal => None,
        Comparison::Less => Some(Ordering::Less),
        Comparison::AtMost => Some(Ordering::AtMost),
    }
}

/// The number of rows that an atom of a table matches.
pub(super) fn count(atom: &Formula, scope: &Scope) -> Option<Rows> {
    let (Stored::Row(table), terms) = atom.as_atom()? else { return None };
    let key = Key::new(terms.iter().map(|term| operand(term, scope).ok()));
    Some(Rows { table, access: Access::Count, key, names: Vec::new() })
}

pub(super) fn when(condition: Condition, mut body: Search) -> Search {
    match (condition, body.as_mut_slice()) {
        (Condition::Constant(false), _) | (_, []) => Vec::new(),
        (Condition::Constant(true), _) => body,
        (outer, [Branch::If(inner, _)]) => {
            *inner = outer.and(inner.clone());
            body
        }
        (condition, _) => vec![Branch::If(condition, body)],
    }
}

/// The searches in turn, as far as they can matter.
pub(super) fn either(
    searches: impl Iterator<Item = Compiled<Search>>,
    goal: &Goal,
) -> Compiled<Search> {
    let mut branches = Vec::new();
    for search in searches {
        for branch in search? {
            if !branches.contains(&branch) {
                branches.push(branch);
            }
        }
        if !goal.wants_all && matches!(branches.last(), Some(Branch::Found(_))) {
            break;
        }
    }
    Ok(branches)
}

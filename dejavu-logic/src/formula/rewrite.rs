//! New formulas from old ones.

use super::atom::Atom;
use super::node::{Formula, Kind, Temporal};
use super::term::{Term, Variable, Variables};
use indexmap::IndexSet;

/// A part that [`Formula::translate`] cannot carry over by itself.
pub enum Leaf<'a, A: Atom> {
    Atom(A, &'a [Term]),
    Temporal(&'a Temporal<A>),
}

impl<A: Atom> Formula<A> {
    /// The same connectives and quantifiers over the atoms of a later stage.
    pub fn translate<B: Atom>(&self, leaf: &mut impl FnMut(Leaf<A>) -> Formula<B>) -> Formula<B> {
        match self.kind() {
            Kind::True => Formula::constant(true),
            Kind::Atom(predicate, terms) => leaf(Leaf::Atom(*predicate, terms)),
            Kind::Temporal(temporal) => leaf(Leaf::Temporal(temporal)),
            Kind::Not(operand) => !operand.translate(leaf),
            // Collected first, since `leaf` has to see the conjuncts after a false one too.
            Kind::And(all) => {
                Formula::and(all.iter().map(|it| it.translate(leaf)).collect::<Vec<_>>())
            }
            Kind::Iff(left, right) => Formula::iff(left.translate(leaf), right.translate(leaf)),
            Kind::Exists(variable, body) => Formula::exists(*variable, body.translate(leaf)),
        }
    }

    /// Rebuilds this node around changed operands.
    pub fn map_operands(&self, change: impl FnMut(&Self) -> Self) -> Self {
        let changed: Vec<_> = self.kind().operands().map(change).collect();
        if self.kind().operands().zip(&changed).all(|(old, new)| old.is_shared_with(new)) {
            return self.clone();
        }
        let mut changed = changed.into_iter();
        let mut next = |old: &Self| changed.next().unwrap_or_else(|| old.clone());
        match self.kind() {
            Kind::True | Kind::Atom(..) => self.clone(),
            Kind::Not(operand) => !next(operand),
            Kind::And(operands) => Self::and(operands.iter().map(next)),
            Kind::Iff(left, right) => Self::iff(next(left), next(right)),
            Kind::Exists(variable, body) => Self::exists(*variable, next(body)),
            Kind::Temporal(temporal) => temporal.map(next).folded(),
        }
    }

    /// Replaces the outermost parts for which `replacement` has an answer.
    pub fn rewrite(&self, replacement: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| self.map_operands(|part| part.rewrite(replacement)))
    }

    /// Replaces the atoms that speak of this step: those under no temporal operator.
    pub fn map_atoms(&self, mut change: impl FnMut(A, &[Term]) -> Option<Self>) -> Self {
        self.rewrite(&mut |part| match part.as_atom() {
            Some((predicate, terms)) => change(predicate, terms),
            None => part.is_temporal().then(|| part.clone()),
        })
    }

    /// Replaces every occurrence of `part`, at any step, by a constant.
    pub fn assuming(&self, part: &Self, value: bool) -> Self {
        self.rewrite(&mut |other| (other == part).then(|| Self::constant(value)))
    }

    /// Replaces all the terms at once. Each quantifier has a variable of its own, so none captures.
    pub fn substitute(&self, pairs: &[(Term, Term)]) -> Self {
        self.rewrite(&mut |part| {
            let absent =
                |(old, _): &(Term, Term)| old.variable().is_some_and(|v| !part.mentions(v));
            if pairs.iter().all(absent) {
                return Some(part.clone());
            }
            let (predicate, terms) = part.as_atom()?;
            let new: Vec<_> = (terms.iter())
                .map(|term| pairs.iter().find(|(old, _)| old == term).map_or(term, |(_, new)| new))
                .cloned()
                .collect();
            (new != terms).then(|| Self::atom(predicate, new))
        })
    }

    pub fn instantiate(&self, parameters: &[Variable], terms: &[Term]) -> Self {
        let pairs = parameters.iter().map(|&parameter| parameter.into()).zip(terms.iter().cloned());
        self.substitute(&pairs.collect::<Vec<_>>())
    }

    pub fn pinned(&self, variable: Variable, term: &Term) -> Self {
        self.instantiate(&[variable], std::slice::from_ref(term))
    }

    /// Renames every variable, bound ones too.
    pub fn rename(&self, name: &mut impl FnMut(Variable) -> Variable) -> Self {
        match self.kind() {
            Kind::Exists(variable, body) => Self::exists(name(*variable), body.rename(name)),
            Kind::Atom(predicate, terms) => {
                let renamed =
                    |term: &Term| term.variable().map_or(term.clone(), |v| name(v).into());
                Self::atom(*predicate, terms.iter().map(renamed).collect())
            }
            Kind::Temporal(temporal) => temporal.map(|operand| operand.rename(name)).unfolded(),
            _ => self.map_operands(|operand| operand.rename(name)),
        }
    }

    /// A copy that shares no variable with any other formula, and its [`Formula::parameters`].
    pub fn with_own_variables(&self, names: &mut Variables) -> (Self, Vec<Variable>) {
        let mut copies = foldhash::HashMap::default();
        let copy = self.rename(&mut |old| *copies.entry(old).or_insert_with(|| names.copy(old)));
        (copy, self.parameters().iter().map(|parameter| copies[parameter]).collect())
    }

    /// The same for formulas that differ only in the names of their variables.
    pub fn canonical(&self) -> Self {
        let mut order = IndexSet::new();
        self.rename(&mut |variable| Variable::nth(order.insert_full(variable).0))
    }
}

//! First-order formulas, the one representation between the syntax tree and the plan.
//!
//! There is no `Or` and no `Forall`: both are negations, so each rule is written once. The
//! constructors here only fold constants; [`Formula::simplified`] does the rest.

mod decide;
mod simplify;
mod term;

pub use term::{Predicate, Term, Variable, Variables};

use indexmap::IndexSet;
use itertools::Itertools;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Not;
use std::rc::Rc;

/// An immutable formula. Clones share their memory.
#[derive(Clone, Debug)]
pub struct Formula(Rc<Node>);

#[derive(Debug)]
struct Node {
    kind: Kind,
    hash: u64,
    size: usize,
    free: BTreeSet<Variable>,
    is_simplified: Cell<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    True,
    Atom(Predicate, Vec<Term>),
    Not(Formula),
    And(Vec<Formula>),
    Iff(Formula, Formula),
    Exists(Variable, Formula),
    Previous(Formula),
    Since(Formula, Limit, Formula),
}

/// Which earlier steps the right side of a `Since` may hold at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    None,
    /// `S[<=d]`
    Within(u64),
    /// `Z[<=d]`
    StrictlyWithin(u64),
    /// `S[>d]`
    Beyond(u64),
}

impl Formula {
    fn new(kind: Kind) -> Self {
        let mut free: BTreeSet<_> = kind.operands().flat_map(Self::free).copied().collect();
        match &kind {
            Kind::Atom(_, terms) => free.extend(terms.iter().filter_map(Term::variable)),
            Kind::Exists(variable, _) => _ = free.remove(variable),
            _ => {}
        }
        let size = kind.operands().fold(1, |size, operand| operand.size().saturating_add(size));
        let hash = foldhash::fast::FixedState::default().hash_one(&kind);
        Self(Rc::new(Node { kind, hash, size, free, is_simplified: Cell::new(false) }))
    }

    pub fn constant(value: bool) -> Self {
        Self::new(Kind::True).signed(value)
    }

    pub fn atom(predicate: Predicate, mut terms: Vec<Term>) -> Self {
        if let Some(value) = predicate.decide(&terms) {
            return Self::constant(value);
        }
        if predicate == Predicate::Equal {
            terms.sort_by(|a, b| b.cmp(a));
        }
        Self::new(Kind::Atom(predicate, terms))
    }

    pub fn equal(left: Term, right: Term) -> Self {
        Self::atom(Predicate::Equal, vec![left, right])
    }

    pub fn and(operands: impl IntoIterator<Item = Self>) -> Self {
        let mut conjuncts = Vec::new();
        for operand in operands {
            if operand.is(false) {
                return operand;
            }
            conjuncts.extend_from_slice(operand.conjuncts());
        }
        match conjuncts.len() {
            0 => Self::constant(true),
            1 => conjuncts.swap_remove(0),
            _ => Self::new(Kind::And(conjuncts)),
        }
    }

    pub fn or(operands: impl IntoIterator<Item = Self>) -> Self {
        !Self::and(operands.into_iter().map(Self::not))
    }

    pub fn iff(left: Self, right: Self) -> Self {
        let ((left, left_sign), (right, right_sign)) = (left.literal(), right.literal());
        let equivalence = match (left.kind(), right.kind()) {
            _ if left == right => Self::constant(true),
            (Kind::True, _) => right.clone(),
            (_, Kind::True) => left.clone(),
            _ => Self::new(Kind::Iff(left.clone(), right.clone())),
        };
        equivalence.signed(left_sign == right_sign)
    }

    pub fn xor(left: Self, right: Self) -> Self {
        !Self::iff(left, right)
    }

    /// `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::or([Self::and([condition.clone(), then]), Self::and([!condition, otherwise])])
    }

    pub fn exists(variable: Variable, body: Self) -> Self {
        if body.mentions(variable) { Self::new(Kind::Exists(variable, body)) } else { body }
    }

    pub fn exists_all(variables: &[Variable], body: Self) -> Self {
        variables.iter().rfold(body, |body, &variable| Self::exists(variable, body))
    }

    pub fn previous(operand: Self) -> Self {
        if operand.is(false) { operand } else { Self::new(Kind::Previous(operand)) }
    }

    pub fn since(left: Self, limit: Limit, right: Self) -> Self {
        let this_step_counts = matches!(limit, Limit::None | Limit::Within(_));
        match (left.is(false), this_step_counts) {
            _ if right.is(false) || (right.is(true) && this_step_counts) => right,
            (true, true) => right,
            (true, false) => left,
            (false, _) => Self::unfolded_since(left, limit, right),
        }
    }

    pub(crate) fn unfolded_since(left: Self, limit: Limit, right: Self) -> Self {
        Self::new(Kind::Since(left, limit, right))
    }

    /// This formula if `sign` is true, else its negation.
    pub fn signed(self, sign: bool) -> Self {
        if sign { self } else { !self }
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// The number of nodes, counting shared ones each time.
    pub fn size(&self) -> usize {
        self.0.size
    }

    pub fn free(&self) -> &BTreeSet<Variable> {
        &self.0.free
    }

    pub fn mentions(&self, variable: Variable) -> bool {
        self.free().contains(&variable)
    }

    pub fn is(&self, value: bool) -> bool {
        matches!(self.literal(), (formula, sign) if sign == value && *formula.kind() == Kind::True)
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self.kind(), Kind::Previous(_) | Kind::Since(..))
    }

    pub fn as_atom(&self) -> Option<(Predicate, &[Term])> {
        if let Kind::Atom(predicate, terms) = self.kind() {
            Some((*predicate, terms))
        } else {
            None
        }
    }

    /// If this is `variable = term`, the term.
    pub fn pins(&self, variable: Variable) -> Option<&Term> {
        match self.as_atom()? {
            (Predicate::Equal, [a, b]) if a.variable() == Some(variable) => Some(b),
            (Predicate::Equal, [a, b]) if b.variable() == Some(variable) => Some(a),
            _ => None,
        }
    }

    /// This formula without its negation, and whether it had none.
    pub fn literal(&self) -> (&Self, bool) {
        if let Kind::Not(operand) = self.kind() { (operand, false) } else { (self, true) }
    }

    pub fn conjuncts(&self) -> &[Self] {
        match self.kind() {
            Kind::True => &[],
            Kind::And(conjuncts) => conjuncts,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn disjuncts(&self) -> Vec<Self> {
        (!self.clone()).conjuncts().iter().cloned().map(Self::not).collect()
    }

    /// This formula and all its parts, outermost first.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.kind().operands().rev());
            Some(part)
        })
    }

    pub fn atoms(&self) -> impl Iterator<Item = (Predicate, &[Term])> {
        self.parts().filter_map(Self::as_atom)
    }

    pub fn has(&self, test: impl Fn(Predicate) -> bool) -> bool {
        self.atoms().any(|(predicate, _)| test(predicate))
    }

    /// Rebuilds this node around changed operands.
    pub fn map_operands(&self, change: impl FnMut(&Self) -> Self) -> Self {
        let changed: Vec<_> = self.kind().operands().map(change).collect();
        if self.kind().operands().zip(&changed).all(|(old, new)| Rc::ptr_eq(&old.0, &new.0)) {
            return self.clone();
        }
        let at = |position: usize| changed[position].clone();
        match self.kind() {
            Kind::True | Kind::Atom(..) => self.clone(),
            Kind::Not(_) => !at(0),
            Kind::And(_) => Self::and(changed),
            Kind::Iff(..) => Self::iff(at(0), at(1)),
            Kind::Exists(variable, _) => Self::exists(*variable, at(0)),
            Kind::Previous(_) => Self::previous(at(0)),
            Kind::Since(_, limit, _) => Self::since(at(0), *limit, at(1)),
        }
    }

    /// Replaces the outermost parts for which `replacement` has an answer.
    pub fn rewrite(&self, replacement: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| self.map_operands(|part| part.rewrite(replacement)))
    }

    /// Replaces the atoms that speak of this step: those under no temporal operator.
    pub fn map_atoms(&self, mut change: impl FnMut(Predicate, &[Term]) -> Option<Self>) -> Self {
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

    /// The free variables, in order of first appearance.
    pub fn parameters(&self) -> Vec<Variable> {
        let variables = self.atoms().flat_map(|(_, terms)| terms).filter_map(Term::variable);
        variables.filter(|&variable| self.mentions(variable)).unique().collect()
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
            Kind::Since(left, limit, right) => {
                Self::unfolded_since(left.rename(name), *limit, right.rename(name))
            }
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

impl Kind {
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Formula> {
        let (first, second): (&[Formula], _) = match self {
            Self::True | Self::Atom(..) => (&[], None),
            Self::And(operands) => (operands, None),
            Self::Not(only) | Self::Exists(_, only) | Self::Previous(only) => (&[], Some(only)),
            Self::Iff(left, right) | Self::Since(left, _, right) => {
                (std::slice::from_ref(left), Some(right))
            }
        };
        first.iter().chain(second)
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self.kind() {
            Kind::Not(operand) => operand.clone(),
            _ => Self::new(Kind::Not(self)),
        }
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || (self.0.hash == other.0.hash && self.kind() == other.kind())
    }
}

impl Eq for Formula {}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

//! Formulas, their constructors, and questions about their form.
//!
//! There is no `Or` and no `Forall`: both are negations, so each rule is written once. The
//! constructors here only fold constants; [`Formula::simplified`] does the rest.

use super::atom::{Atom, Comparison};
use super::term::{Term, Variable};
use itertools::Itertools;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Not;
use std::rc::Rc;

/// An immutable formula. Clones share their memory.
#[derive(Clone, Debug)]
pub struct Formula<A: Atom>(Rc<Node<A>>);

#[derive(Debug)]
struct Node<A: Atom> {
    kind: Kind<A>,
    hash: u64,
    size: usize,
    free: BTreeSet<Variable>,
    is_simplified: Cell<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind<A: Atom> {
    True,
    Atom(A, Vec<Term>),
    Not(Formula<A>),
    And(Vec<Formula<A>>),
    Iff(Formula<A>, Formula<A>),
    Exists(Variable, Formula<A>),
    Temporal(Temporal<A>),
}

/// Two of these are equal if their operators are.
#[derive(Clone, Debug)]
pub struct Temporal<A: Atom> {
    pub operator: Operator<A>,
    /// The line of the spec that it stems from.
    pub line: usize,
    /// Shows that this stage has temporal operators.
    pub stage: A::Temporal,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator<A: Atom> {
    Previous(Formula<A>),
    Since(Formula<A>, Limit, Formula<A>),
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

impl<A: Atom> Formula<A> {
    fn new(kind: Kind<A>) -> Self {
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

    pub fn atom(predicate: A, mut terms: Vec<Term>) -> Self {
        if let Some(value) = predicate.comparison().and_then(|it| it.decide(&terms)) {
            return Self::constant(value);
        }
        if predicate.is_equality() {
            terms.sort_by(|a, b| b.cmp(a));
        }
        Self::new(Kind::Atom(predicate, terms))
    }

    pub fn compare(left: Term, comparison: Comparison, right: Term) -> Self {
        Self::atom(A::COMPARE(comparison), vec![left, right])
    }

    pub fn equal(left: Term, right: Term) -> Self {
        Self::compare(left, Comparison::Equal, right)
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

    /// This formula if `sign` is true, else its negation.
    pub fn signed(self, sign: bool) -> Self {
        if sign { self } else { !self }
    }

    pub fn kind(&self) -> &Kind<A> {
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

    pub fn operator(&self) -> Option<&Operator<A>> {
        if let Kind::Temporal(temporal) = self.kind() { Some(&temporal.operator) } else { None }
    }

    pub fn is_temporal(&self) -> bool {
        self.operator().is_some()
    }

    pub(super) fn is_simplified(&self) -> &Cell<bool> {
        &self.0.is_simplified
    }

    /// Whether the two are one in memory.
    pub(super) fn is_shared_with(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn as_atom(&self) -> Option<(A, &[Term])> {
        if let Kind::Atom(predicate, terms) = self.kind() {
            Some((*predicate, terms))
        } else {
            None
        }
    }

    pub fn as_equality(&self) -> Option<&[Term; 2]> {
        self.as_atom().filter(|(predicate, _)| predicate.is_equality())?.1.try_into().ok()
    }

    /// If this is `variable = term`, the term.
    pub fn pins(&self, variable: Variable) -> Option<&Term> {
        let [a, b] = self.as_equality()?;
        [(a, b), (b, a)].into_iter().find(|it| it.0.variable() == Some(variable)).map(|it| it.1)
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

    pub fn atoms(&self) -> impl Iterator<Item = (A, &[Term])> {
        self.parts().filter_map(Self::as_atom)
    }

    pub fn has(&self, test: impl Fn(A) -> bool) -> bool {
        self.atoms().any(|(predicate, _)| test(predicate))
    }

    /// The free variables, in order of first appearance.
    pub fn parameters(&self) -> Vec<Variable> {
        let variables = self.atoms().flat_map(|(_, terms)| terms).filter_map(Term::variable);
        variables.filter(|&variable| self.mentions(variable)).unique().collect()
    }
}

impl<A: Atom<Temporal = ()>> Formula<A> {
    pub fn previous(operand: Self, line: usize) -> Self {
        Temporal { operator: Operator::Previous(operand), line, stage: () }.folded()
    }

    pub fn since(left: Self, limit: Limit, right: Self, line: usize) -> Self {
        Temporal { operator: Operator::Since(left, limit, right), line, stage: () }.folded()
    }
}

impl<A: Atom> Temporal<A> {
    /// Another operator from the same place.
    pub fn with(&self, operator: Operator<A>) -> Self {
        Self { operator, ..*self }
    }

    /// This operator as a formula, or what it comes to if an operand is constant.
    pub fn folded(self) -> Formula<A> {
        match &self.operator {
            Operator::Previous(operand) if operand.is(false) => operand.clone(),
            Operator::Previous(_) => self.unfolded(),
            Operator::Since(left, limit, right) => {
                let this_step_counts = matches!(limit, Limit::None | Limit::Within(_));
                match (left.is(false), this_step_counts) {
                    _ if right.is(false) || (right.is(true) && this_step_counts) => right.clone(),
                    (true, true) => right.clone(),
                    (true, false) => left.clone(),
                    (false, _) => self.unfolded(),
                }
            }
        }
    }

    pub fn unfolded(self) -> Formula<A> {
        Formula::new(Kind::Temporal(self))
    }

    pub(super) fn map(&self, mut change: impl FnMut(&Formula<A>) -> Formula<A>) -> Self {
        self.with(match &self.operator {
            Operator::Previous(operand) => Operator::Previous(change(operand)),
            Operator::Since(left, limit, right) => {
                Operator::Since(change(left), *limit, change(right))
            }
        })
    }
}

impl<A: Atom> Kind<A> {
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Formula<A>> {
        use Operator::{Previous, Since};
        let (first, second): (&[_], _) = match self {
            Self::True | Self::Atom(..) => (&[], None),
            Self::And(operands) => (operands, None),
            Self::Not(only)
            | Self::Exists(_, only)
            | Self::Temporal(Temporal { operator: Previous(only), .. }) => (&[], Some(only)),
            Self::Iff(left, right)
            | Self::Temporal(Temporal { operator: Since(left, _, right), .. }) => {
                (std::slice::from_ref(left), Some(right))
            }
        };
        first.iter().chain(second)
    }
}

impl<A: Atom> Not for Formula<A> {
    type Output = Self;

    fn not(self) -> Self {
        match self.kind() {
            Kind::Not(operand) => operand.clone(),
            _ => Self::new(Kind::Not(self)),
        }
    }
}

impl<A: Atom> PartialEq for Formula<A> {
    fn eq(&self, other: &Self) -> bool {
        self.is_shared_with(other) || (self.0.hash == other.0.hash && self.kind() == other.kind())
    }
}

impl<A: Atom> Eq for Formula<A> {}

impl<A: Atom> Hash for Formula<A> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

impl<A: Atom> PartialEq for Temporal<A> {
    fn eq(&self, other: &Self) -> bool {
        self.operator == other.operator
    }
}

impl<A: Atom> Eq for Temporal<A> {}

impl<A: Atom> Hash for Temporal<A> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.operator.hash(state);
    }
}

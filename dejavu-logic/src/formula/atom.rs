//! What an atom asks. Each stage of the compiler has its own answer.

use super::term::Term;
use dejavu_runtime::Number;
use std::fmt::Debug;
use std::hash::Hash;

/// The predicates of one stage. All stages have the comparisons.
pub trait Atom: Copy + Debug + Eq + Hash {
    /// `()` if formulas of this stage can have temporal operators, and else a type with no values.
    type Temporal: Copy + Debug;

    const COMPARE: fn(Comparison) -> Self;

    fn comparison(self) -> Option<Comparison>;

    /// The position of the event that this asks for, if it does.
    fn event(self) -> Option<usize>;

    /// Whether the answer is the same at every step.
    fn is_comparison(self) -> bool {
        self.comparison().is_some()
    }

    fn is_equality(self) -> bool {
        self.comparison() == Some(Comparison::Equal)
    }

    fn is_ordering(self) -> bool {
        self.is_comparison() && !self.is_equality()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    /// Like `AtMost`, false unless both values are numbers.
    Less,
    AtMost,
}

impl Comparison {
    pub fn holds(self, left: &str, right: &str) -> bool {
        let order = || Some(Number::parse(left)?.cmp(&Number::parse(right)?));
        match self {
            Self::Equal => left == right,
            Self::Less => order().is_some_and(|order| order.is_lt()),
            Self::AtMost => order().is_some_and(|order| order.is_le()),
        }
    }

    /// The value of a comparison, where its terms alone settle it.
    pub(super) fn decide(self, terms: &[Term]) -> Option<bool> {
        use Term::{Constant, Unseen, Variable};
        match (self, terms) {
            (Self::Equal, [a, b]) if a == b => Some(true),
            (Self::Equal, [Variable(_), _] | [_, Variable(_)]) => None,
            (_, [Constant(a), Constant(b)]) => Some(self.holds(a, b)),
            (_, [Unseen(_), _] | [_, Unseen(_)]) => Some(false),
            _ => None,
        }
    }
}

//! The leaves of formulas.

use crate::plan::RelationId;
use dejavu_runtime::{Text, at_most, less};

/// A variable. Each quantifier and each parameter list has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(usize);

impl Variable {
    pub(super) fn nth(position: usize) -> Self {
        Self(position)
    }
}

/// The names that the spec gives to variables.
#[derive(Clone, Debug, Default)]
pub struct Variables(
    /// `None` is a variable of the planner's own, which holds the number of an event.
    Vec<Option<Text>>,
);

impl Variables {
    pub fn add(&mut self, name: &str) -> Variable {
        self.push(Some(name.into()))
    }

    pub(crate) fn add_step(&mut self) -> Variable {
        self.push(None)
    }

    /// A new variable with the name of `original`.
    pub fn copy(&mut self, original: Variable) -> Variable {
        self.push(self.0[original.0].clone())
    }

    fn push(&mut self, name: Option<Text>) -> Variable {
        self.0.push(name);
        Variable(self.0.len() - 1)
    }

    pub fn name(&self, variable: Variable) -> &str {
        self.0[variable.0].as_deref().unwrap_or("at")
    }

    pub(crate) fn is_step(&self, variable: Variable) -> bool {
        self.0[variable.0].is_none()
    }

    pub(crate) fn has_steps(&self) -> bool {
        self.0.contains(&None)
    }
}

/// Of two equal terms, the lesser is the one known sooner, and replaces the other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// A value that no trace shows. Two of them are equal if their numbers are.
    Unseen(Variable),
    Constant(Text),
    /// A value of the current event, by position.
    Argument(usize),
    /// The number of the current event.
    Step,
    Variable(Variable),
}

impl Term {
    pub fn variable(&self) -> Option<Variable> {
        if let Self::Variable(variable) = self { Some(*variable) } else { None }
    }

    pub fn is_unseen(&self) -> bool {
        matches!(self, Self::Unseen(_))
    }

    pub fn all(variables: &[Variable]) -> Vec<Self> {
        variables.iter().copied().map(Self::Variable).collect()
    }
}

impl From<Variable> for Term {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

/// What an atom asks. Each stage of the planner replaces some of these by later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Equal,
    /// Like `AtMost`, false unless both values are numbers.
    Less,
    AtMost,

    // The core formula.
    Event(usize),
    Rule(usize),

    // Once temporal operators have become definitions.
    /// The value of a definition at this step.
    Now(usize),
    /// Its value at the previous step, less what has expired since.
    Old(usize),
    /// What expired between the previous step and this one.
    Expired(usize),
    HasPrevious,
    /// The previous step was at most this long ago.
    PreviousWithin(u64),

    // Once definitions have layouts.
    Stored(RelationId),
    Gained(RelationId),
    Lost(RelationId),
}

impl Predicate {
    pub fn event(self) -> Option<usize> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    pub(crate) fn definition(self) -> Option<usize> {
        if let Self::Now(d) | Self::Old(d) | Self::Expired(d) = self { Some(d) } else { None }
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::AtMost)
    }

    /// Whether the answer is the same at every step.
    pub fn is_comparison(self) -> bool {
        self == Self::Equal || self.is_ordering()
    }

    /// The value of an atom, where its terms alone settle it.
    pub(super) fn decide(self, terms: &[Term]) -> Option<bool> {
        use Term::{Constant, Unseen, Variable};
        match (self, terms) {
            (Self::Equal, [a, b]) if a == b => Some(true),
            (Self::Equal, [Variable(_), _] | [_, Variable(_)]) => None,
            (Self::Equal, [Constant(_), Constant(_)]) => Some(false),
            (Self::Less, [Constant(a), Constant(b)]) => Some(less(a, b)),
            (Self::AtMost, [Constant(a), Constant(b)]) => Some(at_most(a, b)),
            (_, [Unseen(_), _] | [_, Unseen(_)]) if self.is_comparison() => Some(false),
            _ => None,
        }
    }
}

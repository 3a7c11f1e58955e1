//! A spec in the core logic.

use crate::formula::{Atom, Comparison, Formula, Variable, Variables};
use dejavu_runtime::{Signature, Text};
use dejavu_syntax::ast::Span;

/// An ordering in it is false of anything but numbers, and its guards make that choice immaterial.
#[derive(Clone, Debug)]
pub struct Core {
    pub signature: Signature,
    pub variables: Variables,
    pub properties: Vec<Property>,
    /// The rules of all properties; [`Predicate::Rule`] indexes them.
    pub rules: Vec<Rule>,
    /// For each event and each of its positions, the condition on the event's values under which the
    /// value there must be a number.
    pub numbers: Vec<Vec<Formula<Predicate>>>,
    /// The temporal formulas that macros give a name to.
    pub macro_names: Vec<(Formula<Predicate>, Text)>,
    /// The number of parts in the spec, with macros expanded.
    pub size: usize,
}

#[derive(Clone, Debug)]
pub struct Property {
    /// The variables of the leading universal quantifiers.
    pub outer: Vec<Variable>,
    /// The property is false if this holds for some values of `outer`.
    pub violation: Formula<Predicate>,
    /// Identifies what the property says, under any name.
    pub fingerprint: u64,
    /// The property as the spec has it.
    pub text: String,
    /// Where its name is.
    pub span: Span,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Text,
    pub parameters: Vec<Variable>,
    pub body: Formula<Predicate>,
    /// The fingerprint of its property, and its position there.
    pub identity: (u64, usize),
    pub line: usize,
}

/// What an atom of the core logic asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Compare(Comparison),
    Event(usize),
    Rule(usize),
}

impl Atom for Predicate {
    type Temporal = ();

    const COMPARE: fn(Comparison) -> Self = Self::Compare;

    fn comparison(self) -> Option<Comparison> {
        if let Self::Compare(comparison) = self { Some(comparison) } else { None }
    }

    fn event(self) -> Option<usize> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }
}

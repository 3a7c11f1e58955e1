//! The syntax tree of a spec, as its author wrote it.

use std::collections::HashMap;

/// A range of bytes in [`Spec::source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A spec that passed every check.
#[derive(Clone, Debug)]
pub struct Spec {
    pub source: String,
    /// The declared events or, where none is declared, those that formulas mention.
    /// An undeclared event has distinct parameter names taken from the variables at its uses.
    pub events: Vec<Head>,
    pub macros: Vec<Definition>,
    pub properties: Vec<Property>,
    /// Whether [`Spec::events`] come from declarations.
    pub declares_events: bool,
    pub(crate) globals: HashMap<String, Global>,
}

/// An index into [`Spec::events`] or [`Spec::macros`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Global {
    Event(usize),
    Macro(usize),
}

/// A name with parameters: `open(file, mode)`.
#[derive(Clone, Debug)]
pub struct Head {
    pub name: Name,
    pub parameters: Vec<Name>,
}

/// A macro or a rule.
#[derive(Clone, Debug)]
pub struct Definition {
    pub head: Head,
    pub body: Formula,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: Name,
    pub formula: Formula,
    pub rules: Vec<Definition>,
    /// From `prop` to the end of the last rule.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub kind: FormulaKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum FormulaKind {
    Constant(bool),
    /// An event, macro or rule; [`Spec::callee`] says which.
    Call {
        name: Name,
        arguments: Vec<Term>,
    },
    Compare {
        left: Term,
        operator: Comparison,
        right: Term,
    },
    Not(Box<Formula>),
    /// Two or more operands, so that a long chain is not a deep tree.
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    /// `@ p`
    Previous(Box<Formula>),
    /// `P p`
    Once(Option<Bound>, Box<Formula>),
    /// `H p`
    Historically(Option<Bound>, Box<Formula>),
    /// `left S right`
    Since {
        left: Box<Formula>,
        bound: Option<Bound>,
        right: Box<Formula>,
    },
    /// `left Z[<=within] right`
    StrictlySince {
        left: Box<Formula>,
        within: u64,
        right: Box<Formula>,
    },
    /// `[start, end)`
    Interval {
        start: Box<Formula>,
        end: Box<Formula>,
    },
    Quantified {
        quantifier: Quantifier,
        domain: Domain,
        variable: Name,
        body: Box<Formula>,
    },
}

#[derive(Clone, Debug)]
pub enum Term {
    Variable(Name),
    /// The value's text: without quotes or escapes, and with `true` and `false` in lower case.
    Constant {
        text: String,
        span: Span,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    /// `[<=d]`
    AtMost(u64),
    /// `[>d]`
    MoreThan(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Exists,
    Forall,
}

/// What a quantifier ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// `Exists`, `Forall`
    All,
    /// `exists`, `forall`
    Seen,
}

/// What a call refers to.
#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    /// An index into [`Spec::events`].
    Event(usize),
    Macro(&'a Definition),
    /// An index into [`Property::rules`].
    Rule(usize),
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl Term {
    pub fn span(&self) -> Span {
        match self {
            Self::Variable(name) => name.span,
            Self::Constant { span, .. } => *span,
        }
    }
}

impl Comparison {
    /// Whether this compares numbers and not text.
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl Formula {
    /// The direct subformulas, from left to right.
    pub fn operands(&self) -> Vec<&Formula> {
        use FormulaKind::*;
        match &self.kind {
            Constant(_) | Call { .. } | Compare { .. } => Vec::new(),
            And(operands) | Or(operands) => operands.iter().collect(),
            Not(body)
            | Previous(body)
            | Once(_, body)
            | Historically(_, body)
            | Quantified { body, .. } => vec![body],
            Implies(left, right)
            | Iff(left, right)
            | Since { left, right, .. }
            | StrictlySince { left, right, .. }
            | Interval { start: left, end: right } => vec![left, right],
        }
    }

    /// The arguments of a call, or the two sides of a comparison.
    pub fn terms(&self) -> Vec<&Term> {
        match &self.kind {
            FormulaKind::Call { arguments, .. } => arguments.iter().collect(),
            FormulaKind::Compare { left, right, .. } => vec![left, right],
            _ => Vec::new(),
        }
    }

    /// The time bound on this formula's own operator.
    pub fn bound(&self) -> Option<Bound> {
        use FormulaKind::*;
        match self.kind {
            Once(bound, _) | Historically(bound, _) | Since { bound, .. } => bound,
            StrictlySince { within, .. } => Some(Bound::AtMost(within)),
            _ => None,
        }
    }
}

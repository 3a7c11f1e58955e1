//! The syntax tree. Its [`Stage`] says whether names are as written, or [resolved](crate::tree).

use std::fmt::{Debug, Display};

/// What stands in a tree where the spec has a name.
pub trait Stage: Clone + Debug {
    type Callee: Clone + Debug + Display;
    /// The variable after a quantifier.
    type Binder: Clone + Debug + Display;
    type Variable: Clone + Debug + Display;
}

/// The stage of a tree that the parser has read.
#[derive(Clone, Debug)]
pub struct Written;

impl Stage for Written {
    type Callee = Name;
    type Binder = Name;
    type Variable = Name;
}

/// A range of bytes in the text of a spec.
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

/// The items of a spec as its author wrote them, for what shows or identifies its text.
#[derive(Clone, Debug, Default)]
pub struct Items {
    pub declarations: Vec<Head>,
    pub macros: Vec<Definition>,
    pub properties: Vec<Property>,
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
pub struct Formula<S: Stage = Written> {
    pub kind: FormulaKind<S>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum FormulaKind<S: Stage = Written> {
    Constant(bool),
    /// An event, macro or rule.
    Call {
        callee: S::Callee,
        arguments: Vec<Term<S>>,
    },
    Compare {
        left: Term<S>,
        operator: Comparison,
        right: Term<S>,
    },
    Not(Box<Formula<S>>),
    /// Two or more operands, so that a long chain is not a deep tree.
    And(Vec<Formula<S>>),
    Or(Vec<Formula<S>>),
    Implies(Box<Formula<S>>, Box<Formula<S>>),
    Iff(Box<Formula<S>>, Box<Formula<S>>),
    /// `@ p`
    Previous(Box<Formula<S>>),
    /// `P p`
    Once(Option<Bound>, Box<Formula<S>>),
    /// `H p`
    Historically(Option<Bound>, Box<Formula<S>>),
    /// `left S right`
    Since {
        left: Box<Formula<S>>,
        bound: Option<Bound>,
        right: Box<Formula<S>>,
    },
    /// `left Z[<=within] right`
    StrictlySince {
        left: Box<Formula<S>>,
        within: u64,
        right: Box<Formula<S>>,
    },
    /// `[start, end)`
    Interval {
        start: Box<Formula<S>>,
        end: Box<Formula<S>>,
    },
    Quantified {
        quantifier: Quantifier,
        domain: Domain,
        variable: S::Binder,
        body: Box<Formula<S>>,
    },
}

#[derive(Clone, Debug)]
pub enum Term<S: Stage = Written> {
    Variable(S::Variable),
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

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Level {
    Implies,
    Iff,
    Or,
    And,
    Since,
    Unary,
}

/// All that printing, drawing and fingerprints need to know of an operator.
pub(crate) struct Notation {
    /// Fingerprints are made of these, so each keeps its number for ever.
    pub tag: u64,
    pub symbol: &'static str,
    pub level: Level,
    is_temporal: bool,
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

impl<S: Stage> Term<S> {
    pub fn variable(&self) -> Option<&S::Variable> {
        if let Self::Variable(variable) = self { Some(variable) } else { None }
    }
}

impl Comparison {
    /// Whether this compares numbers and not text.
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

/// The operands of a `&FormulaKind` or a `&mut FormulaKind`.
macro_rules! operands {
    ($kind:expr) => {{
        use FormulaKind::*;
        match $kind {
            Constant(_) | Call { .. } | Compare { .. } => Vec::new(),
            And(operands) | Or(operands) => operands.into_iter().collect(),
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
    }};
}

impl<S: Stage> Formula<S> {
    /// The direct subformulas, from left to right. A call has none.
    pub fn operands(&self) -> Vec<&Self> {
        operands!(&self.kind)
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Self> {
        operands!(&mut self.kind)
    }

    /// The arguments of a call, or the two sides of a comparison.
    pub fn terms(&self) -> Vec<&Term<S>> {
        match &self.kind {
            FormulaKind::Call { arguments, .. } => arguments.iter().collect(),
            FormulaKind::Compare { left, right, .. } => vec![left, right],
            _ => Vec::new(),
        }
    }

    /// Whether this formula's own operator speaks of other events than the current one.
    pub fn is_temporal(&self) -> bool {
        self.kind.notation().is_temporal
    }

    /// The time bound on this formula's own operator.
    pub fn bound(&self) -> Option<Bound> {
        use FormulaKind::*;
        match self.kind {
            Once(bound, _) | Historically(bound, _) | Since { bound, .. } => bound,
            StrictlySince { within, .. } => Some(Bound::AtMost(within)),
            Constant(_) | Call { .. } | Compare { .. } | Quantified { .. } | Interval { .. } => {
                None
            }
            Not(_) | And(_) | Or(_) | Implies(..) | Iff(..) | Previous(_) => None,
        }
    }
}

impl<S: Stage> FormulaKind<S> {
    pub(crate) fn notation(&self) -> Notation {
        use FormulaKind::*;
        let (tag, symbol, level, is_temporal) = match *self {
            Constant(false) => (0, "false", Level::Unary, false),
            Constant(true) => (1, "true", Level::Unary, false),
            Call { .. } => (2, "", Level::Unary, false),
            Not(_) => (3, "!", Level::Unary, false),
            And(_) => (4, "&", Level::And, false),
            Or(_) => (5, "|", Level::Or, false),
            Implies(..) => (6, "->", Level::Implies, false),
            Iff(..) => (7, "<->", Level::Iff, false),
            Previous(_) => (8, "@", Level::Unary, true),
            Once(..) => (9, "P", Level::Unary, true),
            Historically(..) => (10, "H", Level::Unary, true),
            Since { .. } => (11, "S", Level::Since, true),
            StrictlySince { .. } => (12, "Z", Level::Since, true),
            Interval { .. } => (13, "[ , )", Level::Unary, true),
            Quantified { quantifier, domain, .. } => match (quantifier, domain) {
                (Quantifier::Exists, Domain::All) => (14, "Exists", Level::Unary, false),
                (Quantifier::Forall, Domain::All) => (15, "Forall", Level::Unary, false),
                (Quantifier::Exists, Domain::Seen) => (16, "exists", Level::Unary, false),
                (Quantifier::Forall, Domain::Seen) => (17, "forall", Level::Unary, false),
            },
            Compare { operator, .. } => match operator {
                Comparison::Less => (18, "<", Level::Unary, false),
                Comparison::LessOrEqual => (19, "<=", Level::Unary, false),
                Comparison::Equal => (20, "=", Level::Unary, false),
                Comparison::NotEqual => (21, "!=", Level::Unary, false),
                Comparison::GreaterOrEqual => (22, ">=", Level::Unary, false),
                Comparison::Greater => (23, ">", Level::Unary, false),
            },
        };
        Notation { tag, symbol, level, is_temporal }
    }

    /// This operator over the operands of another stage. It is no call, comparison or quantifier.
    pub fn with_operands<T: Stage>(&self, operands: Vec<Formula<T>>) -> FormulaKind<T> {
        use FormulaKind::*;
        let mut operands = operands.into_iter();
        let mut next = || Box::new(operands.next().expect("an operator keeps its operands"));
        match *self {
            Constant(value) => Constant(value),
            And(_) => And(operands.collect()),
            Or(_) => Or(operands.collect()),
            Not(_) => Not(next()),
            Implies(..) => Implies(next(), next()),
            Iff(..) => Iff(next(), next()),
            Previous(_) => Previous(next()),
            Once(bound, _) => Once(bound, next()),
            Historically(bound, _) => Historically(bound, next()),
            Since { bound, .. } => Since { left: next(), bound, right: next() },
            StrictlySince { within, .. } => StrictlySince { left: next(), within, right: next() },
            Interval { .. } => Interval { start: next(), end: next() },
            Call { .. } | Compare { .. } | Quantified { .. } => unreachable!("these have names"),
        }
    }
}

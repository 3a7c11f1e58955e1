//! The syntax tree of a spec, as its author wrote it.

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

impl Spec {
    /// Resolves a call reached from `property`, whose rules are also visible inside macros.
    pub fn callee<'a>(&'a self, property: &Property, name: &str) -> Option<Callee<'a>> {
        let defines = |definition: &Definition| definition.head.name.text == name;
        let rule = property.rules.iter().position(defines).map(Callee::Rule);
        rule.or_else(|| self.macros.iter().find(|m| defines(m)).map(Callee::Macro))
            .or_else(|| self.events.iter().position(|e| e.name.text == name).map(Callee::Event))
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source[span.start..span.end]
    }
}

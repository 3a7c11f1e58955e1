//! The syntax tree of a program, as its author wrote it.

use dejavu_syntax::ast::{Name, Span};
use foldhash::HashSet;

#[derive(Default)]
pub struct Document<'a> {
    pub initial: Vec<Assignment>,
    pub clauses: Vec<Clause>,
    /// Identifies the program, whatever its comments and layout.
    pub fingerprint: u64,
    /// The words of the statements that did not parse, which may have declared any of them.
    pub lost_words: HashSet<&'a str>,
}

#[derive(Default)]
pub struct Clause {
    /// `None` if the head did not parse.
    pub event: Option<Name>,
    pub parameters: Vec<Declaration>,
    pub assignments: Vec<Assignment>,
    pub outputs: Vec<Action>,
    pub span: Span,
    /// Whether one of its statements did not parse.
    pub is_damaged: bool,
}

/// `name: type` or `name[keys]: type`
pub struct Declaration {
    pub name: Name,
    pub keys: Vec<Expr>,
    pub type_name: Name,
}

pub struct Assignment {
    pub target: Declaration,
    pub value: Option<Expr>,
}

pub enum Action {
    Skip,
    Emit { event: Name, arguments: Vec<Expr> },
    Choose { condition: Expr, branches: Box<[Action; 2]> },
}

pub struct Expr {
    pub kind: Kind,
    pub span: Span,
    pub operands: Vec<Expr>,
    pub height: usize,
}

pub enum Kind {
    Number(String),
    Text(String),
    Truth(bool),
    /// The operands are the keys.
    Variable {
        name: Name,
        is_previous: bool,
    },
    Function(Name),
    /// The first operand is the receiver.
    Method(Name),
    Operator(Operator, Span),
    /// What follows `in`.
    List,
    /// Stands for what has been reported already.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Not,
    Negate,
    Power,
    Arithmetic(Arithmetic),
    Compare(Comparison),
    In,
    Logic(Logic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Xor,
    Or,
    Implies,
    Iff,
}

impl Operator {
    pub fn infix(symbol: &str) -> Self {
        match symbol {
            "^^" => Self::Power,
            "+" => Self::Arithmetic(Arithmetic::Add),
            "-" => Self::Arithmetic(Arithmetic::Subtract),
            "*" => Self::Arithmetic(Arithmetic::Multiply),
            "/" => Self::Arithmetic(Arithmetic::Divide),
            "%" => Self::Arithmetic(Arithmetic::Remainder),
            "==" => Self::Compare(Comparison::Equal),
            "!=" => Self::Compare(Comparison::Unequal),
            "<" => Self::Compare(Comparison::Less),
            "<=" => Self::Compare(Comparison::AtMost),
            ">" => Self::Compare(Comparison::Greater),
            ">=" => Self::Compare(Comparison::AtLeast),
            "&&" => Self::Logic(Logic::And),
            "^" => Self::Logic(Logic::Xor),
            "||" => Self::Logic(Logic::Or),
            "->" => Self::Logic(Logic::Implies),
            "<->" => Self::Logic(Logic::Iff),
            _ => Self::In,
        }
    }

    pub fn is_prefix(self) -> bool {
        matches!(self, Self::Not | Self::Negate)
    }
}

//! A checked program: typed, with each assignment giving a new local its one value.
//!
//! A clause reads the variables as the last event left them, computes its locals, sends its outputs
//! and only then stores. So `@x` needs no copy, and a rejected event has changed nothing.

use crate::ast::{Arithmetic, Comparison, Logic};
use dejavu_runtime::{EventSignature, Text};
use std::fmt;

/// A program that passed every check.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) source: String,
    pub(crate) fingerprint: u64,
    pub(crate) variables: Vec<Variable>,
    pub(crate) clauses: Vec<Clause>,
}

/// An index into [`Program::variables`].
pub type VariableId = usize;
/// An index into [`Clause::locals`].
pub type LocalId = usize;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub keys: usize,
    pub initial: Constant,
    /// Whether a later event may read it. The others exist only as locals.
    pub is_kept: bool,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub event: EventSignature,
    pub text: String,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub outputs: Vec<Action>,
    pub stores: Vec<Store>,
    /// Whether an output after the first may fail or ask for a verdict, so that none may be sent
    /// before all are computed.
    pub holds_outputs: bool,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub ty: Type,
    /// `None` for a parameter.
    pub value: Option<Computation>,
}

/// A whole expression, with the line that its faults name.
#[derive(Clone, Debug)]
pub struct Computation {
    pub expr: Expr,
    pub line: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub variable: VariableId,
    pub key: Option<LocalId>,
    pub value: LocalId,
}

#[derive(Clone, Debug)]
pub enum Action {
    Skip,
    /// The arguments are of type `str`.
    Emit {
        event: String,
        arguments: Vec<Computation>,
    },
    Choose {
        condition: Computation,
        branches: Box<[Action; 2]>,
    },
}

/// A number converts to any later number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Int,
    Float,
    Double,
    Bool,
    Str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Int(i64),
    Float(f32),
    Double(f64),
    Bool(bool),
    Str(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub op: Op,
    pub operands: Vec<Expr>,
}

/// What an expression does with its operands, which are converted to the types that it needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Constant(Constant),
    Local(LocalId),
    Variable(VariableId),
    /// Of a key, after this clause's assignments so far, which are pairs of key and value.
    Entry(VariableId, Vec<(LocalId, LocalId)>),
    /// Joins several keys into one.
    Key,
    /// To a wider number, or to text.
    Convert,
    /// The text of the `int` parameter at this position.
    Respell(LocalId),
    If,
    Negate,
    Abs,
    Arithmetic(Arithmetic),
    Power,
    BitXor,
    Not,
    Logic(Logic),
    Compare(Comparison),
    /// Whether the first operand is among the others.
    In,
    LastEval(String),
    Concat,
    Length,
    Substring,
    IndexOf,
}

impl Program {
    pub(crate) fn kept(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables.iter().enumerate().filter(|(_, variable)| variable.is_kept)
    }
}

impl Type {
    pub const NAMES: [(&str, Self); 6] = [
        ("int", Self::Int),
        ("float", Self::Float),
        ("double", Self::Double),
        ("bool", Self::Bool),
        ("str", Self::Str),
        ("string", Self::Str),
    ];

    pub fn is_number(self) -> bool {
        self <= Self::Double
    }

    /// The type that values of both convert to.
    pub fn join(self, other: Self) -> Option<Self> {
        (self == other || self.is_number() && other.is_number()).then(|| self.max(other))
    }

    pub fn zero(self) -> Constant {
        match self {
            Self::Int => Constant::Int(0),
            Self::Float => Constant::Float(0.0),
            Self::Double => Constant::Double(0.0),
            Self::Bool => Constant::Bool(false),
            Self::Str => Constant::Str(Text::default()),
        }
    }
}

/// With its article, for messages.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let article = if *self == Self::Int { "an" } else { "a" };
        write!(f, "{article} `{}`", Self::NAMES[*self as usize].0)
    }
}

impl Constant {
    pub fn ty(&self) -> Type {
        match self {
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Double(_) => Type::Double,
            Self::Bool(_) => Type::Bool,
            Self::Str(_) => Type::Str,
        }
    }
}

impl From<Constant> for Expr {
    fn from(constant: Constant) -> Self {
        Self::new(constant.ty(), Op::Constant(constant), [])
    }
}

impl Expr {
    pub fn new(ty: Type, op: Op, operands: impl Into<Vec<Self>>) -> Self {
        Self { ty, op, operands: operands.into() }
    }

    /// Whether it cannot fail, and asks for no verdict.
    pub fn is_inert(&self) -> bool {
        !self.op.can_fail() && self.operands.iter().all(Self::is_inert)
    }
}

impl Op {
    pub fn can_fail(&self) -> bool {
        use Op::{Abs, Arithmetic, Concat, LastEval, Negate, Power, Substring};
        matches!(self, Negate | Abs | Arithmetic(_) | Power | Concat | Substring | LastEval(_))
    }
}

impl Action {
    pub fn is_inert(&self) -> bool {
        match self {
            Self::Skip => true,
            Self::Emit { arguments, .. } => arguments.iter().all(|it| it.expr.is_inert()),
            Self::Choose { condition, branches } => {
                condition.expr.is_inert() && branches.iter().all(Self::is_inert)
            }
        }
    }
}

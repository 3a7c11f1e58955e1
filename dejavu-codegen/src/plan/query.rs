//! The parts of a plan that only read.

use super::{Local, RelationId};
use dejavu_runtime::{End, Slot, Text};

/// A value that is at hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Constant(Text),
    /// A value of the current event, by position.
    Argument(usize),
    /// The number of the current event.
    Step,
    /// A value from an enclosing [`Step::For`], counting all their columns from the outermost.
    Bound(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Less,
    AtMost,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Constant(bool),
    Local(Local),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Iff(Box<[Condition; 2]>),
    Equal(Operand, Operand),
    Ordered(Operand, Ordering, Operand),
    HasPrevious,
    PreviousWithin(u64),
    /// Whether a relation has this row, or a flag is set.
    Contains(RelationId, Vec<Operand>),
    /// Whether a table has any row.
    Occupied(RelationId),
    /// Whether a flag changed since it was settled.
    Changed(RelationId),
    /// Whether the first has more rows than the second.
    Outnumbers(Box<[Rows; 2]>),
    Finds(Search),
    Inhabited(Box<SetQuery>),
}

impl Condition {
    pub const ALWAYS: Self = Self::Constant(true);

    pub fn and(self, other: Self) -> Self {
        let conjuncts = |condition| match condition {
            Self::Constant(true) => Vec::new(),
            Self::All(conjuncts) => conjuncts,
            _ => vec![condition],
        };
        Self::all([conjuncts(self), conjuncts(other)].concat())
    }

    pub fn all(mut conjuncts: Vec<Self>) -> Self {
        conjuncts.retain(|conjunct| *conjunct != Self::ALWAYS);
        match conjuncts.len() {
            0 => Self::ALWAYS,
            1 => conjuncts.swap_remove(0),
            _ if conjuncts.contains(&Self::Constant(false)) => Self::Constant(false),
            _ => Self::All(conjuncts),
        }
    }

    /// Whether a search has a result.
    pub fn finds(search: Search) -> Self {
        match search.as_slice() {
            [] => Self::Constant(false),
            steps if steps.iter().any(|step| matches!(step, Step::Found(_))) => Self::ALWAYS,
            [Step::If(condition, body)] if matches!(body[..], [Step::Found(_)]) => {
                condition.clone()
            }
            _ => Self::Finds(search),
        }
    }

    pub fn iff(left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Constant(true), other) | (other, Self::Constant(true)) => other,
            (Self::Constant(false), other) | (other, Self::Constant(false)) => !other,
            (left, right) => Self::Iff(Box::new([left, right])),
        }
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(operand) => *operand,
            _ => Self::Not(Box::new(self)),
        }
    }
}

/// Alternatives, tried in order.
pub type Search = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    If(Condition, Search),
    For(Rows, Search),
    /// A result. Only in a witness may a value be `None`, which is any unseen value.
    Found(Vec<Option<Operand>>),
}

/// Rows of a table. Their open columns become [`Operand::Bound`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rows {
    pub table: RelationId,
    pub access: Access,
    pub pattern: Vec<Option<Operand>>,
    /// A name for each open column.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Index,
    /// Only the row at one end of a column.
    End(usize, End),
    /// Only the number of rows.
    Count,
    Gained,
    Lost,
}

/// A computation on sets. All inputs are read first, so that every value has its code before an
/// ordering looks at the codes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetQuery {
    pub inputs: Vec<SetInput>,
    pub result: SetExpression,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetInput {
    Select(RelationId, Vec<Column>),
    Single(Slot, Operand),
    EverythingIf(Condition),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Value(Operand),
    Variable(Slot),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetExpression {
    Constant(bool),
    Input(usize),
    Equal(Slot, Slot),
    Complement(Box<SetExpression>),
    Combine(Connective, Box<[SetExpression; 2]>),
    Exists(Slot, Box<SetExpression>),
    /// The members for which the ordering gives `wanted`.
    Filter {
        set: Box<SetExpression>,
        operands: [Column; 2],
        ordering: Ordering,
        wanted: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Without,
    Iff,
}

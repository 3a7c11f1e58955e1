//! The parts of a plan that only read.

use dejavu_runtime::{End, KeyColumns, Slot, Text, Type};
use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationId(pub(crate) usize);

/// A result that is kept from the time it is computed until a write uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub usize);

/// A value that is at hand, as a cell of some type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The cell of a constant.
    Constant(Text, Type),
    /// A value of the current event, by position.
    Argument(usize, Type),
    /// The number of the current event.
    Step(Type),
    /// A cell from an enclosing [`Branch::For`], counting all their columns from the outermost.
    Bound(usize),
    /// The text of such a cell, which holds a number.
    Spelling(usize),
}

/// Values for some columns of a relation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub columns: KeyColumns,
    pub values: Vec<Operand>,
}

impl Key {
    /// The key for a value or `None` in each column.
    pub fn new(pattern: impl IntoIterator<Item = Option<Operand>>) -> Self {
        let given = pattern.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)));
        let (columns, values): (Vec<_>, _) = given.unzip();
        Self { columns: KeyColumns::new(&columns), values }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Less,
    AtMost,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    /// Whether a flag changed since its delta was cleared.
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
            _ if always_finds(&search) => Self::ALWAYS,
            [Branch::If(condition, body)] if matches!(body[..], [Branch::Found(_)]) => {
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
pub type Search = Vec<Branch>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Branch {
    If(Condition, Search),
    For(Rows, Search),
    /// A result. Only in a witness may a value be `None`, which is any unseen value.
    Found(Vec<Option<Operand>>),
}

/// Whether a search has a result that nothing guards.
pub fn always_finds(search: &Search) -> bool {
    search.iter().any(|branch| matches!(branch, Branch::Found(_)))
}

/// The result of a search, if all its branches give the same one and no loop has a part in it.
pub fn constant_result(search: &Search) -> Option<&[Option<Operand>]> {
    let mut results = search.iter().map(|branch| match branch {
        Branch::If(_, body) | Branch::For(_, body) => constant_result(body),
        Branch::Found(values) => Some(&values[..])
            .filter(|it| !it.iter().any(|it| matches!(it, Some(Operand::Bound(_))))),
    });
    results.all_equal_value().ok()?
}

/// Rows of a table. Their open columns become [`Operand::Bound`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rows {
    pub table: RelationId,
    pub access: Access,
    pub key: Key,
    /// A name for each open column.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Index,
    /// In an order that depends on nothing but the rows.
    Sorted,
    /// Only the row at one end of a column.
    End(usize, End),
    /// Only the number of rows.
    Count,
    Gained,
    Lost,
}

/// A computation on sets. All inputs are read first, so that every value has its code before an
/// ordering looks at the codes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SetQuery {
    pub inputs: Vec<SetInput>,
    pub result: SetExpression,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SetInput {
    Select(RelationId, Vec<Column>),
    Single(Slot, Operand),
    EverythingIf(Condition),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Value(Operand),
    Variable(Slot),
}

impl Column {
    /// The columns that have a value.
    pub fn key(columns: &[Self]) -> KeyColumns {
        let given = columns.iter().enumerate().filter(|(_, it)| matches!(it, Self::Value(_)));
        KeyColumns::new(&Vec::from_iter(given.map(|(at, _)| at)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Connective {
    And,
    Or,
    Without,
    Iff,
}

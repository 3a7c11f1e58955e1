//! The one traversal of a plan. It visits each read, and each operand with the place that it goes to.

use super::program::{Change, Computation, Derivation, Edits, Op, Witness};
use super::query::{
    Access, Branch, Column, Condition, Key, Local, Operand, RelationId, Rows, Search,
    SetExpression, SetInput, SetQuery,
};
use dejavu_runtime::{KeyColumns, Type};

pub type ColumnId = (RelationId, usize);

/// What decides the type that an operand must have.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Column(ColumnId),
    Fixed(Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// Whether one row is there.
    Row(RelationId),
    /// Whether any row is.
    Occupancy(RelationId),
    /// The rows with a value given for each key column.
    Rows { relation: RelationId, key: KeyColumns, access: Access },
    /// The same, as a set.
    Set { relation: RelationId, key: KeyColumns },
    /// The table of codes, which every set query needs.
    Codes,
    /// The time since the previous step.
    Pause,
    /// Whether a flag has changed.
    Change(RelationId),
    /// A truth value that was computed earlier.
    Local(Local),
}

impl Read {
    pub fn relation(&self) -> Option<RelationId> {
        match self {
            Self::Row(relation) | Self::Occupancy(relation) | Self::Change(relation) => {
                Some(*relation)
            }
            Self::Rows { relation, .. } | Self::Set { relation, .. } => Some(*relation),
            Self::Codes | Self::Pause | Self::Local(_) => None,
        }
    }

    /// The relation whose changes this reads.
    pub fn delta(&self) -> Option<RelationId> {
        match *self {
            Self::Rows { relation, access: Access::Gained | Access::Lost, .. } => Some(relation),
            Self::Change(flag) => Some(flag),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum Site<'a> {
    Value(&'a mut Operand, Place),
    /// Two operands that need one type: with `true`, a type that is ordered.
    Compared([&'a mut Operand; 2], bool),
    /// A whole row of this relation has this many values.
    Row(RelationId, usize),
    Rows(&'a mut Rows),
    /// Any other read than of `Rows`.
    Read(Read),
}

impl Op {
    /// The locals that this op computes or uses.
    pub fn locals_mut(&mut self) -> Vec<&mut Local> {
        fn truth(condition: &mut Condition) -> Option<&mut Local> {
            if let Condition::Local(local) = condition { Some(local) } else { None }
        }
        let (when, change) = match self {
            Self::Let { local, .. } => return vec![local],
            Self::Write { when, change, .. } => (when, change),
            _ => return Vec::new(),
        };
        let source = match change {
            Change::Put(_, value) => truth(value),
            Change::Apply(it)
            | Change::Assign(_, it)
            | Change::InsertSet(it)
            | Change::RemoveSet(it) => Some(it),
            Change::Insert(_) | Change::Remove(_) | Change::RemoveAll(_) | Change::Edit(_) => None,
        };
        truth(when).into_iter().chain(source).collect()
    }
}

impl<'a> Site<'a> {
    pub fn operands(self) -> Vec<&'a mut Operand> {
        match self {
            Self::Value(operand, _) => vec![operand],
            Self::Compared(both, _) => both.into(),
            Self::Row(..) | Self::Rows(_) | Self::Read(_) => Vec::new(),
        }
    }
}

pub type Visit<'a> = &'a mut dyn FnMut(Site<'_>, &[ColumnId]);

/// Calls `visit` with each site, and the column behind each [`Operand::Bound`] there.
pub struct Walk<F> {
    bound: Vec<ColumnId>,
    visit: F,
}

impl<F: FnMut(Site<'_>, &[ColumnId])> Walk<F> {
    pub fn new(visit: F) -> Self {
        Self { bound: Vec::new(), visit }
    }

    fn site(&mut self, site: Site<'_>) {
        (self.visit)(site, &self.bound);
    }

    pub fn op(&mut self, op: &mut Op) {
        match op {
            Op::Check { cases, .. } => cases.iter_mut().for_each(|case| match &mut case.witness {
                Witness::Search(search) => self.search(search, None),
                Witness::Set(query) => self.set(query),
            }),
            Op::Let { value: Computation::Truth(condition), .. } => self.condition(condition),
            Op::Let { value: Computation::Edits(edits), purpose, .. } => {
                self.edits(edits, *purpose)
            }
            Op::Let { value: Computation::Set(query), .. } => self.set(query),
            Op::Write { relation, when, change } => {
                self.condition(when);
                self.change(change, *relation);
            }
            Op::Sleep { busy, .. } => self.condition(busy),
            Op::Expire { .. } | Op::Refresh(_) | Op::ClearDelta(_) => {}
        }
    }

    pub fn derivation(&mut self, derivation: &mut Derivation, view: RelationId, arity: usize) {
        let Derivation::View { dirty, test } = derivation else { return };
        self.search(dirty, Some(view));
        self.bound.extend((0..arity).map(|column| (view, column)));
        self.condition(test);
        self.bound.clear();
    }

    fn change(&mut self, change: &mut Change, relation: RelationId) {
        match change {
            Change::Insert(row) | Change::Remove(row) => self.row(relation, row),
            Change::RemoveAll(key) => self.key(relation, key),
            Change::Put(row, condition) => {
                self.row(relation, row);
                self.condition(condition);
            }
            Change::Edit(edits) => self.edits(edits, relation),
            Change::Assign(key, _) => {
                key.iter_mut().for_each(|value| self.fixed(value, Type::Text))
            }
            Change::Apply(_) | Change::InsertSet(_) | Change::RemoveSet(_) => {}
        }
    }

    fn edits(&mut self, edits: &mut Edits, relation: RelationId) {
        self.search(&mut edits.removals, Some(relation));
        self.search(&mut edits.insertions, Some(relation));
    }

    /// The results are rows of `target`, or else text to report.
    fn search(&mut self, search: &mut Search, target: Option<RelationId>) {
        for branch in search {
            match (branch, target) {
                (Branch::If(condition, body), _) => {
                    self.condition(condition);
                    self.search(body, target);
                }
                (Branch::For(rows, body), _) => {
                    self.rows(rows);
                    let (outer, key) = (self.bound.len(), rows.key.columns);
                    let open = (0..key.count() + rows.names.len()).filter(|&it| !key.has(it));
                    self.bound.extend(open.map(|column| (rows.table, column)));
                    self.search(body, target);
                    self.bound.truncate(outer);
                }
                (Branch::Found(row), Some(target)) => self.row(target, row.iter_mut().flatten()),
                (Branch::Found(row), None) => {
                    row.iter_mut().flatten().for_each(|value| self.fixed(value, Type::Text));
                }
            }
        }
    }

    pub fn condition(&mut self, condition: &mut Condition) {
        match condition {
            Condition::Not(operand) => self.condition(operand),
            Condition::All(operands) => operands.iter_mut().for_each(|it| self.condition(it)),
            Condition::Iff(operands) => operands.iter_mut().for_each(|it| self.condition(it)),
            Condition::Equal(a, b) => self.site(Site::Compared([a, b], false)),
            Condition::Ordered(a, _, b) => self.site(Site::Compared([a, b], true)),
            Condition::Contains(relation, row) => {
                self.site(Site::Read(Read::Row(*relation)));
                self.row(*relation, row);
            }
            Condition::Outnumbers(groups) => groups.iter_mut().for_each(|rows| self.rows(rows)),
            Condition::Finds(search) => self.search(search, None),
            Condition::Inhabited(query) => self.set(query),
            Condition::Occupied(relation) => self.site(Site::Read(Read::Occupancy(*relation))),
            Condition::Changed(flag) => self.site(Site::Read(Read::Change(*flag))),
            Condition::Local(local) => self.site(Site::Read(Read::Local(*local))),
            Condition::PreviousWithin(_) => self.site(Site::Read(Read::Pause)),
            Condition::Constant(_) | Condition::HasPrevious => {}
        }
    }

    fn set(&mut self, query: &mut SetQuery) {
        self.site(Site::Read(Read::Codes));
        for input in &mut query.inputs {
            match input {
                SetInput::Single(_, value) => self.fixed(value, Type::Text),
                SetInput::EverythingIf(condition) => self.condition(condition),
                SetInput::Select(relation, columns) => {
                    let key = Column::key(columns);
                    self.site(Site::Read(Read::Set { relation: *relation, key }));
                    self.site(Site::Row(*relation, columns.len()));
                    for (at, column) in columns.iter_mut().enumerate() {
                        let Column::Value(value) = column else { continue };
                        self.site(Site::Value(value, Place::Column((*relation, at))));
                    }
                }
            }
        }
        self.expression(&mut query.result);
    }

    fn expression(&mut self, expression: &mut SetExpression) {
        match expression {
            SetExpression::Complement(set) | SetExpression::Exists(_, set) => self.expression(set),
            SetExpression::Combine(_, sets) => sets.iter_mut().for_each(|it| self.expression(it)),
            SetExpression::Filter { set, operands, .. } => {
                self.expression(set);
                for operand in operands {
                    let Column::Value(value) = operand else { continue };
                    self.fixed(value, Type::Number);
                }
            }
            SetExpression::Constant(_) | SetExpression::Input(_) | SetExpression::Equal(..) => {}
        }
    }

    fn rows(&mut self, rows: &mut Rows) {
        self.site(Site::Rows(rows));
        self.key(rows.table, &mut rows.key);
    }

    fn key(&mut self, relation: RelationId, key: &mut Key) {
        for (column, value) in key.columns.iter().zip(&mut key.values) {
            self.site(Site::Value(value, Place::Column((relation, column))));
        }
    }

    fn row<'a>(&mut self, relation: RelationId, row: impl IntoIterator<Item = &'a mut Operand>) {
        let row = Vec::from_iter(row);
        self.site(Site::Row(relation, row.len()));
        for (column, value) in row.into_iter().enumerate() {
            self.site(Site::Value(value, Place::Column((relation, column))));
        }
    }

    fn fixed(&mut self, value: &mut Operand, of: Type) {
        self.site(Site::Value(value, Place::Fixed(of)));
    }
}

//! Visits each operand of a plan, with the place that it goes to.

use super::program::{Change, Computation, Derivation, Edits, Op, Witness};
use super::query::{
    Branch, Column, Condition, Key, Local, Operand, RelationId, Rows, Search, SetExpression,
    SetInput, SetQuery,
};
use dejavu_runtime::Type;

pub type ColumnId = (RelationId, usize);

/// What decides the type that an operand must have.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Column(ColumnId),
    Fixed(Type),
}

#[derive(Debug)]
pub enum Site<'a> {
    Value(&'a mut Operand, Place),
    /// Two operands that need one type: with `true`, a type that is ordered.
    Compared([&'a mut Operand; 2], bool),
    /// A whole row of this relation has this many values.
    Row(RelationId, usize),
    Rows(&'a mut Rows),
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
            Self::Row(..) | Self::Rows(_) => Vec::new(),
        }
    }
}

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
            Condition::Contains(relation, row) => self.row(*relation, row),
            Condition::Outnumbers(groups) => groups.iter_mut().for_each(|rows| self.rows(rows)),
            Condition::Finds(search) => self.search(search, None),
            Condition::Inhabited(query) => self.set(query),
            Condition::Constant(_) | Condition::Local(_) | Condition::Occupied(_) => {}
            Condition::HasPrevious | Condition::PreviousWithin(_) | Condition::Changed(_) => {}
        }
    }

    fn set(&mut self, query: &mut SetQuery) {
        for input in &mut query.inputs {
            match input {
                SetInput::Single(_, value) => self.fixed(value, Type::Text),
                SetInput::EverythingIf(condition) => self.condition(condition),
                SetInput::Select(relation, columns) => {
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

//! Checks a program before anything runs it, so that a slip of the planner is an error and not a
//! wrong verdict.

use super::program::{Change, Computation, Derivation, Layout, Moment, Op, Program, Relation};
use super::query::{Access, Condition, Local, Operand, RelationId};
use super::walk::{ColumnId, Place, Read, Site, Visit, Walk};
use dejavu_runtime::{KeyColumns, Type};
use foldhash::HashMap;
use itertools::Itertools;
use std::collections::BTreeSet;
use std::ops::Deref;

/// A program that has been verified. The back ends take nothing else.
#[derive(Clone, Debug)]
pub struct Plan(Program);

/// What is wrong with a program.
pub type Fault = String;

type Checked = Result<(), Fault>;

impl Deref for Plan {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0
    }
}

impl Plan {
    /// Accepts a program in which:
    ///
    /// - each layout can serve what is read from it and written to it;
    /// - each operand is at hand where it is used, and has the type of its place;
    /// - each op reads the state that it was planned for, and no window is used before it has expired;
    /// - no derived relation is read while it lags behind its sources, and no change is read twice.
    pub fn verify(program: Program) -> Result<Self, Fault> {
        let none = Operands { program: &program, arity: 0, cells: &[] };
        let mut readers = HashMap::<_, Vec<_>>::default();
        for (&id, relation) in &program.relations {
            for read in relation.reads() {
                verify_read(&program, read)?;
                read.delta().into_iter().for_each(|it| readers.entry(it).or_default().push(id));
            }
            let Some(mut derivation) = relation.derivation.clone() else { continue };
            none.verify(|walk| walk.derivation(&mut derivation, id, relation.columns.len()))?;
        }
        let verify_step = |ops: &[Op], operands: Operands, loaded: &[RelationId]| {
            let mut step =
                Step { program: &program, readers: &readers, state: Progress::default() };
            loaded.iter().for_each(|&id| step.change(id));
            ops.iter().try_for_each(|op| step.op(op))?;
            step.finish()?;
            operands.verify(|walk| ops.to_vec().iter_mut().for_each(|op| walk.op(op)))
        };
        for (event, signature) in program.events.iter().zip(&program.signature.events) {
            let operands =
                Operands { arity: signature.parameters.len(), cells: &event.cells, ..none };
            for (position, when) in &event.numbers {
                // The check for a number reads what a comparison of it would.
                let cell = || Operand::Argument(*position, Type::Number);
                let mut reads = when.clone().and(Condition::Equal(cell(), cell()));
                operands.verify(|walk| walk.condition(&mut reads))?;
            }
            verify_step(&event.ops, operands, &[])?;
        }
        program.idle_tasks.iter().try_for_each(|task| verify_step(&task.ops, none, &[]))?;
        let saved = program.relations.iter().filter_map(|(&id, it)| it.key.map(|_| id));
        verify_step(&program.derivation, none, &saved.collect_vec())?;
        Ok(Self(program))
    }
}

fn relation(program: &Program, id: RelationId) -> Result<&Relation, Fault> {
    program.relations.get(&id).ok_or_else(|| format!("{id:?} is used, but not stored"))
}

fn require(holds: bool, relation: &Relation, fault: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(format!("`{}` {}", relation.name, fault())) }
}

fn verify_read(program: &Program, read: Read) -> Checked {
    let Some(id) = read.relation() else { return Ok(()) };
    let relation = relation(program, id)?;
    let is_served = match (read, &relation.layout) {
        (Read::Row(_), layout) => !matches!(layout, Layout::Extremum { .. }),
        (Read::Change(_), Layout::Flag) => true,
        (Read::Occupancy(_), Layout::Table(_) | Layout::Extremum { .. }) => true,
        (Read::Set { .. }, Layout::Sets { .. } | Layout::SetWindow(_)) => true,
        (Read::Set { key, .. }, Layout::Table(table)) => table.indexes.contains(&key),
        (Read::Rows { key, access, .. }, Layout::Table(table)) => match access {
            Access::Index | Access::Count => table.indexes.contains(&key),
            Access::Sorted => table.sorted.contains(&(key, None)),
            Access::End(by, _) => table.sorted.contains(&(key, Some(by))),
            Access::Gained | Access::Lost => table.has_delta && key == KeyColumns::NONE,
        },
        (Read::Rows { key, access: Access::End(by, end), .. }, layout) => {
            *layout == Layout::Extremum { key, by, end }
        }
        _ => false,
    };
    require(is_served, relation, || format!("cannot serve {read:?}"))
}

/// Follows the ops of one step.
struct Step<'a> {
    program: &'a Program,
    /// For each relation, the derived ones that read its delta.
    readers: &'a HashMap<RelationId, Vec<RelationId>>,
    state: Progress<'a>,
}

#[derive(Default)]
struct Progress<'a> {
    locals: HashMap<Local, (RelationId, &'a Computation)>,
    expired: BTreeSet<RelationId>,
    written: BTreeSet<RelationId>,
    /// Relations whose delta may have rows.
    changed: BTreeSet<RelationId>,
    /// Derived relations that have not seen those rows.
    stale: BTreeSet<RelationId>,
    /// Those of them that have not even seen what has expired.
    outdated: BTreeSet<RelationId>,
    /// What a check has read as the state after the event.
    sealed: BTreeSet<RelationId>,
}

impl<'a> Step<'a> {
    fn op(&mut self, op: &'a Op) -> Checked {
        let program = self.program;
        let moment = match op {
            Op::Check { moment, .. } => *moment,
            Op::Let { .. } | Op::Write { .. } => Moment::BeforeWrites,
            _ => Moment::AfterWrites,
        };
        for read in op.reads() {
            verify_read(program, read)?;
            if let Read::Local(local) = read
                && !matches!(self.state.locals.get(&local), Some((_, Computation::Truth(_))))
            {
                return Err(format!(
                    "{local:?} is read, but is no truth value that has been computed"
                ));
            }
            let Some(id) = read.relation() else { continue };
            let (relation, state) = (self.current(id, op)?, &mut self.state);
            let is_right = match moment {
                Moment::BeforeWrites => {
                    !state.written.contains(&id) && !state.outdated.contains(&id)
                }
                Moment::AfterWrites => !state.stale.contains(&id),
            };
            require(is_right, relation, || format!("is not read as it is {moment:?}"))?;
            state.sealed.extend((moment == Moment::AfterWrites).then_some(id));
        }
        match op {
            Op::Let { local, purpose, value } => {
                _ = self.state.locals.insert(*local, (*purpose, value))
            }
            Op::Write { relation, change, .. } => {
                let stored = self.current(*relation, op)?;
                require(self.suits(*relation, change), stored, || {
                    format!("cannot take {change:?}")
                })?;
                let is_read = self.state.sealed.contains(relation);
                require(!is_read, stored, || "is written after its new value was read".into())?;
                self.state.written.insert(*relation);
            }
            &Op::Expire { window, into } => {
                let (stored, into) =
                    (relation(program, window)?, into.map(|it| relation(program, it)));
                let suits = into.transpose()?.is_none_or(|into| can_expire_into(stored, into));
                require(is_window(stored) && suits, stored, || "cannot expire so".into())?;
                self.state.expired.insert(window);
                self.state
                    .outdated
                    .extend(op.writes().filter_map(|it| self.readers.get(&it)).flatten());
            }
            &Op::Refresh(id) => {
                let derived = relation(program, id)?;
                let mut sources = derived.reads().into_iter().filter_map(|read| read.relation());
                let is_ready = sources.all(|it| it == id || !self.state.stale.contains(&it));
                let suits = match (&derived.derivation, &derived.layout) {
                    (Some(Derivation::View { .. }), Layout::Table(_)) => true,
                    (Some(Derivation::Mirror(_)), Layout::Sets { key }) => *key == KeyColumns::NONE,
                    _ => false,
                };
                require(suits && is_ready, derived, || "cannot be refreshed here".into())?;
                self.state.stale.remove(&id);
                // Unless it has only caught up with the time, it now shows the new state.
                if !self.state.outdated.remove(&id) {
                    self.state.written.insert(id);
                }
            }
            Op::ClearDelta(id) => {
                let is_seen = self
                    .readers
                    .get(id)
                    .into_iter()
                    .flatten()
                    .all(|it| !self.state.stale.contains(it));
                require(is_seen, relation(program, *id)?, || {
                    "drops changes that a view has not seen".into()
                })?;
                self.state.changed.remove(id);
            }
            Op::Check { .. } | Op::Sleep { .. } => {}
        }
        op.writes().for_each(|id| self.change(id));
        Ok(())
    }

    /// A relation that `op` uses, which must have no row whose time is over.
    fn current(&self, id: RelationId, op: &Op) -> Result<&'a Relation, Fault> {
        let stored = relation(self.program, id)?;
        // A row that is still there merely keeps a task awake.
        let is_current = !is_window(stored)
            || self.state.expired.contains(&id)
            || matches!(op, Op::Sleep { .. });
        require(is_current, stored, || "is used before its rows have expired".into())
            .map(|()| stored)
    }

    fn change(&mut self, id: RelationId) {
        if let Some(readers) = self.readers.get(&id) {
            self.state.changed.insert(id);
            self.state.stale.extend(readers);
        }
    }

    fn suits(&self, id: RelationId, change: &Change) -> bool {
        let computed = |local| self.state.locals.get(local).filter(|it| it.0 == id).map(|it| it.1);
        let edits = |local| {
            if let Some(Computation::Edits(it)) = computed(local) { Some(it) } else { None }
        };
        let is_set = |local| matches!(computed(local), Some(Computation::Set(_)));
        match (&self.program.relations[&id].layout, change) {
            (
                Layout::Flag | Layout::Table(_),
                Change::Insert(_) | Change::Remove(_) | Change::Put(..),
            ) => true,
            (Layout::Table(_), Change::Edit(_)) | (Layout::Extremum { .. }, Change::Insert(_)) => {
                true
            }
            (Layout::Table(_), Change::Apply(local)) => edits(local).is_some(),
            (Layout::Table(table), Change::RemoveAll(key)) => table.indexes.contains(&key.columns),
            (Layout::Extremum { key, .. }, Change::RemoveAll(given)) => *key == given.columns,
            (Layout::Extremum { .. }, Change::Edit(edits)) => edits.removals.is_empty(),
            (Layout::Extremum { .. }, Change::Apply(it)) => {
                edits(it).is_some_and(|it| it.removals.is_empty())
            }
            (Layout::Sets { key }, Change::Assign(given, it)) => {
                key.count() == given.len() && is_set(it)
            }
            (Layout::SetWindow(_), Change::InsertSet(it) | Change::RemoveSet(it)) => is_set(it),
            _ => false,
        }
    }

    fn finish(self) -> Checked {
        self.state.stale.iter().chain(&self.state.changed).try_for_each(|id| {
            require(false, &self.program.relations[id], || "ends a step with changes unseen".into())
        })
    }
}

fn is_window(relation: &Relation) -> bool {
    match &relation.layout {
        Layout::Table(table) => table.lifetime.is_some(),
        layout => matches!(layout, Layout::SetWindow(_)),
    }
}

fn can_expire_into(window: &Relation, into: &Relation) -> bool {
    let suits = match (&window.layout, &into.layout) {
        (Layout::Table(_), Layout::Table(table)) => table.indexes.contains(&KeyColumns::NONE),
        (Layout::SetWindow(_), Layout::Sets { key }) => *key == KeyColumns::NONE,
        _ => false,
    };
    suits && window.types == into.types
}

/// What is at hand in one step: the values of its event, and the cells made from them.
#[derive(Clone, Copy)]
struct Operands<'a> {
    program: &'a Program,
    arity: usize,
    cells: &'a [Operand],
}

impl Operands<'_> {
    fn verify(&self, walk: impl FnOnce(&mut Walk<Visit>)) -> Checked {
        let mut checked = Ok(());
        walk(&mut Walk::new(&mut |site, bound| {
            if checked.is_ok() && self.suits(&site, bound) != Some(true) {
                checked = Err(format!("{site:?} does not suit its place"));
            }
        }));
        checked
    }

    fn suits(&self, site: &Site, bound: &[ColumnId]) -> Option<bool> {
        let arity = |id| Some(self.program.relations.get(id)?.types.len());
        Some(match site {
            Site::Value(operand, Place::Fixed(of)) => self.type_of(operand, bound)? == *of,
            Site::Value(operand, Place::Column(it)) => {
                self.type_of(operand, bound)? == self.column(*it)?
            }
            Site::Compared(operands, is_ordering) => {
                let of =
                    operands.iter().map(|it| self.type_of(it, bound)).all_equal_value().ok()??;
                !is_ordering || of != Type::Text
            }
            Site::Read(_) => true,
            Site::Row(relation, count) => arity(relation)? == *count,
            Site::Rows(rows) => match rows.access {
                _ if rows.key.values.len() != rows.key.columns.count() => false,
                Access::Count => true,
                Access::End(by, _) if self.column((rows.table, by))? == Type::Text => false,
                _ => arity(&rows.table)? == rows.key.values.len() + rows.names.len(),
            },
        })
    }

    fn column(&self, (relation, column): ColumnId) -> Option<Type> {
        self.program.relations.get(&relation)?.types.get(column).copied()
    }

    /// Gives `None` if the operand is not at hand.
    fn type_of(&self, operand: &Operand, bound: &[ColumnId]) -> Option<Type> {
        match *operand {
            Operand::Constant(_, of) => Some(of),
            Operand::Argument(position, Type::Text) => {
                (position < self.arity).then_some(Type::Text)
            }
            Operand::Argument(_, of) | Operand::Step(of) => {
                self.cells.contains(operand).then_some(of)
            }
            Operand::Bound(at) => self.column(*bound.get(at)?),
            Operand::Spelling(at) => {
                (self.column(*bound.get(at)?)? == Type::Number).then_some(Type::Text)
            }
        }
    }
}

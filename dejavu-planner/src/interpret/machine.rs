//! Runs the ops of a plan.

use super::read::{Arguments, Few, Reader, with_each};
use super::stored::{Computed, Stored, index};
use crate::plan::{
    Case, Change, Computation, Condition, Derivation, Local, Op, Plan, RelationId, Search, Witness,
};
use dejavu_runtime::{Context, DirtyRows, Edits, KeyColumns, Property};
use smallvec::SmallVec;

/// The state of an interpreted monitor.
#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub(super) context: Context,
    /// By [`RelationId`]. The ids that the plan does not use hold a flag that nothing touches.
    pub(super) stored: Vec<Stored>,
    locals: Vec<Computed>,
    scratch: Edits,
}

impl Machine {
    pub(super) fn new(plan: &Plan) -> Self {
        let mut stored = Vec::new();
        for (id, relation) in &plan.relations {
            stored.resize_with(id.0, Stored::default);
            stored.push(Stored::new(relation));
        }
        let locals = vec![Computed::Truth(false); plan.locals];
        Self { context: Context::default(), stored, locals, scratch: Edits::default() }
    }

    #[inline]
    fn reader<'a>(&'a mut self, arguments: Arguments<'a>) -> Reader<'a, 'a> {
        let Self { context, stored, locals, .. } = self;
        Reader { stored, locals, arguments, bound: SmallVec::new(), context }
    }

    #[inline]
    pub(super) fn holds(&mut self, condition: &Condition, arguments: Arguments) -> bool {
        matches!(condition, Condition::Constant(true)) || self.reader(arguments).holds(condition)
    }

    pub(super) fn run(&mut self, plan: &Plan, ops: &[Op], arguments: Arguments) {
        for op in ops {
            match op {
                Op::Check { property, cases, .. } => {
                    let property = Property {
                        index: *property,
                        name: &plan.signature.properties[*property],
                        events: &plan.signature.mentions[*property],
                    };
                    cases.iter().any(|case| self.report(property, case, arguments));
                }
                Op::Let { local, value, .. } => {
                    self.locals[local.0] = self.compute(value, arguments)
                }
                Op::Write { relation, when, change } => {
                    if self.holds(when, arguments) {
                        self.write(*relation, change, arguments);
                    }
                }
                Op::Expire { window, into } => self.expire(*window, *into),
                Op::Sleep { task, busy, .. } if self.holds(busy, arguments) => {
                    self.context.agenda.wake(*task)
                }
                Op::Sleep { task, windows, .. } => {
                    for window in windows {
                        self.context.agenda.wake_for(*task, self.stored[window.0].table());
                    }
                }
                Op::Refresh(relation) => self.refresh(plan, *relation, arguments),
                Op::ClearDelta(relation) => match &mut self.stored[relation.0] {
                    Stored::Flag(flag) => flag.clear_delta(),
                    Stored::Table(table) => table.clear_delta(),
                    _ => unreachable!("only flags and tables have a delta"),
                },
            }
        }
    }

    /// Reports a violation if this case applies, and says whether it does.
    fn report(&mut self, property: Property, case: &Case, arguments: Arguments) -> bool {
        let mut reader = self.reader(arguments);
        let names = || case.variables.iter().map(String::as_str);
        match &case.witness {
            Witness::Search(search) => {
                let mut bindings = Few::new();
                let is_found = reader.search(search, &mut |values| {
                    bindings.extend(names().zip(values.iter().copied()));
                    true
                });
                if is_found {
                    reader.context.report(property, &bindings);
                }
                is_found
            }
            Witness::Set(query) => {
                let set = reader.set(query);
                reader.context.report_member(property, &names().collect::<Few<_>>(), &set)
            }
        }
    }

    fn compute(&mut self, computation: &Computation, arguments: Arguments) -> Computed {
        let mut reader = self.reader(arguments);
        match computation {
            Computation::Truth(condition) => Computed::Truth(reader.holds(condition)),
            Computation::Set(query) => Computed::Set(reader.set(query)),
            Computation::Edits(edits) => {
                let mut collected = Edits::default();
                reader.edits(edits, &mut collected);
                Computed::Edits(collected)
            }
        }
    }

    #[inline]
    fn write(&mut self, relation: RelationId, change: &Change, arguments: Arguments) {
        let value = |operand| arguments.value(operand);
        let present = match change {
            Change::Edit(edits) => return self.edit(relation, edits, arguments),
            Change::Put(_, condition) => self.holds(condition, arguments),
            _ => matches!(change, Change::Insert(_)),
        };
        let local = |local: &Local| &self.locals[local.0];
        match (&mut self.stored[relation.0], change) {
            (Stored::Flag(flag), _) => flag.set(present),
            (
                Stored::Table(table),
                Change::Insert(row) | Change::Put(row, _) | Change::Remove(row),
            ) => with_each(row, value, |row| table.put(row, present)),
            (Stored::Table(table), Change::RemoveAll(_)) if table.is_empty() => {}
            (Stored::Table(table), Change::RemoveAll(key)) => {
                with_each(&key.values, value, |values| {
                    table.remove_all(index(table, key.columns), values)
                })
            }
            (Stored::Extremum(table), Change::Insert(row)) => {
                with_each(row, value, |it| table.insert(it))
            }
            (Stored::Extremum(table), Change::RemoveAll(key)) => {
                with_each(&key.values, value, |values| table.remove_all(values))
            }
            (stored, Change::Apply(edits)) => stored.apply(local(edits).edits()),
            (Stored::Sets(sets), Change::Assign(key, set)) => {
                with_each(key, value, |key| sets.assign(key, local(set).set().clone()))
            }
            (Stored::SetWindow(window), Change::InsertSet(set)) => window.insert(local(set).set()),
            (Stored::SetWindow(window), Change::RemoveSet(set)) => window.remove(local(set).set()),
            _ => unreachable!("the plan suits each change to the layout"),
        }
    }

    fn edit(&mut self, relation: RelationId, edits: &crate::plan::Edits, arguments: Arguments) {
        let Self { context, stored, locals, scratch } = self;
        Reader { stored, locals, arguments, bound: SmallVec::new(), context }.edits(edits, scratch);
        stored[relation.0].apply(scratch);
        scratch.clear();
    }

    fn expire(&mut self, window: RelationId, into: Option<RelationId>) {
        let clock = &self.context.clock;
        let (window, into) = match into {
            Some(into) => {
                self.stored.get_disjoint_mut([window.0, into.0]).map(|[a, b]| (a, Some(b)))
            }
            None => Ok((&mut self.stored[window.0], None)),
        }
        .expect("a window does not expire into itself");
        match (window, into) {
            (Stored::Table(window), Some(Stored::Table(into))) => {
                into.remove_all(index(into, KeyColumns::NONE), &[]);
                window.expire(clock, Some(into))
            }
            (Stored::SetWindow(window), Some(Stored::Sets(into))) => {
                window.expire(clock, Some(into))
            }
            (Stored::Table(window), _) => window.expire(clock, None),
            (Stored::SetWindow(window), _) => window.expire(clock, None),
            _ => unreachable!("only windows expire"),
        }
    }

    fn refresh(&mut self, plan: &Plan, id: RelationId, arguments: Arguments) {
        let relation = &plan.relations[&id];
        match relation.derivation.as_ref().expect("the plan refreshes derived relations only") {
            Derivation::View { dirty, test } => {
                self.refresh_view((id, relation.columns.len()), dirty, test, arguments)
            }
            Derivation::Mirror(table) => match self.stored.get_disjoint_mut([id.0, table.0]) {
                Ok([Stored::Sets(mirror), table]) => {
                    mirror.follow(table.table(), &mut self.context.codes)
                }
                _ => unreachable!("a mirror holds sets"),
            },
        }
    }

    fn refresh_view(
        &mut self,
        (view, arity): (RelationId, usize),
        search: &Search,
        test: &Condition,
        arguments: Arguments,
    ) {
        let mut dirty = DirtyRows::default();
        self.reader(arguments).each(search, |row| dirty.add(row));
        for row in dirty.rows() {
            let row: Few<_> = row.unpack(arity).collect();
            let present =
                Reader { bound: SmallVec::from_slice(&row), ..self.reader(arguments) }.holds(test);
            let Stored::Table(table) = &mut self.stored[view.0] else {
                unreachable!("a view is a table")
            };
            table.put(&row, present);
        }
    }
}

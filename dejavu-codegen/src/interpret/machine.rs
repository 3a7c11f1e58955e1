//! Runs the ops of a plan.

use super::read::{Few, Reader, given, with_each};
use super::{Computed, Stored};
use crate::plan::{
    Case, Change, Computation, Condition, Derivation, Local, Op, Plan, RelationId, Search, Witness,
};
use dejavu_runtime::{Context, Edits, Property, Slot, Suspects};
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
    fn reader<'a>(&'a mut self, arguments: &'a [&'a str]) -> Reader<'a, 'a> {
        let Self { context, stored, locals, .. } = self;
        Reader { stored, locals, arguments, bound: SmallVec::new(), context }
    }

    #[inline]
    pub(super) fn holds(&mut self, condition: &Condition, arguments: &[&str]) -> bool {
        matches!(condition, Condition::Constant(true)) || self.reader(arguments).holds(condition)
    }

    pub(super) fn run(&mut self, plan: &Plan, ops: &[Op], arguments: &[&str]) {
        for op in ops {
            match op {
                Op::Check { property, cases } => {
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
                Op::Rest { idler, busy, .. } if self.holds(busy, &[]) => {
                    self.context.agenda.wake(*idler)
                }
                Op::Rest { idler, windows, .. } => {
                    for window in windows {
                        self.context.agenda.wake_for(*idler, self.stored[window.0].table());
                    }
                }
                Op::Refresh(relation) => self.refresh(plan, *relation),
                Op::Settle(relation) => match &mut self.stored[relation.0] {
                    Stored::Flag(flag) => flag.settle(),
                    Stored::Table(table) => table.settle(),
                    Stored::Sets(_) | Stored::SetWindow(_) => {}
                },
            }
        }
    }

    /// Reports a violation if this case applies, and says whether it does.
    fn report(&mut self, property: Property, case: &Case, arguments: &[&str]) -> bool {
        let mut reader = self.reader(arguments);
        let from_set;
        let mut values: Option<Few<_>> = None;
        match &case.witness {
            Witness::Search(search) => {
                _ = reader.search(search, &mut |found| {
                    values = Some(found.into());
                    true
                })
            }
            Witness::Set(query) => {
                from_set =
                    reader.set(query).witness(case.variables.len() as Slot, &reader.context.codes);
                values =
                    from_set.as_ref().map(|values| values.iter().map(Option::as_deref).collect());
            }
        }
        let Some(values) = values else { return false };
        let bindings: Few<_> = case.variables.iter().map(String::as_str).zip(values).collect();
        reader.context.report(property, &bindings);
        true
    }

    fn compute(&mut self, computation: &Computation, arguments: &[&str]) -> Computed {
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
    fn write(&mut self, relation: RelationId, change: &Change, arguments: &[&str]) {
        let value = |operand| given(operand, arguments);
        let present = match change {
            Change::Edit(edits) => return self.edit(relation, edits, arguments),
            Change::Put(_, condition) => self.holds(condition, arguments),
            _ => matches!(change, Change::Insert(_)),
        };
        let local = |local: &Local| &self.locals[local.0];
        match (&mut self.stored[relation.0], change) {
            (Stored::Flag(flag), _) => flag.set(present),
            (Stored::Table(table), Change::Insert(row) | Change::Put(row, _)) => {
                with_each(row, value, |row| table.put(row, present))
            }
            (Stored::Table(table), Change::Remove(_)) if table.is_empty() => {}
            (Stored::Table(table), Change::Remove(row)) if row.iter().all(Option::is_some) => {
                with_each(
                    row,
                    |operand| operand.as_ref().map_or("", value),
                    |row| table.remove(row),
                );
            }
            (Stored::Table(table), Change::Remove(pattern)) => {
                with_each(
                    pattern,
                    |operand| operand.as_ref().map(value),
                    |pattern| table.remove_all(pattern),
                );
            }
            (Stored::Table(table), Change::Apply(edits)) => table.apply(local(edits).edits()),
            (Stored::Sets(sets), Change::Assign(key, set)) => {
                with_each(key, value, |key| sets.assign(key, local(set).set().clone()))
            }
            (Stored::SetWindow(window), Change::InsertSet(set)) => window.insert(local(set).set()),
            (Stored::SetWindow(window), Change::RemoveSet(set)) => window.remove(local(set).set()),
            _ => unreachable!("the plan suits each change to the layout"),
        }
    }

    fn edit(&mut self, relation: RelationId, edits: &crate::plan::Edits, arguments: &[&str]) {
        let Self { context, stored, locals, scratch } = self;
        Reader { stored, locals, arguments, bound: SmallVec::new(), context }.edits(edits, scratch);
        if let Stored::Table(table) = &mut stored[relation.0] {
            table.apply(scratch);
        }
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
            (Stored::Table(window), Some(Stored::Table(into))) => window.expire(clock, Some(into)),
            (Stored::SetWindow(window), Some(Stored::Sets(into))) => {
                window.expire(clock, Some(into))
            }
            (Stored::Table(window), _) => window.expire(clock, None),
            (Stored::SetWindow(window), _) => window.expire(clock, None),
            _ => unreachable!("only windows expire"),
        }
    }

    fn refresh(&mut self, plan: &Plan, relation: RelationId) {
        let view = &plan.relations[&relation];
        match &view.derivation {
            Some(Derivation::View { suspects, test }) => {
                self.refresh_view(relation, view.columns.len(), suspects, test)
            }
            Some(Derivation::Mirror(table)) => {
                if let Ok([Stored::Sets(mirror), table]) =
                    self.stored.get_disjoint_mut([relation.0, table.0])
                {
                    mirror.follow(table.table(), &mut self.context.codes);
                }
            }
            None => {}
        }
    }

    fn refresh_view(&mut self, view: RelationId, arity: usize, search: &Search, test: &Condition) {
        let mut suspects = Suspects::default();
        self.reader(&[]).each(search, |row| suspects.add(row));
        for row in suspects.rows() {
            let row: Few<_> = row.unpack(arity).collect();
            let Self { context, stored, locals, .. } = self;
            let present = Reader {
                stored,
                locals,
                arguments: &[],
                bound: SmallVec::from_slice(&row),
                context,
            }
            .holds(test);
            if let Stored::Table(table) = &mut self.stored[view.0] {
                table.put(&row, present);
            }
        }
    }
}

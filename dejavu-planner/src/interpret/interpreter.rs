//! A monitor that follows a plan: what happens at each event.

use super::machine::Machine;
use super::read::{Arguments, Cells, with_each};
use crate::plan::{Plan, RelationId};
use dejavu_runtime::{
    Context, EventError, Label, Monitor, Relation, Signature, Storage, Time, Value, Verdict,
};
use std::sync::Arc;

/// A monitor that needs no compilation.
#[derive(Clone, Debug)]
pub struct Interpreter {
    plan: Arc<Plan>,
    machine: Machine,
    cells: Cells,
}

impl Interpreter {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { machine: Machine::new(&plan), cells: Cells::new(&plan), plan }
    }

    /// Rejects an event before anything has changed.
    fn judge(
        &mut self,
        event: Option<usize>,
        values: &[&str],
        time: Time,
    ) -> Result<(), EventError> {
        let Self { plan, machine, cells } = self;
        let (plan, mut concerned, mut ops) = (&**plan, &[][..], &[][..]);
        if let Some(event) = event {
            let (signature, event) = (&plan.signature.events[event], &plan.events[event]);
            if values.len() != signature.parameters.len() {
                return Err(EventError::arity(&signature.name, signature.parameters.len(), values));
            }
            cells.compute(&event.cells, values, machine.context.clock.steps().saturating_add(1));
            let arguments = Arguments { values, cells };
            for (position, when) in &event.numbers {
                if machine.holds(when, arguments) {
                    let parameter = &signature.parameters[*position];
                    EventError::unless_number(
                        &signature.name,
                        parameter,
                        arguments.number(*position),
                    )?;
                }
            }
            (concerned, ops) = (&event.concerns, &event.ops);
        }
        if plan.is_timed() {
            machine.context.begin_at(time)?;
        } else {
            machine.context.begin();
        }
        let (arguments, tasks) = (Arguments { values, cells }, &plan.idle_tasks);
        machine.run(plan, ops, arguments);
        if plan.has_agenda {
            let Context { agenda, clock, .. } = &mut machine.context;
            for task in agenda.due(tasks.len(), concerned, clock) {
                machine.run(plan, &tasks[task].ops, arguments);
            }
        } else {
            for task in (0..tasks.len()).filter(|task| !concerned.contains(task)) {
                machine.run(plan, &tasks[task].ops, arguments);
            }
        }
        Ok(())
    }
}

impl Monitor for Interpreter {
    fn signature(&self) -> Signature {
        self.plan.signature.clone()
    }

    fn step(&mut self, event: Option<usize>, values: &[&str], time: Time) -> Verdict<'_> {
        let event = event.filter(|&event| event < self.plan.events.len());
        with_each(
            values,
            |value| Value::canonical(value),
            |values| self.judge(event, values, time),
        )?;
        if self.machine.context.codes.is_crowded() {
            self.sweep();
        }
        self.machine.context.verdict()
    }

    fn restarted(&self) -> Self {
        Self::new(self.plan.clone())
    }

    fn storage(&self) -> Storage {
        self.plan.storage.clone()
    }

    fn labels(&self) -> Vec<Label<'_>> {
        let relations = self.plan.relations.values();
        relations.map(|r| Label { name: &r.name, formula: &r.formula, key: r.key }).collect()
    }

    fn derive(&mut self) {
        self.machine.run(
            &self.plan,
            &self.plan.derivation,
            Arguments { values: &[], cells: &self.cells },
        );
    }

    fn parts(&self) -> (&Context, Vec<&dyn Relation>) {
        let relations = self.plan.relations.keys().map(|id| self.machine.stored[id.0].relation());
        (&self.machine.context, relations.collect())
    }

    fn parts_mut(&mut self) -> (&mut Context, Vec<&mut dyn Relation>) {
        let stored = self.machine.stored.iter_mut().enumerate();
        let used = stored.filter(|(id, _)| self.plan.relations.contains_key(&RelationId(*id)));
        (&mut self.machine.context, used.map(|(_, stored)| stored.relation_mut()).collect())
    }
}

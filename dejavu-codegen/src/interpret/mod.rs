//! Follows a plan in this process, with the runtime operations that generated code calls.

mod machine;
mod read;
mod stored;

use crate::plan::{Plan, RelationId};
use dejavu_runtime::{
    Context, Edits, EventError, Label, Monitor, Relation, Set, Signature, Time, Value, Verdict,
};
use machine::Machine;
use read::{Few, with_each};
use std::sync::Arc;
use stored::Stored;

/// A monitor that needs no compilation.
#[derive(Clone, Debug)]
pub struct Interpreter {
    plan: Arc<Plan>,
    machine: Machine,
}

impl Interpreter {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { machine: Machine::new(&plan), plan }
    }

    fn judge(
        &mut self,
        event: Option<usize>,
        values: &[&str],
        time: Time,
    ) -> Result<(), EventError> {
        if let Some(event) = event {
            self.validate(event, values)?;
        }
        let (plan, machine) = (&*self.plan, &mut self.machine);
        if plan.is_timed() {
            machine.context.begin_at(time)?;
        } else {
            machine.context.begin();
        }
        let event = event.map(|event| &plan.events[event]);
        let ops = event.map_or(&[][..], |event| &event.ops);
        if plan.numbers_steps {
            let step = Value::from(machine.context.clock.steps());
            machine.run(plan, ops, &values.iter().copied().chain([&*step]).collect::<Few<_>>());
        } else {
            machine.run(plan, ops, values);
        }
        let concerned = event.map_or(&[][..], |event| &event.concerns);
        if plan.has_agenda {
            let Context { agenda, clock, .. } = &mut machine.context;
            for idler in agenda.due(plan.idlers.len(), concerned, clock) {
                machine.run(plan, &plan.idlers[idler].ops, &[]);
            }
        } else {
            for idler in (0..plan.idlers.len()).filter(|idler| !concerned.contains(idler)) {
                machine.run(plan, &plan.idlers[idler].ops, &[]);
            }
        }
        Ok(())
    }

    /// Rejects an event before anything has changed.
    #[inline]
    fn validate(&mut self, event: usize, values: &[&str]) -> Result<(), EventError> {
        let signature = &self.plan.signature.events[event];
        if values.len() != signature.parameters.len() {
            return Err(EventError::arity(&signature.name, signature.parameters.len(), values));
        }
        for (position, when) in &self.plan.events[event].numbers {
            if self.machine.holds(when, values) {
                EventError::unless_number(
                    &signature.name,
                    &signature.parameters[*position],
                    values[*position],
                )?;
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

    fn labels(&self) -> Vec<Label<'_>> {
        let relations = self.plan.relations.values();
        relations
            .map(|r| Label { name: &r.name, formula: &r.formula, is_derived: !r.is_saved })
            .collect()
    }

    fn derive(&mut self) {
        self.machine.run(&self.plan, &self.plan.derivation, &[]);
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

/// The value of a local.
#[derive(Clone, Debug)]
enum Computed {
    Truth(bool),
    Edits(Edits),
    Set(Set),
}

impl Computed {
    fn edits(&self) -> &Edits {
        let Self::Edits(edits) = self else { unreachable!("a local keeps its type") };
        edits
    }

    fn set(&self) -> &Set {
        let Self::Set(set) = self else { unreachable!("a local keeps its type") };
        set
    }
}

//! Runs a program without compiling it.

mod evaluate;
mod memory;

use crate::program::{Action, Clause, Computation, Program, Store};
use dejavu_runtime::operational::{self as op, At, Outbox, Saved, Shown};
use dejavu_runtime::phase::{Next, Numbering, Phase, PhaseError};
use dejavu_runtime::{EventError, EventSignature, Text, Time};
use evaluate::{Evaluate, Frame};
use foldhash::HashMap;
use memory::{Memory, Stored, by_type};
use smallvec::SmallVec;
use std::sync::Arc;

/// A program and the values of its variables.
#[derive(Clone, Debug)]
pub struct Interpreter {
    program: Arc<Program>,
    /// The position of each event's clause.
    clauses: HashMap<Text, usize>,
    memory: Memory,
}

impl Interpreter {
    pub fn new(program: Arc<Program>) -> Self {
        let clauses = program.clauses.iter().map(|it| it.event.name.clone()).zip(0..).collect();
        Self { memory: Memory::new(&program), program, clauses }
    }
}

impl Phase for Interpreter {
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError> {
        let Some(&index) = self.clauses.get(name) else { return next.emit(name, values, time) };
        let (clause, memory) = (&self.program.clauses[index], &mut self.memory);
        let values = match clause.event.parameters.len() {
            0 => &[],
            count if count == values.len() => values,
            count => return Err(EventError::arity(name, count, values).into()),
        };
        for (id, local) in clause.locals.iter().enumerate() {
            by_type!(local.ty, T => bind::<T>(clause, id, memory, values, next))?;
        }
        send(clause, memory, values, time, next)?;
        for store in &clause.stores {
            by_type!(clause.locals[store.value].ty, T => commit::<T>(store, memory, values));
        }
        Ok(())
    }

    fn inputs(&self) -> Vec<EventSignature> {
        self.program.clauses.iter().map(|clause| clause.event.clone()).collect()
    }

    fn numbering(&self) -> Numbering {
        Numbering::Raw
    }

    fn save(&self) -> Option<Vec<u8>> {
        let kept = self.program.kept().map(|(id, it)| (it.name.as_str(), self.memory.get(id, it)));
        Some(op::save(self.program.fingerprint, &kept.collect::<Vec<_>>()))
    }

    fn load(&mut self, state: &[u8]) -> Result<(), PhaseError> {
        let saved = Saved::open(self.program.fingerprint, state)?;
        let mut loaded = Memory::new(&self.program);
        for (id, variable) in self.program.kept() {
            saved.restore(&variable.name, loaded.get_mut(id, variable))?;
        }
        self.memory = loaded;
        Ok(())
    }
}

#[inline]
fn bind<T: Evaluate>(
    clause: &Clause,
    id: usize,
    memory: &mut Memory,
    values: &[&str],
    next: &dyn Next,
) -> Result<(), PhaseError> {
    T::bank_mut(memory).locals[id] = match &clause.locals[id].value {
        Some(Computation { expr, line }) => Frame { memory, values, next }.value(expr).at(*line)?,
        None if T::IS_TEXT => return Ok(()),
        None => op::read(&clause.event.name, &clause.event.parameters[id], values[id])?,
    };
    Ok(())
}

#[inline]
fn commit<T: Stored>(store: &Store, memory: &mut Memory, values: &[&str]) {
    let value = T::local(memory, values, store.value);
    match store.key {
        None => T::bank_mut(memory).variables[store.variable] = value,
        Some(key) => {
            let key = values.get(key).map_or_else(
                || Shown::Owned(Text::local(memory, values, key)),
                |text| Shown::Borrowed(op::trim(text)),
            );
            T::bank_mut(memory).tables[store.variable].set(&key, value);
        }
    }
}

#[inline]
fn send(
    clause: &Clause,
    memory: &Memory,
    values: &[&str],
    time: Time,
    next: &mut dyn Next,
) -> Result<(), PhaseError> {
    let mut outbox = clause.holds_outputs.then(Outbox::default);
    for output in &clause.outputs {
        let frame = Frame { memory, values, next };
        let Some((event, arguments)) = choose(output, &frame)? else { continue };
        // Most arguments are text that exists already, and need no place of their own.
        let mut computed = SmallVec::<[Text; 4]>::new();
        let mut texts = SmallVec::<[&str; 8]>::new();
        let mut positions = SmallVec::<[usize; 4]>::new();
        for Computation { expr, line } in arguments {
            texts.push(match frame.text(expr).at(*line)? {
                Shown::Borrowed(text) => text,
                Shown::Owned(text) => {
                    positions.push(texts.len());
                    computed.push(text);
                    ""
                }
            });
        }
        positions.iter().zip(&computed).for_each(|(&at, text)| texts[at] = text);
        match &mut outbox {
            Some(outbox) => outbox.push(event, &texts),
            None => next.emit(event, &texts, time)?,
        }
    }
    outbox.as_ref().map_or(Ok(()), |outbox| outbox.send(time, next))
}

/// The event that `action` sends, and its arguments.
#[inline]
fn choose<'a>(
    mut action: &'a Action,
    frame: &Frame<'_, '_>,
) -> Result<Option<(&'a str, &'a [Computation])>, PhaseError> {
    loop {
        match action {
            Action::Skip => return Ok(None),
            Action::Emit { event, arguments } => return Ok(Some((event, arguments))),
            Action::Choose { condition: Computation { expr, line }, branches } => {
                action = &branches[usize::from(!frame.value::<bool>(expr).at(*line)?)];
            }
        }
    }
}

//! Finds which values can meet: argument positions and variables that an atom or a comparison
//! links are of one sort. Values of different sorts are never compared.

use super::subject::{Formula, Subject};
use crate::IndexSet;
use dejavu_logic::{Atom, Predicate, Term, Variable};
use dejavu_runtime::Text;

/// Something that holds a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Position(Text, usize),
    /// With the index of its subject.
    Variable(usize, Variable),
}

/// A union-find structure over slots.
#[derive(Default)]
pub struct Links {
    pub slots: IndexSet<Slot>,
    parents: Vec<usize>,
    /// Each constant, with a slot that it is put in or compared with.
    pub constants: Vec<(usize, Text)>,
    /// The slots in orderings.
    pub compared: Vec<usize>,
    /// The positions that may have to hold a number.
    pub numeric: Vec<usize>,
}

/// A term, as sorts see it.
enum End {
    Slot(usize),
    Constant(Text),
}

impl Links {
    pub fn new(subjects: &[&Subject]) -> Self {
        let mut links = Self::default();
        for (index, subject) in subjects.iter().enumerate() {
            for (event, conditions) in subject.events.iter().zip(&subject.core.numbers) {
                for (position, condition) in conditions.iter().enumerate() {
                    let slot = links.slot(Slot::Position(event.name.clone(), position));
                    links.numeric.extend((!condition.is(false)).then_some(slot));
                    links.add(index, subject, condition, &event.name);
                }
            }
            let bodies = subject.core.rules.iter().map(|rule| &rule.body);
            for formula in bodies.chain(&subject.violations) {
                links.add(index, subject, formula, "");
            }
        }
        links
    }

    /// The slot that stands for all of its sort.
    pub fn root(&self, mut slot: usize) -> usize {
        while self.parents[slot] != slot {
            slot = self.parents[slot];
        }
        slot
    }

    pub fn slot(&mut self, slot: Slot) -> usize {
        let (index, is_new) = self.slots.insert_full(slot);
        self.parents.extend(is_new.then_some(index));
        index
    }

    /// `event` is the one whose arguments the formula speaks of, if it does.
    fn add(&mut self, index: usize, subject: &Subject, formula: &Formula, event: &str) {
        for (predicate, terms) in formula.atoms() {
            let end = |term: &Term| match *term {
                Term::Constant(ref text) => End::Constant(text.clone()),
                Term::Argument(at) => End::Slot(self.slot(Slot::Position(event.into(), at))),
                Term::Variable(v) => End::Slot(self.slot(Slot::Variable(index, v))),
                _ => unreachable!("only the planner makes other terms"),
            };
            let ends: Vec<_> = terms.iter().map(end).collect();
            for (at, end) in ends.iter().enumerate() {
                let slot = match (predicate, end) {
                    (Predicate::Event(event), _) => {
                        self.slot(Slot::Position(subject.events[event].name.clone(), at))
                    }
                    (Predicate::Rule(rule), _) => {
                        self.slot(Slot::Variable(index, subject.core.rules[rule].parameters[at]))
                    }
                    (_, &End::Slot(slot)) => {
                        self.compared.extend(predicate.is_ordering().then_some(slot));
                        self.link(slot, &ends[1 - at]);
                        continue;
                    }
                    (_, End::Constant(_)) => continue,
                };
                self.link(slot, end);
            }
        }
    }

    fn link(&mut self, slot: usize, end: &End) {
        match end {
            End::Constant(text) => self.constants.push((slot, text.clone())),
            End::Slot(other) => {
                let (a, b) = (self.root(slot), self.root(*other));
                self.parents[a.max(b)] = a.min(b);
            }
        }
    }
}

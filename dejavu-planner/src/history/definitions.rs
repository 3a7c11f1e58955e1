//! The definitions of a spec, and their values at each kind of event.

use super::events::{EventKind, match_event};
use dejavu_logic::{Atom, Comparison, Operator, Property, Term, Variable};
use dejavu_runtime::{Lifetime, Text};
use dejavu_syntax::Diagnostic;
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ops::Index;

/// Only a [`Definition::source`] has a temporal operator, at its top.
pub type Formula = dejavu_logic::Formula<Defined>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefinitionId(pub(super) usize);

/// What an atom asks once temporal operators and rules have become definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Defined {
    Compare(Comparison),
    Event(usize),
    /// The value of a definition at this step.
    Now(DefinitionId),
    /// Its value at the previous step, less what has expired since.
    Old(DefinitionId),
    /// What expired between the previous step and this one.
    Expired(DefinitionId),
    HasPrevious,
    /// The previous step was at most this long ago.
    PreviousWithin(u64),
}

impl Defined {
    pub fn definition(self) -> Option<DefinitionId> {
        if let Self::Now(d) | Self::Old(d) | Self::Expired(d) = self { Some(d) } else { None }
    }
}

impl Atom for Defined {
    type Temporal = ();

    const COMPARE: fn(Comparison) -> Self = Self::Compare;

    fn comparison(self) -> Option<Comparison> {
        if let Self::Compare(comparison) = self { Some(comparison) } else { None }
    }

    fn event(self) -> Option<usize> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }
}

pub struct Definition {
    /// The name of the rule or macro, if there is one.
    pub name: Option<Text>,
    pub parameters: Vec<Variable>,
    /// The temporal formula, or the body of the rule.
    pub source: Formula,
    /// It holds at a step if `start` does, or if it held before and `keep` does.
    pub start: Formula,
    pub keep: Formula,
    /// With a lifetime, it also ends that long after the last `start`.
    pub lifetime: Option<Lifetime>,
    /// Rows that satisfy this no longer matter, and may be dropped at any time.
    pub obsolete: Option<Formula>,
    pub is_rule: bool,
    /// Whether each row lasts one step, so that there are few.
    pub is_transient: bool,
    /// A hash of what it means, which checkpoints store.
    pub key: u64,
    pub line: usize,
}

impl Definition {
    pub(super) fn new(source: Formula, parameters: Vec<Variable>, key: u64, line: usize) -> Self {
        let (start, keep) = match source.operator() {
            Some(Operator::Since(left, _, right)) => (right.clone(), left.clone()),
            Some(Operator::Previous(operand)) => (operand.clone(), Formula::constant(false)),
            None => (source.clone(), Formula::constant(false)),
        };
        let (name, lifetime, obsolete, is_rule, is_transient) = Default::default();
        Self {
            name,
            parameters,
            source,
            start,
            keep,
            lifetime,
            obsolete,
            is_rule,
            is_transient,
            key,
            line,
        }
    }
}

pub struct History {
    pub(super) definitions: Vec<Definition>,
    /// The parts that a formula may have while it is planned.
    size_limit: usize,
    overflowed: Cell<bool>,
    next_values: RefCell<HashMap<(DefinitionId, EventKind), Formula>>,
}

impl Index<DefinitionId> for History {
    type Output = Definition;

    fn index(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0]
    }
}

impl History {
    pub(super) fn new(size_limit: usize) -> Self {
        let (definitions, overflowed, next_values) = Default::default();
        Self { definitions, size_limit, overflowed, next_values }
    }

    /// Fails if a formula has outgrown the limit. Nothing planned since is of any use.
    pub fn check_size(&self, property: &Property) -> Result<(), Diagnostic> {
        if !self.overflowed.get() {
            return Ok(());
        }
        let message = format!("a formula grows past {} parts when it is compiled", self.size_limit);
        Err(Diagnostic::error(message)
            .label(property.span, "in this property, or one that shares state with it")
            .hint("nest fewer time bounds and comparisons under temporal operators, or call large rules less often"))
    }

    pub(super) fn within_limit<A: Atom>(
        &self,
        formula: dejavu_logic::Formula<A>,
    ) -> dejavu_logic::Formula<A> {
        self.overflowed.update(|overflowed| overflowed || formula.size() > self.size_limit);
        if self.overflowed.get() { dejavu_logic::Formula::constant(false) } else { formula }
    }

    /// The value of `formula` at an event, from the event's values and the state before it.
    pub fn at(&self, formula: &Formula, event: EventKind) -> Formula {
        let specialised = formula.map_atoms(|predicate, terms| match predicate {
            Defined::Now(it) => Some(self.next(it, event).instantiate(&self[it].parameters, terms)),
            _ => Some(match_event(predicate.event()?, terms, event)),
        });
        self.within_limit(specialised).simplified()
    }

    /// The value of a definition at an event, over its parameters.
    pub fn next(&self, definition: DefinitionId, event: EventKind) -> Formula {
        if let Some(next) = self.next_values.borrow().get(&(definition, event)) {
            return next.clone();
        }
        let Definition { start, keep, .. } = &self[definition];
        let next = Formula::or([start.clone(), Formula::and([keep.clone(), self.old(definition)])]);
        let next = self.at(&next, event);
        self.next_values.borrow_mut().insert((definition, event), next.clone());
        next
    }

    pub fn old(&self, definition: DefinitionId) -> Formula {
        Formula::atom(Defined::Old(definition), Term::all(&self[definition].parameters))
    }

    /// The atoms that the next value of a definition depends on.
    pub fn inputs(&self, definition: DefinitionId) -> impl Iterator<Item = Defined> {
        let now = Formula::atom(Defined::Now(definition), Vec::new());
        let reached = self.reach(&now, |predicate| matches!(predicate, Defined::Now(_)));
        let bodies = reached.into_iter().flat_map(|inner| self.bodies(inner));
        bodies.flat_map(Formula::atoms).map(|(predicate, _)| predicate)
    }

    /// The kinds of event that a definition has to be planned for.
    pub fn events_of(&self, definition: DefinitionId) -> BTreeSet<EventKind> {
        self.inputs(definition).map(EventKind::of).chain([EventKind::Other]).collect()
    }

    /// Every definition that `formula` depends on.
    pub fn definitions_of(&self, formula: &Formula) -> BTreeSet<DefinitionId> {
        self.reach(formula, |_| true)
    }

    fn bodies(&self, definition: DefinitionId) -> [&Formula; 2] {
        [&self[definition].start, &self[definition].keep]
    }

    fn reach(&self, formula: &Formula, follows: fn(Defined) -> bool) -> BTreeSet<DefinitionId> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![formula];
        while let Some(formula) = pending.pop() {
            let followed = formula.atoms().map(|(predicate, _)| predicate).filter(|&p| follows(p));
            for definition in followed.filter_map(Defined::definition) {
                if reached.insert(definition) {
                    pending.extend(self.bodies(definition));
                    pending.extend(&self[definition].obsolete);
                }
            }
        }
        reached
    }
}

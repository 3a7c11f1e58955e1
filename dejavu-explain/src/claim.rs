//! A statement about the trace, which is what every node makes and every probe tests.

use crate::tree::{Binding, Value};
use dejavu_syntax::tree::{Formula, FormulaKind, Term, Variable};
use std::ops::RangeInclusive;

pub type Events = RangeInclusive<u64>;

/// The formula has the truth value `holds` at each of the events, for all values of its *open*
/// variables, those bound to [`Value::Every`], apart from the exceptions.
#[derive(Clone, Debug)]
pub struct Claim {
    /// Never a negation.
    pub formula: Formula,
    pub holds: bool,
    pub from: u64,
    pub to: u64,
    /// One for each free variable, in their order.
    pub bindings: Vec<Binding>,
    pub except: Vec<Vec<Binding>>,
}

impl Claim {
    /// Free variables without a binding are open.
    pub fn new(formula: &Formula, holds: bool, events: Events, bindings: &[Binding]) -> Self {
        if let FormulaKind::Not(operand) = &formula.kind {
            return Self::new(operand, !holds, events, bindings);
        }
        let bind = |variable: &Variable| Binding {
            variable: variable.to_string(),
            value: value_of(bindings, &variable.name).unwrap_or(&Value::Every).clone(),
        };
        let bindings = formula.free_variables().into_iter().map(bind).collect();
        let (from, to) = events.into_inner();
        Self { formula: formula.clone(), holds, from, to, bindings, except: Vec::new() }
    }

    /// A claim about a part of this formula, for the same values.
    pub fn part(&self, formula: &Formula, holds: bool, events: Events) -> Self {
        let mut part = Self::new(formula, holds, events, &self.bindings);
        // Another value of a variable that the part lacks gets round the exception.
        let applies = |all: &&Vec<Binding>| all.iter().all(|b| part.value(&b.variable).is_some());
        part.except = self.except.iter().filter(applies).cloned().collect();
        part
    }

    /// The same at the same events.
    pub fn operand(&self, formula: &Formula, holds: bool) -> Self {
        self.part(formula, holds, self.events())
    }

    pub fn at(&self, events: Events) -> Self {
        Self { from: *events.start(), to: *events.end(), ..self.clone() }
    }

    pub fn negated(&self) -> Self {
        Self { holds: !self.holds, ..self.clone() }
    }

    /// The case of this claim in which open variables have these values.
    pub fn pinned(&self, values: &[Binding]) -> Self {
        let mut case = self.clone();
        for binding in case.bindings.iter_mut().filter(|it| it.value == Value::Every) {
            binding.value = value_of(values, &binding.variable).unwrap_or(&Value::Every).clone();
        }
        let is_pinned = |binding: &Binding| value_of(values, &binding.variable).is_some();
        case.except.retain(|all| all.iter().all(|it| !is_pinned(it) || values.contains(it)));
        case.except.iter_mut().for_each(|all| all.retain(|it| !is_pinned(it)));
        case
    }

    /// The formula, with the term that `term` gives for each binding put in.
    pub fn with_values(&self, term: impl Fn(&Binding) -> Option<Term>) -> Formula {
        let (free, mut formula) = (self.formula.free_variables(), self.formula.clone());
        formula.substitute(|variable| {
            term(&self.bindings[free.iter().position(|it| *it == variable)?])
        });
        formula
    }

    pub fn events(&self) -> Events {
        self.from..=self.to
    }

    pub fn value(&self, variable: &str) -> Option<&Value> {
        value_of(&self.bindings, variable)
    }

    pub fn open(&self) -> impl Iterator<Item = &str> {
        self.bindings.iter().filter(|it| it.value == Value::Every).map(|it| it.variable.as_str())
    }

    pub fn is_closed(&self) -> bool {
        self.open().next().is_none()
    }

    /// Whether this is about one event and one choice of values.
    pub fn is_single(&self) -> bool {
        self.from == self.to && self.is_closed()
    }

    /// An unseen value that differs from all in this claim.
    pub fn fresh_value(&self) -> Value {
        let all = self.bindings.iter().chain(self.except.iter().flatten());
        let numbers = all.map(|it| if let Value::Unseen(number) = it.value { number } else { 0 });
        Value::Unseen(numbers.max().unwrap_or(0) + 1)
    }
}

pub fn value_of<'a>(bindings: &'a [Binding], variable: &str) -> Option<&'a Value> {
    bindings.iter().find(|binding| binding.variable == variable).map(|binding| &binding.value)
}

//! Tests one claim with a monitor of its own, which skips what cannot change the answer.

use crate::claim::Claim;
use crate::derive;
use crate::recording::{Block, Recording};
use crate::scope::Scope;
use crate::tree::{Binding, Value};
use dejavu_planner::Interpreter;
use dejavu_runtime::{Monitor, Time, Violation};
use dejavu_syntax::ast::Bound;
use dejavu_syntax::tree::{Formula, FormulaKind, Property, Term};
use itertools::Itertools;
use std::io;

#[derive(Clone, Debug)]
pub enum Answer {
    Holds,
    Fails {
        first: Failure,
        last: Failure,
    },
    /// The claim cannot be monitored alone: it orders a variable whose guard is elsewhere.
    Unknown,
}

/// An event at which a claim fails, and how.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub event: u64,
    /// Values for some of the open variables.
    pub values: Vec<Binding>,
    /// A variable that may have a value which the trace has not shown.
    pub unseen: Option<String>,
}

impl Failure {
    pub fn new(event: u64, violation: &Violation) -> Self {
        let mut failure = Self { event, ..Self::default() };
        for binding in &violation.bindings {
            let variable = binding.variable.to_string();
            match &binding.value {
                Some(text) => failure.values.push(Binding { variable, value: derive::value(text) }),
                None => _ = failure.unseen.get_or_insert(variable),
            }
        }
        failure
    }

    /// The values, if the trace or the spec shows any of them.
    pub fn case(&self) -> Option<Vec<Binding>> {
        self.values.iter().any(|it| matches!(it.value, Value::Text(_))).then(|| self.values.clone())
    }
}

/// The events that a probe has to see.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Interest {
    /// Any event can make time pass.
    All,
    /// By position in the spec.
    Event(usize),
    /// The event, with this value at this position.
    Value(usize, usize, String),
}

pub struct Probe {
    monitor: Interpreter,
    /// The next event for the monitor, which may come before those of the claim.
    pub next: u64,
    from: u64,
    pub to: u64,
    /// After this many events that match no atom, more of them change nothing.
    settling: u64,
    answer: Answer,
}

impl Probe {
    pub fn new(
        scope: Scope,
        claim: &Claim,
        recording: &mut Recording,
    ) -> io::Result<Option<(Self, Vec<Interest>)>> {
        let derived = [derive::property(scope, claim)];
        let Ok(plan) = dejavu_planner::compile_properties(scope.spec, &derived) else {
            return Ok(None);
        };
        let [derived @ Property { formula, rules, .. }] = &derived;
        let (next, settling) = match rules[..] {
            [] => (horizon(formula, claim.from, recording)?, delay(formula) + 1),
            _ => (1, u64::MAX),
        };
        let (monitor, from, to) = (Interpreter::new(plan.into()), claim.from, claim.to);
        let probe = Self { monitor, next, from, to, settling, answer: Answer::Holds };
        Ok(Some((probe, interests(derived))))
    }

    pub fn see(&mut self, block: &Block, event: u64, values: &[&str]) {
        if (self.next..=self.to).contains(&event) {
            self.idle_until(event);
            self.step(block.index(event), values, block.time(event), event);
        }
    }

    pub fn finish(mut self) -> Answer {
        self.idle_until(self.to + 1);
        self.answer
    }

    /// Passes the events before `event`, none of which matches an atom.
    fn idle_until(&mut self, event: u64) {
        let settled = self.next.saturating_add(self.settling - 1);
        while self.next < event {
            self.step(
                None,
                &[],
                Time::ZERO,
                if self.next < settled { self.next } else { event - 1 },
            );
        }
    }

    /// Takes one step, whose verdict stands for the events from the next one to `through`.
    fn step(&mut self, index: Option<usize>, values: &[&str], time: Time, through: u64) {
        let first = std::mem::replace(&mut self.next, through + 1).max(self.from);
        match (self.monitor.step(index, values, time), &mut self.answer) {
            (Err(_), answer) => *answer = Answer::Unknown,
            (Ok([violation]), answer @ Answer::Holds) if first <= through => {
                let [first, last] = [first, through].map(|event| Failure::new(event, violation));
                *answer = Answer::Fails { first, last };
            }
            (Ok([violation]), Answer::Fails { last, .. }) => {
                *last = Failure::new(through, violation)
            }
            _ => {}
        }
    }
}

/// The first event that can affect `formula` at `event` or later.
fn horizon(formula: &Formula, event: u64, recording: &mut Recording) -> io::Result<u64> {
    let event = match (&formula.kind, formula.bound()) {
        (_, Some(Bound::AtMost(bound))) => recording.first_within(bound, event)?,
        (FormulaKind::Previous(_), _) => event.max(2) - 1,
        _ if formula.is_temporal() => return Ok(1),
        _ => event,
    };
    let mut operands = formula.children().into_iter();
    operands.try_fold(event, |first, p| Ok(first.min(horizon(p, event, recording)?)))
}

/// How deeply `@` nests.
fn delay(formula: &Formula) -> u64 {
    let inner = formula.children().into_iter().map(delay).max().unwrap_or(0);
    inner + u64::from(matches!(formula.kind, FormulaKind::Previous(_)))
}

fn interests(property: &Property) -> Vec<Interest> {
    let mut interests = Vec::new();
    for formula in property.formulas().flat_map(Formula::parts) {
        if formula.bound().is_some() {
            return vec![Interest::All];
        }
        if let Some(event) = formula.event() {
            let by_value =
                formula.terms().into_iter().enumerate().find_map(|(position, term)| match term {
                    Term::Constant { text, .. } => {
                        Some(Interest::Value(event, position, text.clone()))
                    }
                    Term::Variable(_) => None,
                });
            interests.push(by_value.unwrap_or(Interest::Event(event)));
        }
    }
    interests.into_iter().unique().collect()
}

//! Turns core formulas into gates, by trying each value for each variable.
//!
//! Values that no event has are all alike, except in being equal or not. So a quantifier tries
//! those that other variables hold and one more, which is exact over infinitely many.

use super::circuit::{Circuit, Gate, Signal};
use super::subject::{Formula, Subject};
use super::universe::{Universe, Value};
use crate::{Budget, Decided};
use dejavu_logic::{Comparison, Kind, Limit, Operator, Predicate, Term, Variable};
use foldhash::HashMap;
use itertools::Itertools;

/// A formula of one subject, with values for its free variables.
type Instance = (usize, Formula, Vec<Value>);
type Bindings = [(Variable, Value)];

#[derive(Default)]
struct Memory {
    signals: HashMap<Instance, Signal>,
    /// What they count towards the size limit: more for one with many values or many cases.
    size: usize,
    /// The latches for `@` over rules, whatever their variables are called.
    recursions: HashMap<Instance, Signal>,
    /// Such latches, with the operands that are still to be fed to them.
    unfed: Vec<(usize, Instance)>,
    choices: HashMap<(usize, u32), Signal>,
}

struct Grounding<'m, 'a> {
    machine: &'m mut Machine<'a>,
    subject: usize,
    budget: &'m Budget,
}

/// The monitors of one or two specs, side by side on the same trace. Properties join the circuit
/// as they are asked for.
pub struct Machine<'a> {
    subjects: Vec<&'a Subject>,
    pub universe: Universe,
    pub circuit: Circuit,
    memory: Memory,
}

impl<'a> Machine<'a> {
    /// For all traces with up to `values` values of each sort, besides the constants.
    pub fn open(subjects: &[&'a Subject], values: usize, budget: &Budget) -> Decided<Self> {
        Ok(Self::new(subjects, Universe::open(subjects, values, budget)?))
    }

    pub fn new(subjects: &[&'a Subject], universe: Universe) -> Self {
        let (subjects, memory) = (subjects.to_vec(), Memory::default());
        Self { subjects, universe, circuit: Circuit::new(), memory }
    }

    /// Whether the property holds after this step.
    pub fn holds(&mut self, subject: usize, property: usize, budget: &Budget) -> Decided<Signal> {
        let violation = &self.subjects[subject].violations[property];
        Ok(!self.closed_formula(subject, violation, budget)?)
    }

    /// Whether this step's event has this name.
    pub fn occurs(&mut self, name: &str) -> Signal {
        let letters = self.universe.letters.iter().positions(|(event, _)| event == name);
        let gates = letters.map(|letter| self.circuit.gate(Gate::Letter(letter))).collect_vec();
        self.circuit.or(gates)
    }

    fn closed_formula(
        &mut self,
        subject: usize,
        formula: &Formula,
        budget: &Budget,
    ) -> Decided<Signal> {
        let signal = Grounding { machine: self, subject, budget }.formula(formula, &[])?;
        // A latch stays on the list until it is fed, in case the budget runs out and work resumes.
        while let Some((latch, (subject, operand, values))) = self.memory.unfed.last().cloned() {
            let at = self.memory.unfed.len() - 1;
            let bindings = operand.free().iter().copied().zip(values).collect_vec();
            let next = Grounding { machine: self, subject, budget }.formula(&operand, &bindings)?;
            self.circuit.feed(latch, next);
            self.memory.unfed.swap_remove(at);
        }
        Ok(signal)
    }
}

impl Grounding<'_, '_> {
    fn formula(&mut self, formula: &Formula, bindings: &Bindings) -> Decided<Signal> {
        if let Kind::Not(operand) = formula.kind() {
            return Ok(!self.formula(operand, bindings)?);
        }
        let values = canonical(formula.free().iter().copied(), bindings);
        let instance = (self.subject, formula.clone(), values);
        let Machine { memory, circuit, .. } = &self.machine;
        if let Some(&signal) = memory.signals.get(&instance) {
            return Ok(signal);
        }
        self.budget.check(memory.size.max(circuit.gates.len()))?;
        let bindings = formula.free().iter().copied().zip(instance.2.iter().copied()).collect_vec();
        let signal = self.build(formula, &bindings, &instance.2)?;
        self.machine.memory.size += (instance.2.len() / 2).max(1);
        self.machine.memory.signals.insert(instance, signal);
        Ok(signal)
    }

    fn build(
        &mut self,
        formula: &Formula,
        bindings: &Bindings,
        about: &[Value],
    ) -> Decided<Signal> {
        Ok(match formula.kind() {
            Kind::True => Signal::TRUE,
            Kind::Atom(predicate, terms) => self.atom(*predicate, terms, bindings)?,
            Kind::Not(operand) => !self.formula(operand, bindings)?,
            Kind::And(operands) => {
                let signals = operands.iter().map(|operand| self.formula(operand, bindings));
                let signals: Vec<_> =
                    signals.take_while_inclusive(|s| *s != Ok(Signal::FALSE)).try_collect()?;
                self.machine.circuit.and(signals)
            }
            Kind::Iff(left, right) => {
                let (left, right) = (self.formula(left, bindings)?, self.formula(right, bindings)?);
                !self.machine.circuit.xor(left, right)
            }
            Kind::Exists(variable, body) => self.exists(*variable, body, bindings)?,
            Kind::Temporal(temporal) => self.temporal(&temporal.operator, bindings, about)?,
        })
    }

    /// The one place where the analyses need to know each temporal operator.
    fn temporal(
        &mut self,
        operator: &Operator<Predicate>,
        bindings: &Bindings,
        about: &[Value],
    ) -> Decided<Signal> {
        Ok(match operator {
            Operator::Previous(operand) if operand.has(|p| matches!(p, Predicate::Rule(_))) => {
                self.recursion(operand, bindings, about)
            }
            Operator::Previous(operand) => {
                let operand = self.formula(operand, bindings)?;
                self.machine.circuit.previous(operand, about)
            }
            Operator::Since(left, limit, right) => {
                let (left, right) = (self.formula(left, bindings)?, self.formula(right, bindings)?);
                let circuit = &mut self.machine.circuit;
                match *limit {
                    Limit::None => circuit.since(left, right, about),
                    Limit::Within(bound) => circuit.within(left, bound, right, about)[0],
                    Limit::StrictlyWithin(bound) => circuit.within(left, bound, right, about)[1],
                    Limit::Beyond(bound) => circuit.beyond(left, bound, right, about),
                }
            }
        })
    }

    fn exists(
        &mut self,
        variable: Variable,
        body: &Formula,
        bindings: &Bindings,
    ) -> Decided<Signal> {
        let universe = &self.machine.universe;
        let sort = universe.sort_of(self.subject, variable);
        let held = bindings.iter().filter(|&&(other, value)| {
            matches!(value, Value::Unseen(_)) && universe.sort_of(self.subject, other) == sort
        });
        let unseen = held.map(|&(_, value)| value).chain([Value::Unseen(bindings.len())]);
        let values = universe.sorts[sort].values.iter().copied().chain(unseen).collect_vec();
        let case = |value| self.formula(body, &[bindings, &[(variable, value)]].concat());
        let cases: Vec<_> = values.into_iter().map(case).try_collect()?;
        self.machine.memory.size += cases.len() / 16;
        Ok(self.machine.circuit.or(cases))
    }

    /// `@ operand`, where the operand may depend on that very latch.
    fn recursion(&mut self, operand: &Formula, bindings: &Bindings, about: &[Value]) -> Signal {
        let Machine { memory, circuit, .. } = &mut *self.machine;
        let values = canonical(operand.parameters().into_iter(), bindings);
        *memory.recursions.entry((self.subject, operand.canonical(), values)).or_insert_with(|| {
            let (latch, output) = circuit.latch(about);
            memory.unfed.push((latch, (self.subject, operand.clone(), about.to_vec())));
            output
        })
    }

    fn atom(
        &mut self,
        predicate: Predicate,
        terms: &[Term],
        bindings: &Bindings,
    ) -> Decided<Signal> {
        let (subject, universe) = (self.machine.subjects[self.subject], &self.machine.universe);
        let value = |term: &Term| match term {
            Term::Constant(text) => universe.constant(text),
            _ => bound(term.variable().expect("the core has variables and constants"), bindings),
        };
        let values = terms.iter().map(value).collect_vec();
        Ok(match predicate {
            Predicate::Event(event) => {
                let key = (subject.events[event].name.clone(), values);
                let letter = universe.letters.get_index_of(&key);
                letter.map_or(Signal::FALSE, |at| self.machine.circuit.gate(Gate::Letter(at)))
            }
            Predicate::Rule(rule) => {
                let rule = &subject.core.rules[rule];
                let arguments = rule.parameters.iter().copied().zip(values).collect_vec();
                self.formula(&rule.body, &arguments)?
            }
            Predicate::Compare(Comparison::Equal) => Signal::constant(values[0] == values[1]),
            Predicate::Compare(ordering) => self.ordering(ordering, values[0], values[1]),
        })
    }

    /// An ordering of free values depends on where the search places them.
    fn ordering(&mut self, ordering: Comparison, left: Value, right: Value) -> Signal {
        let Machine { universe, memory, circuit, .. } = &mut *self.machine;
        let outcome = |at| {
            Signal::constant(ordering.holds(universe.text(left, at), universe.text(right, at)))
        };
        let Some(sort) = left.sort().or(right.sort()) else { return outcome(0) };
        let bits = universe.sorts[sort].placements.len().next_power_of_two().ilog2();
        let mut outcomes = (0..1 << bits).map(outcome).collect_vec();
        for bit in 0..bits {
            let choice = *memory.choices.entry((sort, bit)).or_insert_with(|| {
                let (latch, output) = circuit.latch(&[]);
                circuit.latches[latch].choice = Some((sort, bit));
                output
            });
            let pairs = outcomes.chunks(2);
            outcomes = pairs.map(|pair| circuit.choose(choice, pair[1], pair[0])).collect();
        }
        outcomes[0]
    }
}

fn bound(variable: Variable, bindings: &Bindings) -> Value {
    bindings.iter().rfind(|(bound, _)| *bound == variable).expect("a free variable is bound").1
}

/// The values of `variables`, with the unseen ones numbered in order of appearance.
fn canonical(variables: impl Iterator<Item = Variable>, bindings: &Bindings) -> Vec<Value> {
    let mut unseen = Vec::new();
    let renumber = |value| {
        let Value::Unseen(_) = value else { return value };
        unseen.extend((!unseen.contains(&value)).then_some(value));
        Value::Unseen(unseen.iter().take_while(|&&other| other != value).count())
    };
    variables.map(|variable| bound(variable, bindings)).map(renumber).collect()
}

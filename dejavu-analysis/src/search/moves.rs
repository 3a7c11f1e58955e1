//! What each letter does to the latches, as diagrams.

use super::diagrams::{Diagrams, Role, sorts};
use super::problem::Problem;
use crate::machine::{Cone, Gate, Levels, OTHER, Signal};
use crate::{Budget, Decided};
use biodivine_lib_bdd::Bdd;
use biodivine_lib_bdd::op_function::{and, iff};
use foldhash::HashMap;
use std::rc::Rc;

/// An order of variables under which the query takes no more nodes than this needs no rival.
const SMALL: usize = 500;
const TRIAL_SIZE: usize = 50_000;

/// An event changes few latches, and the relation leaves out the others.
pub struct Move {
    pub letter: usize,
    pub changed: Vec<bool>,
    pub relation: Bdd,
    /// Where the letter is allowed and reaches the target.
    pub hits: Rc<Bdd>,
}

/// Builds each gate once for all the letters that leave it with the same operands.
struct Builder<'a> {
    cone: &'a Cone,
    diagrams: &'a Diagrams<'a>,
    /// Gates whose operands index `built`.
    shared: HashMap<Gate, Signal>,
    built: Vec<Rc<Bdd>>,
    size: usize,
}

/// The cone under one letter.
struct Reading {
    levels: Levels,
    known: Vec<Option<Signal>>,
}

/// The order of variables that makes the query smallest, of those that one sort leads.
pub fn diagrams<'a>(problem: &Problem, budget: &'a Budget) -> Decided<Diagrams<'a>> {
    let (mut best, mut least) = (None, TRIAL_SIZE);
    let sorts = sorts(&problem.cone);
    for &sort in sorts.iter().filter(|_| sorts.len() > 1) {
        let budget = budget.at_most(least);
        let diagrams = Diagrams::new(&problem.cone, Some(sort), &budget)?;
        let mut builder = Builder::new(&problem.cone, &diagrams);
        if builder.step(problem, OTHER).is_ok() && builder.size < least {
            (best, least) = (Some(sort), builder.size);
        }
        if least <= SMALL {
            break;
        }
    }
    Diagrams::new(&problem.cone, best, budget)
}

pub fn moves(problem: &Problem, diagrams: &Diagrams) -> Decided<Vec<Move>> {
    let mut builder = Builder::new(&problem.cone, diagrams);
    problem.cone.letters.iter().map(|&letter| builder.step(problem, letter)).collect()
}

impl<'a> Builder<'a> {
    fn new(cone: &'a Cone, diagrams: &'a Diagrams) -> Self {
        let built = vec![Rc::new(diagrams.variables.mk_true())];
        let shared = HashMap::from_iter([(Gate::And(Vec::new()), Signal::TRUE)]);
        Self { cone, diagrams, shared, built, size: 0 }
    }

    fn step(&mut self, Problem { cone, query }: &Problem, letter: usize) -> Decided<Move> {
        let levels = cone.step(&[], letter, &[]);
        let reading = &mut Reading { levels, known: vec![None; cone.gates.len()] };
        let allowed = self.signal(query.allowed, reading)?;
        let target = self.signal(query.target, reading)?;
        let hits = self.gate(Gate::And(vec![allowed, target]))?;
        let (mut relation, mut changed) = (self.diagram(allowed).as_ref().clone(), Vec::new());
        for (at, latch) in cone.latches.iter().enumerate() {
            let next = self.signal(latch.next, reading)?;
            changed.push(next != self.gate(Gate::Latch(at))?);
            if changed[at] {
                let output = self.diagrams.literal(at, Role::Next);
                let update = self.diagrams.apply(&output, iff, &self.diagram(next))?;
                relation = self.diagrams.apply(&relation, and, &update)?;
            }
        }
        self.grow(relation.size() + changed.len() / 8)?;
        Ok(Move { letter, changed, relation, hits: self.diagram(hits) })
    }

    fn signal(&mut self, signal: Signal, reading: &mut Reading) -> Decided<Signal> {
        if let Some(level) = reading.levels.get(signal) {
            return Ok(Signal::constant(level));
        }
        let shared = match (reading.known[signal.index()], &self.cone.gates[signal.index()]) {
            (Some(shared), _) => shared,
            (None, Gate::And(operands)) => {
                let operands = operands.iter().map(|&operand| self.signal(operand, reading));
                let operands = operands.collect::<Decided<_>>()?;
                self.gate(Gate::And(operands))?
            }
            (None, input) => self.gate(input.clone())?,
        };
        reading.known[signal.index()] = Some(shared);
        Ok(if signal.is_negated { !shared } else { shared })
    }

    fn gate(&mut self, mut gate: Gate) -> Decided<Signal> {
        if let Gate::And(operands) = &mut gate {
            operands.retain(|&operand| operand != Signal::TRUE);
            if let [only] = operands[..] {
                return Ok(only);
            }
        }
        if let Some(&signal) = self.shared.get(&gate) {
            return Ok(signal);
        }
        let diagram = match &gate {
            Gate::Latch(latch) => self.diagrams.literal(*latch, Role::Now),
            Gate::Expired(at) => {
                self.diagrams.literal(self.cone.clocks[*at].running, Role::Expired)
            }
            Gate::Letter(_) => unreachable!("a reading settles the letter"),
            Gate::And(operands) => self.conjunction(operands)?.as_ref().clone(),
        };
        self.grow(diagram.size())?;
        let signal = Signal { gate: self.built.len() as u32, is_negated: false };
        self.built.push(Rc::new(diagram));
        self.shared.insert(gate, signal);
        Ok(signal)
    }

    /// Halving keeps the diagrams small until the last operations.
    fn conjunction(&self, operands: &[Signal]) -> Decided<Rc<Bdd>> {
        if let [only] = operands {
            return Ok(self.diagram(*only));
        }
        let (left, right) = operands.split_at(operands.len() / 2);
        let (left, right) = (self.conjunction(left)?, self.conjunction(right)?);
        self.diagrams.apply(&left, and, &right).map(Rc::new)
    }

    fn diagram(&self, signal: Signal) -> Rc<Bdd> {
        let diagram = &self.built[signal.index()];
        if signal.is_negated { Rc::new(diagram.not()) } else { diagram.clone() }
    }

    fn grow(&mut self, nodes: usize) -> Decided<()> {
        self.size += nodes;
        self.diagrams.budget.check(self.size)
    }
}

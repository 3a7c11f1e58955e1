//! The part of a circuit that some signals depend on, and one step of it.

use super::circuit::{Circuit, Clock, Gate, Latch, Signal};
use super::universe::OTHER;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

/// Its gates, latches and clocks are numbered afresh.
pub struct Cone {
    pub gates: Vec<Gate>,
    pub latches: Vec<Latch>,
    pub clocks: Vec<Clock>,
    pub outputs: Vec<Signal>,
    /// The letters that it tells apart. The last, [`OTHER`], stands for all the rest.
    pub letters: Vec<usize>,
}

/// The value of each gate at one step, where the inputs settle it.
pub struct Levels(Vec<Option<bool>>);

impl Cone {
    pub fn new(circuit: &Circuit, outputs: &[Signal]) -> Self {
        let kept = reached(circuit, outputs);
        let gates = || kept.iter().map(|&gate| &circuit.gates[gate]);
        let (mut letters, mut latches, mut clocks) = (Vec::new(), Vec::new(), Vec::new());
        for gate in gates() {
            match *gate {
                Gate::Letter(letter) => letters.push(letter),
                Gate::Latch(latch) => latches.push(latch),
                Gate::Expired(clock) => clocks.push(clock),
                Gate::And(_) => {}
            }
        }
        let [gate_at, latch_at, clock_at] = [&kept, &latches, &clocks]
            .map(|old| old.iter().copied().zip(0..).collect::<HashMap<usize, usize>>());
        let signal = |old: &Signal| Signal { gate: gate_at[&old.index()] as u32, ..*old };
        let gate = |old: &Gate| match old {
            Gate::Letter(letter) => Gate::Letter(*letter),
            Gate::Latch(latch) => Gate::Latch(latch_at[latch]),
            Gate::Expired(clock) => Gate::Expired(clock_at[clock]),
            Gate::And(operands) => Gate::And(operands.iter().map(signal).collect()),
        };
        let latch = |old: &Latch| Latch { next: signal(&old.next), ..old.clone() };
        let clock = |old: &Clock| Clock {
            bound: old.bound,
            running: latch_at[&old.running],
            consulted: signal(&old.consulted),
            reset: signal(&old.reset),
        };
        Self {
            gates: gates().map(gate).collect(),
            latches: latches.iter().map(|&at| latch(&circuit.latches[at])).collect(),
            clocks: clocks.iter().map(|&at| clock(&circuit.clocks[at])).collect(),
            outputs: outputs.iter().map(signal).collect(),
            letters: letters.into_iter().sorted().chain([OTHER]).collect(),
        }
    }

    /// Latches and clocks beyond the end of `state` and `expired` count as unknown.
    pub fn step(&self, state: &[bool], letter: usize, expired: &[bool]) -> Levels {
        let mut levels = Levels(Vec::with_capacity(self.gates.len()));
        for gate in &self.gates {
            levels.0.push(match gate {
                Gate::Letter(expected) => Some(*expected == letter),
                Gate::Latch(latch) => state.get(*latch).copied(),
                Gate::Expired(clock) => expired.get(*clock).copied(),
                Gate::And(operands) => levels.all(operands),
            });
        }
        levels
    }

    pub fn next_state(&self, levels: &Levels) -> Vec<bool> {
        self.latches.iter().map(|latch| levels.is_set(latch.next)).collect()
    }
}

/// The gates that `outputs` depend on, at this step or through latches and clocks, in order.
fn reached(circuit: &Circuit, outputs: &[Signal]) -> Vec<usize> {
    let (mut pending, mut reached) = (outputs.to_vec(), HashSet::default());
    while let Some(signal) = pending.pop() {
        if !reached.insert(signal.index()) {
            continue;
        }
        match &circuit.gates[signal.index()] {
            Gate::Letter(_) => {}
            Gate::Latch(latch) => pending.push(circuit.latches[*latch].next),
            Gate::Expired(clock) => {
                let Clock { consulted, reset, .. } = circuit.clocks[*clock];
                pending.extend([consulted, reset]);
            }
            Gate::And(operands) => pending.extend(operands),
        }
    }
    reached.into_iter().sorted().collect()
}

impl Levels {
    pub fn get(&self, signal: Signal) -> Option<bool> {
        self.0[signal.index()].map(|level| level != signal.is_negated)
    }

    pub fn is_set(&self, signal: Signal) -> bool {
        self.get(signal) == Some(true)
    }

    fn all(&self, operands: &[Signal]) -> Option<bool> {
        let mut all = Some(true);
        for &operand in operands {
            match self.get(operand) {
                Some(false) => return Some(false),
                Some(true) => {}
                None => all = None,
            }
        }
        all
    }
}

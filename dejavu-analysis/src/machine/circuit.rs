//! Gates, latches and clocks. Equal parts exist once, whichever property or spec asks for them.

use super::universe::Value;
use crate::IndexSet;
use foldhash::HashMap;
use std::ops::Not;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal {
    pub gate: u32,
    pub is_negated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// This step's event is that letter of the alphabet.
    Letter(usize),
    Latch(usize),
    /// More than the clock's bound has passed since its reset.
    Expired(usize),
    /// Its operands are earlier gates.
    And(Vec<Signal>),
}

/// One bit of state. It starts as false, unless it is a choice.
#[derive(Clone, Debug)]
pub struct Latch {
    pub next: Signal,
    /// The values that it remembers something about.
    pub about: Vec<Value>,
    /// A sort, and a bit in the index of its placement. Such a latch starts either way and stays.
    pub choice: Option<(usize, u32)>,
}

#[derive(Clone, Debug)]
pub struct Clock {
    pub bound: u64,
    /// The latch that is set while the clock runs. Expiry clears it.
    pub running: usize,
    /// Whether this step depends on the clock's expiry.
    pub consulted: Signal,
    pub reset: Signal,
}

pub struct Circuit {
    pub gates: IndexSet<Gate>,
    pub latches: Vec<Latch>,
    pub clocks: Vec<Clock>,
    /// For a signal, the latch that has its previous value.
    delays: HashMap<Signal, Signal>,
    /// The outputs of the temporal operators, by their operands.
    operators: HashMap<(Operator, Signal, Signal), [Signal; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operator {
    Since,
    Within(u64),
    Beyond(u64),
}

impl Signal {
    pub const TRUE: Self = Self { gate: 0, is_negated: false };
    pub const FALSE: Self = Self { gate: 0, is_negated: true };

    pub fn constant(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    pub fn index(self) -> usize {
        self.gate as usize
    }
}

impl Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

impl Circuit {
    pub fn new() -> Self {
        Self {
            gates: IndexSet::from_iter([Gate::And(Vec::new())]),
            latches: Vec::new(),
            clocks: Vec::new(),
            delays: HashMap::default(),
            operators: HashMap::default(),
        }
    }

    pub fn gate(&mut self, gate: Gate) -> Signal {
        Signal { gate: self.gates.insert_full(gate).0 as u32, is_negated: false }
    }

    pub fn and(&mut self, operands: impl IntoIterator<Item = Signal>) -> Signal {
        let mut operands: Vec<_> = operands.into_iter().filter(|&s| s != Signal::TRUE).collect();
        operands.sort_unstable();
        operands.dedup();
        let clashes = operands.windows(2).any(|pair| pair[0].gate == pair[1].gate);
        match operands[..] {
            _ if clashes => Signal::FALSE,
            [only] | [only @ Signal::FALSE, ..] => only,
            _ => self.gate(Gate::And(operands)),
        }
    }

    pub fn or(&mut self, operands: impl IntoIterator<Item = Signal>) -> Signal {
        !self.and(operands.into_iter().map(Signal::not))
    }

    pub fn choose(&mut self, condition: Signal, then: Signal, otherwise: Signal) -> Signal {
        if then == otherwise {
            return then;
        }
        let cases = [self.and([condition, then]), self.and([!condition, otherwise])];
        self.or(cases)
    }

    pub fn xor(&mut self, left: Signal, right: Signal) -> Signal {
        self.choose(left, !right, right)
    }

    /// A latch that keeps its value until [`Self::feed`] says otherwise, and its output.
    pub fn latch(&mut self, about: &[Value]) -> (usize, Signal) {
        let latch = self.latches.len();
        let output = self.gate(Gate::Latch(latch));
        self.latches.push(Latch { next: output, about: about.to_vec(), choice: None });
        (latch, output)
    }

    pub fn feed(&mut self, latch: usize, next: Signal) {
        self.latches[latch].next = next;
        let output = self.gate(Gate::Latch(latch));
        self.delays.entry(next).or_insert(output);
    }

    /// `@ signal`
    pub fn previous(&mut self, signal: Signal, about: &[Value]) -> Signal {
        if signal == Signal::FALSE {
            return signal;
        }
        if let Some(&delayed) = self.delays.get(&signal) {
            return delayed;
        }
        if let Some(&opposite) = self.delays.get(&!signal).filter(|_| signal != Signal::TRUE) {
            let started = self.previous(Signal::TRUE, &[]);
            return self.and([started, !opposite]);
        }
        let (latch, output) = self.latch(about);
        self.feed(latch, signal);
        output
    }

    /// `@ signal` without a new latch, if latches already remember all that the signal is made of.
    pub fn recalled(&mut self, signal: Signal) -> Option<Signal> {
        let recalled = self.recall(signal, &mut HashMap::default())?;
        let started = self.previous(Signal::TRUE, &[]);
        Some(self.and([started, recalled]))
    }

    /// Right from the second step on.
    fn recall(&mut self, signal: Signal, known: &mut HashMap<Signal, Signal>) -> Option<Signal> {
        let find = |signal| self.delays.get(&signal).or(known.get(&signal)).copied();
        if let Some(recalled) = find(signal).or(find(!signal).map(Signal::not)) {
            return Some(recalled);
        }
        let Gate::And(operands) = self.gates[signal.index()].clone() else { return None };
        let operands = operands.into_iter().map(|operand| self.recall(operand, known));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        let all = self.and(operands);
        let recalled = if signal.is_negated { !all } else { all };
        known.insert(signal, recalled);
        Some(recalled)
    }

    /// `left S right`
    pub fn since(&mut self, left: Signal, right: Signal, about: &[Value]) -> Signal {
        self.operator((Operator::Since, left, right), |circuit| {
            let (latch, held) = circuit.latch(about);
            let kept = circuit.and([left, held]);
            let holds = circuit.or([right, kept]);
            circuit.feed(latch, holds);
            [holds, kept]
        })[0]
    }

    /// `left S[<=bound] right` and `left Z[<=bound] right`. The clock runs from the newest `right`.
    pub fn within(
        &mut self,
        left: Signal,
        bound: u64,
        right: Signal,
        about: &[Value],
    ) -> [Signal; 2] {
        self.operator((Operator::Within(bound), left, right), |circuit| {
            let (running, held) = circuit.latch(about);
            let expired = circuit.gate(Gate::Expired(circuit.clocks.len()));
            let consulted = circuit.and([left, held]);
            let kept = circuit.and([consulted, !expired]);
            let holds = circuit.or([right, kept]);
            circuit.feed(running, holds);
            circuit.clocks.push(Clock { bound, running, consulted, reset: right });
            [holds, kept]
        })
    }

    /// `left S[>bound] right`. The clock runs from the oldest `right` that still counts.
    pub fn beyond(&mut self, left: Signal, bound: u64, right: Signal, about: &[Value]) -> Signal {
        self.operator((Operator::Beyond(bound), left, right), |circuit| {
            let ((running, waiting), (ripe, held)) = (circuit.latch(about), circuit.latch(about));
            let expired = circuit.gate(Gate::Expired(circuit.clocks.len()));
            let consulted = circuit.and([left, waiting]);
            let reasons = [circuit.and([left, held]), circuit.and([consulted, expired])];
            let holds = circuit.or(reasons);
            let reset = circuit.and([right, !holds, !consulted]);
            let goes_on = circuit.and([consulted, !holds]);
            let waits = circuit.or([reset, goes_on]);
            circuit.feed(ripe, holds);
            circuit.feed(running, waits);
            circuit.clocks.push(Clock { bound, running, consulted, reset });
            [holds, holds]
        })[1]
    }

    /// An operator's value, and its value without what `right` adds at this step.
    fn operator(
        &mut self,
        key @ (_, left, right): (Operator, Signal, Signal),
        build: impl FnOnce(&mut Self) -> [Signal; 2],
    ) -> [Signal; 2] {
        if left == Signal::FALSE || right == Signal::FALSE {
            return [right, Signal::FALSE];
        }
        if let Some(&outputs) = self.operators.get(&key) {
            return outputs;
        }
        let outputs = build(self);
        self.operators.insert(key, outputs);
        outputs
    }
}

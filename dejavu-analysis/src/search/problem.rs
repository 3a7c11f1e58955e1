//! What a search is asked, and what it finds.

use crate::machine::{Cone, Machine, Signal};

/// Asks for a trace with `allowed` at every step, and `target` at the last.
#[derive(Clone, Copy)]
pub struct Query {
    pub allowed: Signal,
    pub target: Signal,
    /// A signal whose last value the answer includes.
    pub observed: Signal,
}

/// A query with the part of the circuit that it needs.
pub struct Problem {
    pub cone: Cone,
    pub query: Query,
}

/// A run of a cone.
pub struct Path {
    pub initial: Vec<bool>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Step {
    pub letter: usize,
    pub expired: Vec<bool>,
}

impl Query {
    pub fn reach(target: Signal) -> Self {
        Self::assuming(Signal::TRUE, target)
    }

    pub fn assuming(allowed: Signal, target: Signal) -> Self {
        Self { allowed, target, observed: Signal::TRUE }
    }
}

impl Problem {
    pub fn new(machine: &Machine, query: Query) -> Self {
        let cone = Cone::new(&machine.circuit, &[query.allowed, query.target, query.observed]);
        let [allowed, target, observed] = [0, 1, 2].map(|at| cone.outputs[at]);
        Self { cone, query: Query { allowed, target, observed } }
    }
}

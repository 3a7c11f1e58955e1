//! Random well-formed specs and random traces, each decided by a seed.

mod formulas;
mod shapes;
mod specs;
mod traces;

use crate::{Case, Oracle};
use fastrand::Rng;

/// The events that specs mention, with their arities.
const EVENTS: [(&str, usize); 8] =
    [("a", 0), ("b", 0), ("p", 1), ("q", 1), ("o", 1), ("r", 2), ("s", 2), ("t", 3)];

/// A spec and a trace for it. About one case in fifty has a long trace with ever new values.
pub fn case(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    // The naive evaluator takes time exponential in the variables that are in scope at once.
    let (width, length) = match rng.usize(..100) {
        0 => (1, 700),
        1 => (2, 120),
        2..25 => (2, rng.usize(10..50)),
        25..92 => (3, rng.usize(5..30)),
        _ => (4, rng.usize(5..16)),
    };
    loop {
        let is_long = length >= 100;
        let spec = specs::spec(&mut rng, width, !is_long);
        let case = Case { trace: traces::trace(&mut rng, &spec, length, is_long), spec };
        if chance(&mut rng, 20) || starts_lively(&case) {
            return case;
        }
    }
}

/// A trace for a spec that uses the same events as random specs do.
pub fn case_for(spec: &str, seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let length = rng.usize(10..45);
    Case { trace: traces::trace(&mut rng, spec, length, false), spec: spec.to_owned() }
}

/// Whether a verdict changes early on. Those that never change hide most faults.
fn starts_lively(case: &Case) -> bool {
    let Some(spec) = dejavu_syntax::parse(&case.spec).spec else { return true };
    let oracle = Oracle::new(&spec, &case.trace[..case.trace.len().min(40)]);
    (2..oracle.step_count()).any(|step| oracle.violated(step) != oracle.violated(step + 1))
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn chance(rng: &mut Rng, percent: u8) -> bool {
    rng.u8(..100) < percent
}

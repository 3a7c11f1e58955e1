//! Finds times for a path, such that each clock expires exactly where the path says.

use super::problem::Step;
use crate::machine::{Cone, Levels};
use crate::{Budget, Decided};
use dejavu_runtime::Time;

/// What a path demands of the time between a clock's reset and a later step.
struct Demand {
    reset: usize,
    step: usize,
    bound: i128,
    is_exceeded: bool,
}

/// The earliest times that will do, and whole numbers if possible.
pub fn solve(
    cone: &Cone,
    steps: &[Step],
    run: &[Levels],
    budget: &Budget,
) -> Decided<Option<Vec<Time>>> {
    let (mut demands, mut resets) = (Vec::new(), vec![0; cone.clocks.len()]);
    for (step, levels) in run.iter().enumerate() {
        for (at, clock) in cone.clocks.iter().enumerate() {
            if levels.is_set(clock.consulted) {
                let (bound, is_exceeded) =
                    (Time::from(clock.bound).ticks(), steps[step].expired[at]);
                demands.push(Demand { reset: resets[at], step, bound, is_exceeded });
            }
            if levels.is_set(clock.reset) {
                resets[at] = step;
            }
        }
    }
    // Bounds are whole numbers, so margins that add up to less than 1 lose no solution.
    let unit = Time::from(1).ticks();
    for margin in [unit, unit / 10i128.pow(run.len().ilog10() + 1)] {
        if let Some(times) = earliest(&demands, run.len(), margin, budget)? {
            return Ok(Some(times));
        }
    }
    Ok(None)
}

/// Bellman and Ford's algorithm, where exceeding a bound means exceeding it by `margin`.
fn earliest(
    demands: &[Demand],
    steps: usize,
    margin: i128,
    budget: &Budget,
) -> Decided<Option<Vec<Time>>> {
    let ascending = (1..steps).map(|step| (step - 1, step, 0));
    let demanded = demands.iter().map(|&Demand { reset, step, bound, is_exceeded }| {
        if is_exceeded { (reset, step, bound + margin) } else { (step, reset, -bound) }
    });
    let gaps: Vec<_> = ascending.chain(demanded).collect();
    let mut times = vec![Time::ZERO; steps];
    for _ in 0..=steps {
        budget.check(0)?;
        let before = times.clone();
        for &(from, to, gap) in &gaps {
            let Ok(least) = Time::from_ticks(times[from].ticks() + gap) else { return Ok(None) };
            times[to] = times[to].max(least);
        }
        if times == before {
            return Ok(Some(times));
        }
    }
    Ok(None)
}

//! Estimates by running the real monitor on random traces of the model.

use super::model::Transition;
use super::{Estimate, Model};
use crate::{Budget, Cause, Decided, IndexSet};
use dejavu_planner::Interpreter;
use dejavu_runtime::{Monitor, Time};
use fastrand::Rng;
use itertools::Itertools;

pub const CONFIDENCE: f64 = 0.95;
/// The normal distribution's quantile for [`CONFIDENCE`].
const Z: f64 = 1.959_963_984_540_054;

/// For each property, the share of `runs` traces of at most `steps` events that violate it.
pub fn simulate(
    model: &Model,
    monitor: &Interpreter,
    (runs, seed): (u64, u64),
    steps: Option<usize>,
    budget: &Budget,
) -> Decided<Vec<Estimate>> {
    let (mut rng, steps) = (Rng::with_seed(seed), steps.unwrap_or(usize::MAX));
    let names: IndexSet<_> = monitor.signature().properties.into_iter().collect();
    let mut counts = vec![0; names.len()];
    for _ in 0..runs {
        let mut violated = vec![false; counts.len()];
        let (mut monitor, mut state, mut now) = (monitor.restarted(), 0, Time::ZERO);
        for step in 0..steps {
            budget.check(0).map_err(|undecided| undecided.after(step))?;
            let Some(next) = draw(&model.transitions[state], &mut rng) else { break };
            now = Time::from_ticks(now.ticks() + next.delay.ticks()).or(Err(Cause::TimeRange))?;
            let values = next.event.values.iter().map(|value| value.as_str()).collect_vec();
            let verdict = monitor.step(next.index, &values, now);
            let violations = verdict.expect("the model's events were checked").iter();
            let properties = violations.filter_map(|v| names.get_index_of(&v.property));
            properties.for_each(|property| violated[property] = true);
            state = next.to;
            if !violated.contains(&false) {
                break;
            }
        }
        counts.iter_mut().zip(violated).for_each(|(count, is_hit)| *count += u64::from(is_hit));
    }
    Ok(counts.into_iter().map(|count| wilson(count as f64, runs as f64)).collect())
}

fn draw<'a>(transitions: &'a [Transition], rng: &mut Rng) -> Option<&'a Transition> {
    let mut left = rng.f64();
    transitions.iter().find_or_last(|transition| {
        left -= transition.probability;
        left < 0.0
    })
}

/// Wilson's score interval, which is not empty even if no run, or every run, was a hit.
fn wilson(hits: f64, runs: f64) -> Estimate {
    let centre = (hits + Z * Z / 2.0) / (runs + Z * Z);
    let radius = Z / (runs + Z * Z) * (hits * (runs - hits) / runs + Z * Z / 4.0).sqrt();
    let low = if hits == 0.0 { 0.0 } else { centre - radius };
    let high = if hits == runs { 1.0 } else { centre + radius };
    Estimate { probability: hits / runs, low, high }
}

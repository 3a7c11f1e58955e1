//! The probability of reaching a product's violated state, between a lower and an upper bound.

use super::product::{INITIAL, Product, VIOLATED};
use super::{Estimate, reaching};
use crate::{Budget, Cause, Decided};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

/// The most by which a computed probability is off, apart from floating-point rounding.
pub const ERROR_BOUND: f64 = 1e-9;
/// The bounds close in further while they can, so that a small probability has correct digits too.
const RELATIVE_GAP: f64 = 1e-13;
/// A state is eliminated only if that adds at most this many edges.
const MOST_FILL: usize = 4096;

/// For each state, the weights of its edges to other states. Only their ratios matter.
type Rows = Vec<HashMap<usize, f64>>;

impl Product<'_> {
    /// The probability of a violation within `steps` events, or ever.
    pub fn solve(&self, steps: Option<usize>, budget: &Budget) -> Decided<Estimate> {
        let count = self.edges.len();
        let rows = self.edges.iter().enumerate();
        let edges = rows.flat_map(|(from, row)| row.iter().map(move |edge| (from, edge.to)));
        let may_fail = reaching(count, edges.clone(), [VIOLATED].into_iter());
        let may_pass = reaching(count, edges, may_fail.iter().positions(|may_fail| !may_fail));
        let [low, high] = match steps {
            Some(steps) => self.within(steps, &may_fail, budget)?,
            None => {
                let bounds = (0..count).map(|at| [!may_pass[at], may_fail[at]].map(f64::from));
                self.ever(bounds.collect(), budget)?
            }
        };
        let [low, high] = [low.min(high), low.max(high)].map(|bound| bound.min(1.0));
        Ok(Estimate { probability: low.midpoint(high), low, high })
    }

    /// Moves the distribution on step by step, until what can still fail is negligible.
    fn within(&self, steps: usize, may_fail: &[bool], budget: &Budget) -> Decided<[f64; 2]> {
        let (mut mass, mut failed) = (vec![0.0; self.edges.len()], 0.0);
        mass[INITIAL] = 1.0;
        for step in 0..steps {
            let open: f64 = mass.iter().sum();
            if open <= failed * RELATIVE_GAP {
                return Ok([failed, failed + open]);
            }
            budget.check(0).map_err(|undecided| undecided.after(step))?;
            let mut next = vec![0.0; mass.len()];
            for (row, mass) in self.edges.iter().zip(mass).filter(|(_, mass)| *mass > 0.0) {
                for edge in row.iter().filter(|edge| may_fail[edge.to]) {
                    next[edge.to] += mass * edge.probability;
                }
            }
            failed += std::mem::take(&mut next[VIOLATED]);
            mass = next;
        }
        Ok([failed; 2])
    }

    /// Interval iteration. `bounds` has the states of probability 0 and 1 settled, and without
    /// those both bounds converge.
    fn ever(&self, mut bounds: Vec<[f64; 2]>, budget: &Budget) -> Decided<[f64; 2]> {
        let mut rows: Rows = vec![HashMap::default(); bounds.len()];
        for (from, edges) in self.edges.iter().enumerate() {
            let is_open = bounds[from][0] < bounds[from][1];
            for edge in edges.iter().filter(|edge| is_open && edge.to != from) {
                *rows[from].entry(edge.to).or_default() += edge.probability;
            }
        }
        eliminate(&mut rows, budget)?;
        let open = rows.iter().map(shares).enumerate().filter(|(_, row)| !row.is_empty());
        let open = open.rev().collect_vec();
        loop {
            let mut is_moving = false;
            for (state, row) in &open {
                let mean = |side: usize| row.iter().map(|&(to, p)| p * bounds[to][side]).sum();
                let [low, high] = bounds[*state];
                let closer = [low.max(mean(0)), high.min(mean(1))];
                is_moving |= closer != [low, high];
                bounds[*state] = closer;
            }
            let [low, high] = bounds[INITIAL];
            if high - low <= high * RELATIVE_GAP || !is_moving || budget.check(0).is_err() {
                return (high - low <= ERROR_BOUND)
                    .then_some([low, high])
                    .ok_or(Cause::Time.into());
            }
        }
    }
}

/// Bypasses states for as long as that is cheap. It takes no subtraction, so it stays accurate
/// where a cycle is left so rarely that iteration would crawl.
fn eliminate(rows: &mut Rows, budget: &Budget) -> Decided<()> {
    let mut predecessors = vec![HashSet::default(); rows.len()];
    for (from, row) in rows.iter().enumerate() {
        row.keys().for_each(|&to| _ = predecessors[to].insert(from));
    }
    let mut added = 0;
    for state in (0..rows.len()).rev().filter(|&state| state != INITIAL) {
        budget.check(0)?;
        let fill = predecessors[state].len() * rows[state].len();
        if rows[state].is_empty() || fill > MOST_FILL || budget.check(added + fill).is_err() {
            continue;
        }
        let onward = shares(&std::mem::take(&mut rows[state]));
        onward.iter().for_each(|&(to, _)| _ = predecessors[to].remove(&state));
        for from in std::mem::take(&mut predecessors[state]) {
            let weight = rows[from].remove(&state).unwrap_or(0.0);
            for &(to, share) in onward.iter().filter(|&&(to, _)| to != from) {
                *rows[from].entry(to).or_default() += weight * share;
                added += usize::from(predecessors[to].insert(from));
            }
        }
    }
    Ok(())
}

/// A row's weights as probabilities, in a fixed order so that rounding is repeatable.
fn shares(row: &HashMap<usize, f64>) -> Vec<(usize, f64)> {
    let edges = row.iter().map(|(&to, &weight)| (to, weight)).sorted_by_key(|edge| edge.0);
    let total: f64 = edges.clone().map(|(_, weight)| weight).sum();
    edges.map(|(to, weight)| (to, weight / total)).collect()
}

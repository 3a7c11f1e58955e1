//! How likely a property is to be violated, on the traces that a Markov chain emits.

mod export;
mod model;
mod product;
mod simulate;
mod solve;

pub use model::Model;
pub use product::{Product, Products};
pub use simulate::{CONFIDENCE, simulate};
pub use solve::ERROR_BOUND;

/// A probability, and an interval around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub probability: f64,
    pub low: f64,
    pub high: f64,
}

/// For each node of a graph, whether a path leads from it to one of `goals`.
fn reaching(
    count: usize,
    edges: impl Iterator<Item = (usize, usize)>,
    goals: impl Iterator<Item = usize>,
) -> Vec<bool> {
    let mut predecessors = vec![Vec::new(); count];
    edges.for_each(|(from, to)| predecessors[to].push(from));
    let (mut reaches, mut pending) = (vec![false; count], Vec::from_iter(goals));
    while let Some(node) = pending.pop() {
        reaches[node] = true;
        pending.append(&mut predecessors[node]);
    }
    reaches
}

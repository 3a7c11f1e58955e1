//! Breadth-first search over single states, each with a zone: bounds on its clocks and on their
//! differences. This is exact for real-valued time. A clock stops when it expires, so there are
//! finitely many zones.

use super::problem::{Path, Problem, Step};
use crate::machine::{Cone, Levels};
use crate::{Budget, Decided};
use foldhash::HashMap;
use itertools::Itertools;

/// `2c + 1` for "at most c", and `2c` for "less than c".
type Bound = i128;
const AT_MOST_ZERO: Bound = 1;
const UNBOUNDED: Bound = i128::MAX;

/// For each pair of clocks, the tightest bound on their difference. Clock 0 is always zero.
#[derive(Clone)]
struct Zone {
    width: usize,
    bounds: Vec<Bound>,
}

struct Node {
    state: Vec<bool>,
    zone: Zone,
    depth: usize,
    origin: Option<(usize, Step)>,
}

struct Search<'a> {
    problem: &'a Problem,
    budget: &'a Budget,
    nodes: Vec<Node>,
    by_state: HashMap<Vec<bool>, Vec<usize>>,
    /// What one node counts towards the size limit.
    weight: usize,
}

pub fn shortest(problem: &Problem, budget: &Budget) -> Decided<Option<Path>> {
    let Cone { latches, clocks, .. } = &problem.cone;
    let width = clocks.len() + 1;
    let weight = 2 + latches.len() / 32 + width * width / 4;
    budget.check(weight)?;
    let mut search = Search { problem, budget, nodes: vec![], by_state: <_>::default(), weight };
    let starts = latches.iter().map(|latch| &[false, true][..=usize::from(latch.choice.is_some())]);
    for state in starts.map(|levels| levels.iter().copied()).multi_cartesian_product() {
        let zone = Zone { width, bounds: vec![AT_MOST_ZERO; width * width] };
        search.add(Node { state, zone, depth: 0, origin: None })?;
    }
    let mut next = 0;
    while let Some(&Node { depth, .. }) = search.nodes.get(next) {
        if let Some(step) = search.expand(next).map_err(|undecided| undecided.after(depth))? {
            return Ok(Some(search.path(next, step)));
        }
        next += 1;
    }
    Ok(None)
}

impl Search<'_> {
    /// Adds the successors of a node, or returns a step from it that reaches the target.
    fn expand(&mut self, from: usize) -> Decided<Option<Step>> {
        let Problem { cone, query } = self.problem;
        let (state, depth) = (self.nodes[from].state.clone(), self.nodes[from].depth + 1);
        for (zone, expired) in self.delays(&self.nodes[from])? {
            for &letter in &cone.letters {
                let levels = cone.step(&state, letter, &expired);
                let step = Step { letter, expired: expired.clone() };
                self.budget.check(0)?;
                if !levels.is_set(query.allowed) {
                    continue;
                } else if levels.is_set(query.target) {
                    return Ok(Some(step));
                }
                let (state, zone) = (cone.next_state(&levels), zone.clone().after(cone, &levels));
                self.add(Node { state, zone, depth, origin: Some((from, step)) })?;
            }
        }
        Ok(None)
    }

    /// Lets any time pass, and splits the zone by which of the running clocks have expired.
    fn delays(&self, node: &Node) -> Decided<Vec<(Zone, Vec<bool>)>> {
        let clocks = &self.problem.cone.clocks;
        let mut pieces = vec![(node.zone.clone().delayed(), vec![false; clocks.len()])];
        for (at, clock) in clocks.iter().enumerate().filter(|(_, c)| node.state[c.running]) {
            let bound = 2 * Bound::from(clock.bound);
            for (zone, mut expired) in std::mem::take(&mut pieces) {
                pieces.extend(zone.limited(at + 1, 0, bound + 1).map(|z| (z, expired.clone())));
                expired[at] = true;
                pieces.extend(zone.limited(0, at + 1, -bound).map(|zone| (zone, expired)));
                self.budget.check(pieces.len() * self.weight)?;
            }
        }
        Ok(pieces)
    }

    fn add(&mut self, node: Node) -> Decided<()> {
        let alike = self.by_state.entry(node.state.clone()).or_default();
        if !alike.iter().any(|&other| self.nodes[other].zone.includes(&node.zone)) {
            alike.push(self.nodes.len());
            self.nodes.push(node);
        }
        self.budget.check(self.nodes.len() * self.weight)
    }

    fn path(&self, mut node: usize, last: Step) -> Path {
        let mut steps = vec![last];
        while let Some((earlier, step)) = &self.nodes[node].origin {
            steps.push(step.clone());
            node = *earlier;
        }
        steps.reverse();
        Path { initial: self.nodes[node].state.clone(), steps }
    }
}

impl Zone {
    fn get(&self, left: usize, right: usize) -> Bound {
        self.bounds[left * self.width + right]
    }

    fn set(&mut self, left: usize, right: usize, bound: Bound) {
        self.bounds[left * self.width + right] = bound;
    }

    fn includes(&self, other: &Self) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(own, other)| own >= other)
    }

    fn delayed(mut self) -> Self {
        (1..self.width).for_each(|clock| self.set(clock, 0, UNBOUNDED));
        self
    }

    /// The part in which `left - right` is within `bound`, if there is one.
    fn limited(&self, left: usize, right: usize, bound: Bound) -> Option<Self> {
        (sum(self.get(right, left), bound) >= AT_MOST_ZERO).then(|| {
            let pairs = (0..self.width).cartesian_product(0..self.width);
            let through = |a, b| sum(sum(self.get(a, left), bound), self.get(right, b));
            let bounds = pairs.map(|(a, b)| self.get(a, b).min(through(a, b))).collect();
            Self { width: self.width, bounds }
        })
    }

    /// Resets the clocks that a step resets, and forgets those that do not run after it.
    fn after(mut self, cone: &Cone, levels: &Levels) -> Self {
        for (at, clock) in (1..).zip(&cone.clocks) {
            let runs = levels.is_set(cone.latches[clock.running].next);
            if runs && !levels.is_set(clock.reset) {
                continue;
            }
            for other in (0..self.width).filter(|&other| other != at) {
                self.set(at, other, if runs { self.get(0, other) } else { UNBOUNDED });
                self.set(other, at, self.get(other, 0));
            }
        }
        self
    }
}

fn sum(a: Bound, b: Bound) -> Bound {
    if a == UNBOUNDED || b == UNBOUNDED { UNBOUNDED } else { a + b - ((a | b) & 1) }
}

//! Breadth-first search over sets of states, in which any clock may expire at any step.

use super::diagrams::{Diagrams, Role};
use super::moves::{Move, diagrams, moves};
use super::problem::{Path, Problem, Step};
use crate::machine::Cone;
use crate::{Budget, Decided};
use biodivine_lib_bdd::op_function::{and, and_not, or};
use biodivine_lib_bdd::{Bdd, BddValuation};
use itertools::Itertools;
use std::rc::Rc;

/// Most traces that exist are shorter. Beyond, it pays to ask first whether there is any.
const PATIENT_DEPTH: usize = 5;

pub struct Symbolic<'a> {
    cone: &'a Cone,
    diagrams: Diagrams<'a>,
    moves: Vec<Move>,
    initial: Bdd,
}

impl<'a> Symbolic<'a> {
    pub fn new(problem: &'a Problem, budget: &'a Budget) -> Decided<Self> {
        let (cone, diagrams) = (&problem.cone, diagrams(problem, budget)?);
        let moves = moves(problem, &diagrams)?;
        let cleared = cone.latches.iter().positions(|latch| latch.choice.is_none());
        let cleared = cleared.map(|latch| (diagrams.variable(latch, Role::Now), false));
        let initial = diagrams.variables.mk_true().select(&cleared.collect_vec());
        Ok(Self { cone, diagrams, moves, initial })
    }

    pub fn shortest(&self) -> Decided<Option<Path>> {
        let mut layers = Vec::new();
        self.search(&mut layers).map_err(|undecided| undecided.after(layers.len()))
    }

    /// Like [`Self::shortest`], but faster for giving no path.
    pub fn exists(&self) -> Decided<bool> {
        Ok(self.closure(self.initial.clone())?.is_none())
    }

    /// The most steps that a run can take, unless one goes on for ever.
    pub fn longest(&self) -> Decided<Option<usize>> {
        let Some(mut states) = self.closure(self.initial.clone())? else { return Ok(None) };
        // After n rounds, these are the states that some run is in after n steps or more.
        let (mut steps, mut size) = (0, 0);
        loop {
            size += states.size();
            self.diagrams.budget.check(size)?;
            let later = self.successors(&states)?;
            if later.is_false() {
                return Ok(Some(steps));
            } else if self.diagrams.apply(&states, and_not, &later)?.is_false() {
                return Ok(None);
            }
            (states, steps) = (later, steps + 1);
        }
    }

    /// `layers` gets the states first reached after 0, 1, ... steps, from which no step hits.
    fn search(&self, layers: &mut Vec<Bdd>) -> Decided<Option<Path>> {
        let (mut frontier, mut reached) = (self.initial.clone(), self.initial.clone());
        let mut size = 0;
        while !frontier.is_false() {
            if let Some((letter, point)) = self.hit(&frontier)? {
                return self.path(layers, letter, point).map(Some);
            }
            size += frontier.size();
            layers.push(frontier.clone());
            self.diagrams.budget.check(size)?;
            if layers.len() == PATIENT_DEPTH && matches!(self.closure(reached.clone()), Ok(Some(_)))
            {
                break;
            }
            frontier = self.diagrams.apply(&self.successors(&frontier)?, and_not, &reached)?;
            reached = self.diagrams.apply(&reached, or, &frontier)?;
        }
        Ok(None)
    }

    /// All that can be reached from `states`, unless the target can. Whenever a letter adds states,
    /// the simpler letters run again first. Sets closed under those have far smaller diagrams than
    /// the layers of a breadth-first search.
    fn closure(&self, mut states: Bdd) -> Decided<Option<Bdd>> {
        let moves = self.moves.iter().sorted_by_key(|step| step.relation.size()).collect_vec();
        // Half of the time is kept for the search that takes over if this one gives up.
        let (budget, mut size) = (self.diagrams.budget.share(2), 0);
        let (mut next, mut furthest) = (0, 0);
        while let Some(step) = moves.get(next) {
            let image = self.diagrams.image(&states, &step.relation, &step.changed)?;
            if self.diagrams.apply(&image, and_not, &states)?.is_false() {
                next += 1;
                continue;
            }
            let more = self.diagrams.apply(&states, or, &image)?;
            if next >= furthest && self.hit(&more)?.is_some() {
                return Ok(None);
            }
            size += more.size();
            budget.check(size)?;
            (states, furthest, next) = (more, furthest.max(next), 0);
        }
        Ok(self.hit(&states)?.is_none().then_some(states))
    }

    fn successors(&self, states: &Bdd) -> Decided<Bdd> {
        self.moves.iter().try_fold(self.diagrams.variables.mk_false(), |all, step| {
            let image = self.diagrams.image(states, &step.relation, &step.changed)?;
            self.diagrams.apply(&all, or, &image)
        })
    }

    fn hit(&self, states: &Bdd) -> Decided<Option<(usize, BddValuation)>> {
        let moves = self.moves.iter().unique_by(|step| Rc::as_ptr(&step.hits));
        first_move(moves, |step| self.diagrams.apply(states, and, &step.hits))
    }

    /// Walks back through the layers from the last step, which reads `letter` at `point`.
    fn path(&self, layers: &[Bdd], letter: usize, mut point: BddValuation) -> Decided<Path> {
        let variable = |latch, role| self.diagrams.variable(latch, role);
        let latches = || 0..self.cone.latches.len();
        let step = |letter, point: &BddValuation| {
            let clocks = self.cone.clocks.iter();
            let expired = clocks.map(|clock| point[variable(clock.running, Role::Expired)]);
            Step { letter, expired: expired.collect() }
        };
        let mut steps = vec![step(letter, &point)];
        for layer in layers.iter().rev() {
            let earlier = first_move(&self.moves, |step| {
                let arrival = latches().map(|latch| {
                    let role = if step.changed[latch] { Role::Next } else { Role::Now };
                    (variable(latch, role), point[variable(latch, Role::Now)])
                });
                self.diagrams.apply(layer, and, &step.relation.select(&arrival.collect_vec()))
            })?;
            let (letter, earlier) = earlier.expect("a state has a predecessor in the layer before");
            steps.push(step(letter, &earlier));
            point = earlier;
        }
        steps.reverse();
        Ok(Path { initial: latches().map(|at| point[variable(at, Role::Now)]).collect(), steps })
    }
}

/// The first letter for which `points` is not empty, and the least of these.
fn first_move<'m>(
    moves: impl IntoIterator<Item = &'m Move>,
    points: impl Fn(&Move) -> Decided<Bdd>,
) -> Decided<Option<(usize, BddValuation)>> {
    for step in moves {
        if let Some(point) = points(step)?.first_valuation() {
            return Ok(Some((step.letter, point)));
        }
    }
    Ok(None)
}

//! Finds a shortest trace with some outcome, or shows that there is none.
//!
//! The symbolic search lets any clock expire at any step. That allows more than real time does, so
//! its "none" is right, and a trace of its is a shortest one if times can be found for it. Otherwise,
//! or if its diagrams grow too large, the search over zones decides: exact, but a state at a time.

mod diagrams;
mod moves;
mod problem;
mod symbolic;
mod timing;
mod zones;

pub use problem::Query;

use crate::machine::{Levels, Machine, Signal};
use crate::{Budget, Cause, Decided, Trace, Undecided};
use problem::{Path, Problem};
use symbolic::Symbolic;

pub struct Witness {
    pub trace: Trace,
    pub observed: bool,
}

impl Machine<'_> {
    pub fn shortest(&self, query: Query, budget: &Budget) -> Decided<Option<Witness>> {
        if query.target == Signal::FALSE {
            return Ok(None);
        }
        let problem = Problem::new(self, query);
        let depth = match Symbolic::new(&problem, budget).and_then(|search| search.shortest()) {
            Ok(None) => return Ok(None),
            Ok(Some(path)) => match problem.witness(self, &path, budget) {
                Ok(Some(witness)) => return Ok(Some(witness)),
                _ => path.steps.len() - 1,
            },
            Err(undecided) => undecided.depth,
        };
        let found = zones::shortest(&problem, budget).map_err(|u| u.after(depth))?;
        let Some(path) = found else { return Ok(None) };
        let witness = problem.witness(self, &path, budget);
        let witness = witness.and_then(|witness| witness.ok_or(Undecided::from(Cause::TimeRange)));
        witness.map(Some).map_err(|undecided| undecided.after(path.steps.len() - 1))
    }

    /// Whether [`Self::shortest`] has a trace. Without clocks, that is known sooner than the trace.
    pub fn exists(&mut self, query: Query, budget: &Budget) -> Decided<bool> {
        // A step later, the target may be a matter of the state alone: one diagram for all letters.
        let later = self.circuit.recalled(query.target).filter(|_| query.allowed == Signal::TRUE);
        let problem = Problem::new(self, later.map_or(query, Query::reach));
        if problem.cone.clocks.is_empty()
            && let Ok(exists) = Symbolic::new(&problem, budget).and_then(|s| s.exists())
        {
            return Ok(exists);
        }
        Ok(self.shortest(query, budget)?.is_some())
    }

    /// A length that no trace with `allowed` at every step exceeds, if one is found.
    pub fn longest(&self, allowed: Signal, budget: &Budget) -> Decided<Option<usize>> {
        let problem = Problem::new(self, Query::assuming(allowed, Signal::FALSE));
        Symbolic::new(&problem, budget)?.longest()
    }
}

impl Problem {
    /// The path as a trace, if there are times that make its clocks expire as it says.
    fn witness(&self, machine: &Machine, path: &Path, budget: &Budget) -> Decided<Option<Witness>> {
        let mut state = path.initial.clone();
        let run = path.steps.iter().map(|step| {
            let levels = self.cone.step(&state, step.letter, &step.expired);
            state = self.cone.next_state(&levels);
            levels
        });
        let run: Vec<Levels> = run.collect();
        let Some(times) = timing::solve(&self.cone, &path.steps, &run, budget)? else {
            return Ok(None);
        };
        let mut placements = vec![0; machine.universe.sorts.len()];
        for (latch, &is_set) in self.cone.latches.iter().zip(&path.initial) {
            if let Some((sort, bit)) = latch.choice {
                placements[sort] |= usize::from(is_set) << bit;
            }
        }
        let events = path.steps.iter().map(|step| machine.universe.event(step.letter, &placements));
        let observed = run.last().is_some_and(|levels| levels.is_set(self.query.observed));
        Ok(Some(Witness { trace: Trace(events.zip(times).collect()), observed }))
    }
}

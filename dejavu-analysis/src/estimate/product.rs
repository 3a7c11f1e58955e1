//! The Markov chain of a model and a property's monitor together.

use super::Model;
use super::model::Transition;
use crate::machine::{Cone, Machine, OTHER, Universe};
use crate::{Budget, Decided, Event, IndexSet, Subject};
use dejavu_runtime::Time;
use itertools::Itertools;

/// The product's initial state.
pub(super) const INITIAL: usize = 0;
/// The state that every violation leads to, and that has no edges.
pub(super) const VIOLATED: usize = 1;

/// The monitor over a model's values, from which each property's product is made.
pub struct Products<'a> {
    model: &'a Model,
    machine: Machine<'a>,
    /// The letter of each transition.
    letters: Vec<Vec<usize>>,
}

pub struct Product<'a> {
    /// For each state, the name of the model's state in it.
    pub(super) names: Vec<&'a str>,
    pub(super) edges: Vec<Vec<Edge<'a>>>,
}

pub(super) struct Edge<'a> {
    pub to: usize,
    pub probability: f64,
    pub event: &'a Event,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    model: usize,
    latches: Vec<bool>,
    /// For each clock that runs, the ticks since its reset.
    ages: Vec<i128>,
}

impl<'a> Products<'a> {
    pub fn new(subject: &'a Subject, model: &'a Model, budget: &Budget) -> Decided<Self> {
        let known = model.transitions.iter().flatten().filter(|t| t.index.is_some());
        let universe = Universe::closed(subject, &known.map(|t| &t.event).collect_vec(), budget)?;
        let letter = |transition: &Transition| {
            let key = transition.index.map(|_| universe.letter_of(&transition.event));
            key.and_then(|key| universe.letters.get_index_of(&key)).unwrap_or(OTHER)
        };
        let letters =
            model.transitions.iter().map(|row| row.iter().map(letter).collect()).collect();
        Ok(Self { model, machine: Machine::new(&[subject], universe), letters })
    }

    /// With `steps`, the states that lie further away get no edges.
    pub fn product(
        &mut self,
        property: usize,
        steps: Option<usize>,
        budget: &Budget,
    ) -> Decided<Product<'a>> {
        let holds = self.machine.holds(0, property, budget)?;
        let (cone, model) = (Cone::new(&self.machine.circuit, &[holds]), self.model);
        let (latches, ages) = (vec![false; cone.latches.len()], vec![0; cone.clocks.len()]);
        let weight = 2 + latches.len() / 32 + ages.len() / 4;
        let mut states = IndexSet::from_iter([Some(State { model: 0, latches, ages }), None]);
        let (mut edges, mut depths, mut count) = (Vec::new(), vec![0, 0], 0);
        while let Some(state) = states.get_index(edges.len()).cloned() {
            let (mut row, depth) = (Vec::new(), depths[edges.len()]);
            if let Some(state) = state.filter(|_| steps.is_none_or(|steps| depth < steps)) {
                let transitions = &model.transitions[state.model];
                for (transition, &letter) in transitions.iter().zip(&self.letters[state.model]) {
                    count += 1;
                    budget.check(count.max(states.len() * weight)).map_err(|u| u.after(depth))?;
                    let to = states.insert_full(state.after(&cone, transition, letter)).0;
                    let Transition { probability, ref event, .. } = *transition;
                    row.push(Edge { to, probability, event });
                }
            }
            depths.resize(states.len(), depth + 1);
            edges.push(row);
        }
        let name = |state: &Option<State>| match state {
            Some(state) => model.states[state.model].as_str(),
            None => "violated",
        };
        Ok(Product { names: states.iter().map(name).collect(), edges })
    }
}

impl State {
    /// The next state, unless the transition violates the property.
    fn after(&self, cone: &Cone, transition: &Transition, letter: usize) -> Option<Self> {
        let aged =
            || cone.clocks.iter().zip(self.ages.iter().map(|a| a + transition.delay.ticks()));
        let expired = aged().map(|(clock, age)| age > Time::from(clock.bound).ticks());
        let levels = cone.step(&self.latches, letter, &expired.collect_vec());
        let latches = cone.next_state(&levels);
        let ages =
            aged().map(
                |(clock, age)| {
                    if latches[clock.running] && !levels.is_set(clock.reset) { age } else { 0 }
                },
            );
        let ages = ages.collect();
        levels.is_set(cone.outputs[0]).then_some(Self { model: transition.to, latches, ages })
    }
}

//! A spec's monitor over finitely many values, as a circuit.

mod circuit;
mod cone;
mod ground;
mod numbers;
mod sorts;
mod universe;

pub use circuit::{Circuit, Gate, Signal};
pub use cone::{Cone, Levels};
pub use universe::{OTHER, Universe, Value};

use crate::{Budget, Decided};
use dejavu_codegen::formula::Formula;
use dejavu_codegen::lower::{Core, Property, lower};
use dejavu_runtime::EventSignature;
use dejavu_syntax::ast::Head;
use dejavu_syntax::{Diagnostic, Spec};
use itertools::Itertools;

/// A spec to analyse.
pub struct Subject {
    pub spec: Spec,
    pub(crate) events: Vec<EventSignature>,
    pub(crate) core: Core,
    /// For each property, the closed formula for "it is false now".
    violations: Vec<Formula>,
}

impl Subject {
    pub fn new(spec: Spec) -> Result<Self, Vec<Diagnostic>> {
        let mut core = lower(&spec)?;
        core.rules.iter_mut().for_each(|rule| rule.body = rule.body.simplified());
        let closed = |p: &Property| Formula::exists_all(&p.outer, p.violation.clone()).simplified();
        let signature = |head: &Head| EventSignature {
            name: head.name.text.as_str().into(),
            parameters: head.parameters.iter().map(|name| name.text.as_str().into()).collect(),
        };
        let events = spec.events.iter().map(signature).collect();
        Ok(Self { violations: core.properties.iter().map(closed).collect(), spec, events, core })
    }

    /// The names of the properties. Elsewhere, a property is an index into these.
    pub fn properties(&self) -> Vec<&str> {
        self.spec.properties.iter().map(|property| property.name.text.as_str()).collect()
    }

    pub fn is_timed(&self) -> bool {
        self.spec.first_time_bound().is_some()
    }

    pub(crate) fn event(&self, name: &str) -> Option<usize> {
        self.events.iter().position(|event| event.name == name)
    }
}

/// The monitors of one or two specs, side by side on the same trace. Properties join the circuit
/// as they are asked for.
pub struct Machine<'a> {
    subjects: Vec<&'a Subject>,
    pub universe: Universe,
    pub circuit: Circuit,
    memory: ground::Memory,
}

impl<'a> Machine<'a> {
    /// For all traces with up to `values` values of each sort, besides the constants.
    pub fn open(subjects: &[&'a Subject], values: usize, budget: &Budget) -> Decided<Self> {
        Ok(Self::new(subjects, Universe::open(subjects, values, budget)?))
    }

    pub fn new(subjects: &[&'a Subject], universe: Universe) -> Self {
        let (subjects, memory) = (subjects.to_vec(), ground::Memory::default());
        Self { subjects, universe, circuit: Circuit::new(), memory }
    }

    /// Whether the property holds after this step.
    pub fn holds(&mut self, subject: usize, property: usize, budget: &Budget) -> Decided<Signal> {
        let violation = &self.subjects[subject].violations[property];
        Ok(!self.closed_formula(subject, violation, budget)?)
    }

    /// Whether this step's event has this name.
    pub fn occurs(&mut self, name: &str) -> Signal {
        let letters = self.universe.letters.iter().positions(|(event, _)| event == name);
        let gates = letters.map(|letter| self.circuit.gate(Gate::Letter(letter))).collect_vec();
        self.circuit.or(gates)
    }
}

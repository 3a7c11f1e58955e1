//! Finds the atom that decided a verdict.
//!
//! Read from left to right with short cuts, a property's connectives end at one operand. Each way
//! to end becomes a property of its own, a *probe*, which is violated just when an event
//! leads there. The interpreter runs the probes, so the logic is not implemented again.
//! Any operator but the connectives is an atom here, and a probe that cannot be planned is dropped.

mod atoms;
mod exits;
mod probes;

use dejavu_driver::trace::Event;
use dejavu_planner::{Interpreter, compile_properties};
use dejavu_runtime::{Binding, Monitor, Violation};
use dejavu_syntax::Spec;
use dejavu_syntax::tree::Property;
pub use probes::Probe;

pub struct Decider {
    /// For each event of the spec, the properties that mention it.
    concerned: Vec<Vec<usize>>,
    /// Of those that fire, the last of a property counts.
    probes: Vec<Probe>,
    monitor: Option<Interpreter>,
    /// The probes that the last event fired.
    fired: Vec<usize>,
}

impl Decider {
    pub fn new(spec: &Spec) -> Self {
        let (mut concerned, mut probes) = (vec![Vec::new(); spec.events.len()], Vec::new());
        for (index, property) in spec.properties.iter().enumerate() {
            let atoms = atoms::of(property);
            atoms.iter().for_each(|atom| concerned[atom.event].push(index));
            probes.extend(probes::of(spec, index, &atoms));
        }
        concerned.iter_mut().for_each(Vec::dedup);
        let plan = |probes: &[(Probe, Property)]| {
            compile_properties(spec, &Vec::from_iter(probes.iter().map(|it| it.1.clone()))).ok()
        };
        // An ordering can be cut off from its guard, and then that operand is never named.
        let plan = plan(&probes).or_else(|| {
            probes.retain(|probe| plan(std::slice::from_ref(probe)).is_some());
            plan(&probes)
        });
        let probes = probes.into_iter().map(|(probe, _)| probe).collect();
        let monitor = plan.map(|plan| Interpreter::new(plan.into()));
        Self { concerned, probes, monitor, fired: Vec::new() }
    }

    /// Takes each event that the spec's own monitor accepted.
    pub fn step(&mut self, event: &Event<'_>) {
        self.fired.clear();
        let Some(monitor) = &mut self.monitor else { return };
        match monitor.step(event.index, event.values, event.time) {
            Ok(violations) => self.fired.extend(violations.iter().map(|it| it.index)),
            // Having missed an event, it could name wrong atoms.
            Err(_) => self.monitor = None,
        }
    }

    /// The properties that mention `event`.
    pub fn concerned(&self, event: &Event<'_>) -> &[usize] {
        event.index.and_then(|index| self.concerned.get(index)).map_or(&[], Vec::as_slice)
    }

    /// What decided that a property holds after the last event.
    pub fn of_satisfied(&self, property: usize) -> Option<&Probe> {
        self.fired().rfind(|probe| probe.property == property && probe.holds)
    }

    /// What decided a violation. Other values than its own may fail at another atom.
    pub fn of_violation(&self, violation: &Violation, event: &Event<'_>) -> Option<&Probe> {
        self.fired().rfind(|probe| {
            let is_given = |wanted: &Binding| {
                let wanted = (wanted.variable.as_str(), wanted.value.as_deref());
                probe.bindings(event.values).any(|given| given == wanted)
            };
            probe.property == violation.index
                && !probe.holds
                && violation.bindings.iter().all(is_given)
        })
    }

    fn fired(&self) -> impl DoubleEndedIterator<Item = &Probe> {
        self.fired.iter().map(|&index| &self.probes[index])
    }
}

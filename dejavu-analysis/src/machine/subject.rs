//! A spec to analyse, in the core logic.

use dejavu_logic::{Core, Predicate, Property, lower};
use dejavu_runtime::EventSignature;
use dejavu_syntax::{Diagnostic, Spec, tree};
use std::sync::Arc;

pub type Formula = dejavu_logic::Formula<Predicate>;

pub struct Subject {
    pub spec: Arc<Spec>,
    pub(crate) events: Vec<EventSignature>,
    pub(crate) core: Core,
    /// For each property, the closed formula for "it is false now".
    pub(super) violations: Vec<Formula>,
}

impl Subject {
    pub fn new(spec: Spec) -> Result<Self, Vec<Diagnostic>> {
        let spec = Arc::new(spec);
        Self::with_properties(&spec, &spec.properties)
    }

    /// Other properties over the events of `spec`.
    pub(crate) fn with_properties(
        spec: &Arc<Spec>,
        properties: &[tree::Property],
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut core = lower(spec, properties)?;
        core.rules.iter_mut().for_each(|rule| rule.body = rule.body.simplified());
        let closed = |p: &Property| Formula::exists_all(&p.outer, p.violation.clone()).simplified();
        let violations = core.properties.iter().map(closed).collect();
        Ok(Self { spec: spec.clone(), events: core.signature.events.clone(), violations, core })
    }

    /// The names of the properties. Elsewhere, a property is an index into these.
    pub fn properties(&self) -> Vec<&str> {
        self.core.signature.properties.iter().map(|name| name.as_str()).collect()
    }

    pub fn is_timed(&self) -> bool {
        self.core.signature.time_bound.is_some()
    }

    pub(crate) fn event(&self, name: &str) -> Option<usize> {
        self.events.iter().position(|event| event.name == name)
    }
}

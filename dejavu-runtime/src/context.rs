//! The part of a monitor that is the same for every spec.

use crate::agenda::Agenda;
use crate::clock::Clock;
#[cfg(feature = "sets")]
use crate::set::{Codes, Set, Witnesses};
use crate::signature::Property;
use crate::time::Time;
use crate::value::Text;
use crate::verdict::{Binding, EventError, Verdict, Violation};

/// The clock, the codes of values in sets, the agenda, and the violations of the current event.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub clock: Clock,
    #[cfg(feature = "sets")]
    pub codes: Codes,
    #[cfg(feature = "sets")]
    pub(crate) witnesses: Witnesses,
    pub agenda: Agenda,
    violations: Vec<Violation>,
}

impl Context {
    /// Starts a step of a spec without time bounds.
    #[inline]
    pub fn begin(&mut self) {
        self.clock.tick();
        self.violations.clear();
    }

    /// Starts a step at `time`, unless that is in the past.
    #[inline]
    pub fn begin_at(&mut self, time: Time) -> Result<(), EventError> {
        self.clock.set(time)?;
        self.begin();
        Ok(())
    }

    /// Records that a property fails for these values.
    #[cold]
    pub fn report(&mut self, property: Property, bindings: &[(&str, Option<&str>)]) {
        let Property { index, name: property, .. } = property;
        let bindings = bindings.iter().map(|&(variable, value)| Binding {
            variable: variable.into(),
            value: value.map(Text::from),
        });
        let (number, bindings) = (self.clock.steps(), bindings.collect());
        let violation = Violation { property: property.into(), index, number, bindings };
        let at = self.violations.partition_point(|earlier| earlier.index < index);
        self.violations.insert(at, violation);
    }

    /// Ends a step.
    #[inline]
    pub fn verdict(&self) -> Verdict<'_> {
        Ok(&self.violations)
    }
}

#[cfg(feature = "sets")]
impl Context {
    /// Records that a property fails for a member of `set`, whose first slots are the values of
    /// `variables`. Returns false if the set is empty.
    #[inline]
    pub fn report_member(&mut self, property: Property, variables: &[&str], set: &Set) -> bool {
        if !set.is_empty() {
            let values = self.witnesses.choose(property.index, variables.len(), set, &self.codes);
            let values = values.iter().map(Option::as_deref);
            self.report(property, &Vec::from_iter(variables.iter().copied().zip(values)));
        }
        !set.is_empty()
    }

    pub(crate) fn saved_codes(&self) -> Vec<Option<Text>> {
        self.codes.save()
    }

    /// Gives `None` if a value has two codes.
    pub(crate) fn resumed(clock: Clock, codes: Vec<Option<Text>>) -> Option<Self> {
        Some(Self { clock, codes: Codes::load(codes)?, ..Self::default() })
    }
}

/// Without sets, no value has a code.
#[cfg(not(feature = "sets"))]
impl Context {
    pub(crate) fn saved_codes(&self) -> Vec<Option<Text>> {
        Vec::new()
    }

    pub(crate) fn resumed(clock: Clock, _: Vec<Option<Text>>) -> Option<Self> {
        Some(Self { clock, ..Self::default() })
    }
}

//! The part of a monitor that is the same for every spec.

use crate::{Agenda, Binding, Codes, EventError, Property, Text, Time, Verdict, Violation};

/// The clock, the codes of values in sets, the agenda, and the violations of the current event.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub clock: Clock,
    pub codes: Codes,
    pub agenda: Agenda,
    violations: Vec<Violation>,
}

impl Context {
    /// Starts a step of a spec without time bounds.
    #[inline]
    pub fn begin(&mut self) {
        self.clock.steps = self.clock.steps.saturating_add(1);
        self.violations.clear();
    }

    /// Starts a step at `time`, unless that is in the past.
    #[inline]
    pub fn begin_at(&mut self, time: Time) -> Result<(), EventError> {
        let previous = if self.clock.steps == 0 { time } else { self.clock.now };
        if time < previous {
            return Err(EventError::TimeWentBack { from: previous, to: time });
        }
        (self.clock.previous, self.clock.now) = (previous, time);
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
        let violation =
            Violation { property: property.into(), index, bindings: bindings.collect() };
        let at = self.violations.partition_point(|earlier| earlier.index < index);
        self.violations.insert(at, violation);
    }

    /// Ends a step.
    #[inline]
    pub fn verdict(&self) -> Verdict<'_> {
        Ok(&self.violations)
    }
}

/// The number and time of the current step.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    steps: u64,
    now: Time,
    previous: Time,
}

impl Clock {
    /// The clock after `steps` events, the last of them at `now`.
    pub(crate) fn resumed(steps: u64, now: Time) -> Self {
        Self { steps, now, previous: now }
    }

    /// The number of the current event, from 1.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.now
    }

    #[inline]
    pub(crate) fn previous(&self) -> Time {
        self.previous
    }

    #[inline]
    pub fn has_previous(&self) -> bool {
        self.steps > 1
    }

    #[inline]
    pub fn previous_is_within(&self, bound: u64) -> bool {
        self.now.is_within(bound, self.previous)
    }
}

//! The current step, and how long stored rows last.

use crate::time::Time;
use crate::verdict::EventError;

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

    #[inline]
    pub(crate) fn tick(&mut self) {
        self.steps = self.steps.saturating_add(1);
    }

    /// Moves to the time of the next step, unless that is in the past.
    #[inline]
    pub(crate) fn set(&mut self, time: Time) -> Result<(), EventError> {
        let previous = if self.steps == 0 { time } else { self.now };
        if time < previous {
            return Err(EventError::TimeWentBack { from: previous, to: time });
        }
        (self.previous, self.now) = (previous, time);
        Ok(())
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
    pub fn has_previous(&self) -> bool {
        self.steps > 1
    }

    #[inline]
    pub fn previous_is_within(&self, bound: u64) -> bool {
        self.now.is_within(bound, self.previous)
    }
}

/// How long an entry lasts, and from when.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lifetime {
    /// From the event that inserts it.
    FromEvent(u64),
    /// From the event before: the last one at which some state held.
    FromPreviousEvent(u64),
}

impl Lifetime {
    #[inline]
    pub fn bound(self) -> u64 {
        let (Self::FromEvent(bound) | Self::FromPreviousEvent(bound)) = self;
        bound
    }

    /// When the life of an entry inserted in this step begins.
    #[inline]
    pub(crate) fn start(self, clock: &Clock) -> Time {
        match self {
            Self::FromEvent(_) => clock.now(),
            Self::FromPreviousEvent(_) => clock.previous,
        }
    }

    #[inline]
    pub(crate) fn is_over(self, start: Time, clock: &Clock) -> bool {
        !clock.now().is_within(self.bound(), start)
    }
}

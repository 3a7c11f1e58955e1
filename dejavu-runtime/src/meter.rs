//! The time spent in one relation, for profiles.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Off until asked for, and then it costs an operation one branch. Atomics let reads count too.
#[derive(Debug, Default)]
pub struct Meter {
    running: AtomicBool,
    nanoseconds: AtomicU64,
}

impl Meter {
    pub(crate) fn switch_on(&self) {
        self.running.store(true, Relaxed);
    }

    pub(crate) fn total(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Relaxed))
    }

    #[inline]
    pub(crate) fn start(&self) -> Option<Instant> {
        self.running.load(Relaxed).then(Instant::now)
    }

    #[inline]
    pub(crate) fn stop(&self, started: Option<Instant>) {
        if let Some(started) = started {
            self.add(started);
        }
    }

    /// Counts the time until the result is dropped.
    #[inline]
    pub(crate) fn lap(&self) -> Lap<'_> {
        Lap { meter: self, started: self.start() }
    }

    #[cold]
    fn add(&self, started: Instant) {
        self.nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
    }
}

/// A copy of a monitor is not part of the original's profile.
impl Clone for Meter {
    fn clone(&self) -> Self {
        Self::default()
    }
}

pub(crate) struct Lap<'a> {
    meter: &'a Meter,
    started: Option<Instant>,
}

impl Drop for Lap<'_> {
    #[inline]
    fn drop(&mut self) {
        self.meter.stop(self.started);
    }
}

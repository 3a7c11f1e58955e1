//! `--max-memory`.
//!
//! A run that handles signals has the process to itself, and the limit is on the whole of that. Any
//! other run is a guest, which must not end its host: it stops between events, once the process has
//! grown by the limit or the relations are estimated to be larger.

mod allocator;
mod excess;
mod process;

pub use allocator::Allocator;

use crate::error::Error;
use crate::options::Options;
use crate::signals;
use dejavu_runtime::Monitor;
use excess::{Culprit, exceeded, resident};
use indicatif::HumanBytes;

/// How many events pass between two looks at the relations.
const INTERVAL: u64 = 256;

/// Puts the limit on the process, unless the run is a guest.
pub fn limit_process(options: &Options) -> Result<(), Error> {
    if !signals::are_handled() {
        return Ok(());
    }
    if let Some(limit) = options.max_memory {
        let size =
            resident().ok_or_else(|| Error::new("--max-memory cannot measure this process"))?;
        if size > limit {
            let hint = format!("it takes {} before it has read anything", HumanBytes(size));
            return Err(exceeded(limit, &Culprit::UNKNOWN).with_hint(hint));
        }
    }
    process::exempt(|culprit| *culprit = Culprit::UNKNOWN);
    process::set_limit(options.max_memory)
        .map_err(|cause| Error::new(format!("--max-memory cannot start its thread: {cause}")))
}

/// Whether the process may exit at any moment, so that nothing should wait in a buffer.
pub fn may_exit(options: &Options) -> bool {
    options.max_memory.is_some() && signals::are_handled()
}

/// Keeps the process from exiting in the middle of `act`.
pub fn undisturbed<T>(act: impl FnOnce() -> T) -> T {
    process::exempt(|_| act())
}

/// Names `task` in the message, should the process exit during `act`.
pub fn doing<T>(task: &'static str, act: impl FnOnce() -> T) -> T {
    process::exempt(|culprit| culprit.task = Some(task));
    let result = act();
    process::exempt(|culprit| culprit.task = None);
    result
}

/// The check between events.
pub struct Gauge {
    limit: u64,
    /// For a guest, the size of the process when the run began.
    host: Option<u64>,
}

impl Gauge {
    pub fn new(options: &Options) -> Option<Self> {
        let host = || (!may_exit(options)).then(|| resident().unwrap_or(u64::MAX));
        options.max_memory.map(|limit| Self { limit, host: host() })
    }

    #[inline]
    pub fn is_due(&self, events: u64) -> bool {
        // The first look at the relations comes early, for a message about an early exit.
        events.is_multiple_of(INTERVAL) || events.is_power_of_two() || process::is_over()
    }

    pub fn check(&self, monitor: &dyn Monitor) -> Result<(), Error> {
        let relations = monitor.inspect();
        let estimate: u64 = relations.iter().map(|relation| relation.bytes as u64).sum();
        let filled = relations.into_iter().filter(|relation| relation.rows > 0);
        let largest = filled.max_by_key(|relation| relation.bytes);
        let size = match self.host {
            Some(host) => estimate.max(resident().unwrap_or(0).saturating_sub(host)),
            None if process::is_over() => resident().unwrap_or(0),
            None => 0,
        };
        if size > self.limit {
            return Err(exceeded(self.limit, &Culprit { task: None, largest }));
        }
        if self.host.is_none() {
            process::exempt(|culprit| culprit.largest = largest);
        }
        Ok(())
    }
}

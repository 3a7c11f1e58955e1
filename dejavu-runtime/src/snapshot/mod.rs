//! A monitor's state as bytes. The driver's checkpoints have this format too.

mod encoding;
mod error;
mod manifest;
mod sections;
mod stored;

pub use encoding::read_manifest;
pub use error::{SnapshotError, listed};
pub use manifest::{Manifest, SavedProperty, refuse_new};
pub use sections::Snapshot;

use crate::Monitor;
use crate::phase::{Phase, Pipeline};

/// Saves and restores any monitor.
pub trait Persist: Monitor + Sized {
    fn snapshot(&self) -> Vec<u8> {
        Snapshot::of(self).into_bytes()
    }

    /// Takes up a snapshot or a checkpoint that has the history of all this monitor's properties,
    /// under whatever names. After an error, the monitor is as it was.
    fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        Snapshot { phase: None, ..Snapshot::from_bytes(bytes)? }.restore(self, None)
    }
}

impl<M: Monitor> Persist for M {}

impl<P: Phase, M: Monitor> Pipeline<P, M> {
    /// Fails if the phase cannot save its state.
    pub fn snapshot(&self) -> Result<Vec<u8>, SnapshotError> {
        Ok(Snapshot::of(self.monitor()).with_phase(&self.phase, self.verdicts())?.into_bytes())
    }

    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        let phase = Some((&mut self.phase as _, &mut self.end.verdicts));
        Snapshot::from_bytes(bytes)?.restore(&mut self.end.monitor, phase)?;
        self.end.follow_monitor();
        Ok(())
    }
}

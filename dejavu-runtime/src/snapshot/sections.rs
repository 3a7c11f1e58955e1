//! Takes a snapshot of a monitor and a phase, and gives it back to them.

use super::error::SnapshotError;
use super::manifest::{Manifest, SavedProperty, refuse_new};
use crate::monitor::{filled, saved_labels};
use crate::phase::{Phase, Verdicts};
use crate::{Content, Label, Monitor, Signature, State, StateError, Storage};
use std::collections::{HashMap, HashSet};

/// The sections of a snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub fingerprint: u64,
    /// Format 1 has none.
    pub manifest: Option<Manifest>,
    /// One for each cohort, oldest first.
    pub states: Vec<State>,
    /// The state of a first phase, and the positions of the properties that it last saw violated.
    pub phase: Option<(Vec<u8>, Vec<usize>)>,
    /// The driver's place in the trace, and its counts.
    pub run: Option<Vec<u8>>,
}

impl Snapshot {
    pub fn of(monitor: &dyn Monitor) -> Self {
        let (signature, storage) = (monitor.signature(), monitor.storage());
        let (states, cohorts) = monitor.save_cohorts();
        let property = |((name, keys), cohort)| SavedProperty { name, keys, cohort };
        let properties = signature.properties.into_iter().zip(storage.properties).zip(cohorts);
        let keys = monitor.labels().into_iter().filter_map(|label| label.key);
        let manifest = Some(Manifest {
            edition: storage.edition,
            properties: properties.map(property).collect(),
            relations: keys.take(states[0].relations.len()).collect(),
        });
        Self { fingerprint: signature.fingerprint, manifest, states, phase: None, run: None }
    }

    pub fn with_phase(self, phase: &dyn Phase, verdicts: &Verdicts) -> Result<Self, SnapshotError> {
        let state = phase.save().ok_or(SnapshotError::PhaseCannotSave)?;
        Ok(Self { phase: Some((state, verdicts.violated().into())), ..self })
    }

    /// Loads the monitor and the phase, if there is one. After an error, the monitor is as it was.
    pub fn restore<M: Monitor>(
        mut self,
        monitor: &mut M,
        phase: Option<(&mut dyn Phase, &mut Verdicts)>,
    ) -> Result<(), SnapshotError> {
        let origins = self.origins(&monitor.signature(), &monitor.storage())?;
        refuse_new(&monitor.signature(), &origins)?;
        let cohorts = HashSet::<_>::from_iter(origins.iter().flatten().map(|&it| self.cohort(it)));
        if cohorts.len() > 1 {
            return Err(SnapshotError::SeveralCohorts);
        }
        let state = self.states.swap_remove(cohorts.into_iter().next().unwrap_or(0));
        let restored = self.monitor(monitor, state, true)?;
        self.restore_phase(&origins, phase)?;
        *monitor = restored;
        Ok(())
    }

    /// As [`Manifest::origins`], for any format.
    pub fn origins(
        &self,
        signature: &Signature,
        storage: &Storage,
    ) -> Result<Vec<Option<usize>>, SnapshotError> {
        let Some(manifest) = &self.manifest else {
            if self.fingerprint != signature.fingerprint {
                return Err(SnapshotError::OtherSpec);
            }
            Manifest::FORMAT_1.origins(signature, storage)?;
            return Ok((0..signature.properties.len()).map(Some).collect());
        };
        manifest.origins(signature, storage)
    }

    /// The position of the state that has the history of a saved property.
    pub fn cohort(&self, property: usize) -> usize {
        self.manifest.as_ref().map_or(0, |manifest| manifest.properties[property].cohort)
    }

    /// A monitor like `model` with one of this snapshot's states. Unless that `is_for_all` its
    /// properties, it may lack the relations that only the others read.
    pub fn monitor<M: Monitor>(
        &self,
        model: &M,
        state: State,
        is_for_all: bool,
    ) -> Result<M, SnapshotError> {
        let Some(manifest) = &self.manifest else {
            let mut monitor = model.restarted();
            return monitor.load(state).map(|()| monitor).map_err(SnapshotError::State);
        };
        let State { steps, time, codes, relations } = state;
        let rows = |it: &Content| if let Content::Rows(rows) = it { rows.len() } else { 0 };
        // Equal properties have equal keys. If one kept only extrema, the other's rows serve both.
        let mut saved = HashMap::new();
        for (&key, (_, content)) in manifest.relations.iter().zip(relations) {
            if saved.get(&Some(key)).is_none_or(|other| rows(other) < rows(&content)) {
                saved.insert(Some(key), content);
            }
        }
        let labels = saved_labels(model);
        let last_use: HashMap<_, _> = labels.iter().map(|label| label.key).zip(0..).collect();
        let take = |(at, Label { key, formula, .. }): (usize, &Label)| match if last_use[key] == at
        {
            saved.remove(key)
        } else {
            saved.get(key).cloned()
        } {
            None if is_for_all => Err(StateError::Missing { formula: (*formula).into() }),
            content => Ok(content),
        };
        let contents = labels.iter().enumerate().map(take).collect::<Result<_, _>>();
        contents
            .and_then(|it| filled(model, (steps, time, codes), it))
            .map_err(SnapshotError::State)
    }

    /// Loads the phase, if there is one, and its verdicts on the properties that have these origins.
    pub fn restore_phase(
        &self,
        origins: &[Option<usize>],
        phase: Option<(&mut dyn Phase, &mut Verdicts)>,
    ) -> Result<(), SnapshotError> {
        match (phase, &self.phase) {
            (Some((phase, verdicts)), Some((state, violated))) => {
                phase.load(state).map_err(SnapshotError::Phase)?;
                // Before its first step, a property does not hold.
                let fails = |&at: &usize| origins[at].is_none_or(|it| violated.contains(&it));
                verdicts.set((0..origins.len()).filter(fails));
                Ok(())
            }
            (None, None) => Ok(()),
            (_, saved) => Err(SnapshotError::OtherPhases { saved: saved.is_some() }),
        }
    }
}

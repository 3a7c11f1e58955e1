//! A monitor's state as bytes. The driver's checkpoints have this format too.
//!
//! Every version has the mark, the version and the spec's fingerprint first and a CRC-32 of all
//! else last. The types in `v1` fix what lies between, whatever becomes of the types in memory.

use crate::phase::{Phase, PhaseError, Pipeline, Verdicts};
use crate::{Monitor, State, StateError};
use std::fmt;

const MARK: &[u8; 8] = b"DEJAVUCP";
const VERSION: u32 = 1;

/// Saves and restores any monitor.
pub trait Persist: Monitor + Sized {
    fn snapshot(&self) -> Vec<u8> {
        Snapshot::of(self).into_bytes()
    }

    /// Takes up a snapshot or a checkpoint. After an error, the monitor is as it was.
    fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        let snapshot = Snapshot::from_bytes(bytes)?;
        Snapshot { phase: None, ..snapshot }.restore(self, None)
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
        Snapshot::from_bytes(bytes)?.restore(&mut self.end.monitor, phase)
    }
}

/// The sections of a snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub fingerprint: u64,
    pub state: State,
    /// The state of a first phase, and the positions of the properties that it last saw violated.
    pub phase: Option<(Vec<u8>, Vec<usize>)>,
    /// The driver's place in the trace, and its counts.
    pub run: Option<Vec<u8>>,
}

impl Snapshot {
    pub fn of(monitor: &dyn Monitor) -> Self {
        let fingerprint = monitor.signature().fingerprint;
        Self { fingerprint, state: monitor.save(), phase: None, run: None }
    }

    pub fn with_phase(self, phase: &dyn Phase, verdicts: &Verdicts) -> Result<Self, SnapshotError> {
        let state = phase.save().ok_or(SnapshotError::PhaseCannotSave)?;
        Ok(Self { phase: Some((state, verdicts.violated().into())), ..self })
    }

    /// Loads the monitor and the phase, if there is one. After an error, the monitor is as it was.
    pub fn restore<M: Monitor>(
        self,
        monitor: &mut M,
        phase: Option<(&mut dyn Phase, &mut Verdicts)>,
    ) -> Result<(), SnapshotError> {
        if self.fingerprint != monitor.signature().fingerprint {
            return Err(SnapshotError::OtherSpec);
        }
        let mut restored = monitor.restarted();
        restored.load(self.state).map_err(SnapshotError::State)?;
        match (phase, self.phase) {
            (Some((phase, verdicts)), Some((state, violated))) => {
                phase.load(&state).map_err(SnapshotError::Phase)?;
                verdicts.set(violated);
            }
            (None, None) => {}
            (_, saved) => return Err(SnapshotError::OtherPhases { saved: saved.is_some() }),
        }
        *monitor = restored;
        Ok(())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let head = [&MARK[..], &VERSION.to_le_bytes(), &self.fingerprint.to_le_bytes()].concat();
        let body = v1::Body::from(self);
        let mut bytes = postcard::to_extend(&body, head).expect("a vector takes any plain data");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        use SnapshotError::{Damaged, NotASnapshot, Version};
        let rest = bytes.strip_prefix(MARK).ok_or(NotASnapshot)?;
        let (rest, checksum) = rest.split_last_chunk().ok_or(Damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]).to_le_bytes() != *checksum {
            return Err(Damaged);
        }
        let (version, rest) = rest.split_first_chunk().ok_or(Damaged)?;
        let (fingerprint, body) = rest.split_first_chunk().ok_or(Damaged)?;
        match u32::from_le_bytes(*version) {
            1 => v1::read(body, u64::from_le_bytes(*fingerprint)).ok_or(Damaged),
            version => Err(Version(version)),
        }
    }
}

/// Why a snapshot could not be taken or restored.
#[derive(Debug)]
pub enum SnapshotError {
    NotASnapshot,
    Damaged,
    Version(u32),
    OtherSpec,
    /// It was `saved` with a first phase and is restored without one, or the reverse.
    OtherPhases {
        saved: bool,
    },
    PhaseCannotSave,
    Phase(PhaseError),
    State(StateError),
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASnapshot => f.write_str("this is not a checkpoint"),
            Self::Damaged => f.write_str("the checkpoint is damaged"),
            Self::Version(version) => {
                write!(f, "the checkpoint has format {version}; this release reads up to {VERSION}")
            }
            Self::OtherSpec => f.write_str("the checkpoint belongs to another spec"),
            Self::OtherPhases { saved } => {
                let with = if *saved { "with" } else { "without" };
                write!(f, "the checkpoint belongs to a run {with} a first phase")
            }
            Self::PhaseCannotSave => {
                f.write_str("the first phase cannot save its state in a checkpoint")
            }
            Self::Phase(cause) => {
                write!(f, "the checkpoint does not suit the first phase: {cause}")
            }
            Self::State(cause) => write!(f, "the checkpoint does not suit this monitor: {cause}"),
        }
    }
}

impl std::error::Error for SnapshotError {}

/// Format 1, in postcard's encoding. Variants may be added at the end of an enum. Any other change
/// needs a new version beside this one.
mod v1 {
    use super::Snapshot;
    use crate::{Content, SavedSet, State, Text, Time};
    use serde::{Deserialize, Serialize};

    #[derive(Serialize, Deserialize)]
    pub struct Body {
        steps: u64,
        time: i128,
        codes: Vec<Option<Text>>,
        relations: Vec<(String, Relation)>,
        phase: Option<(Vec<u8>, Vec<usize>)>,
        run: Option<Vec<u8>>,
    }

    #[derive(Serialize, Deserialize)]
    enum Relation {
        Rows(Vec<Vec<Text>>),
        TimedRows(Vec<(i128, Vec<Text>)>),
        Sets(Vec<usize>, Vec<(Vec<Text>, Set)>),
        TimedSets(Vec<(i128, Set)>),
    }

    #[derive(Serialize, Deserialize)]
    enum Set {
        Constant(bool),
        Runs(u16, Vec<u32>),
        Diagram(Vec<(u16, u8, u32, u32)>),
    }

    pub fn read(bytes: &[u8], fingerprint: u64) -> Option<Snapshot> {
        let (body, []): (Body, _) = postcard::take_from_bytes(bytes).ok()? else { return None };
        let Body { steps, time, codes, relations, phase, run } = body;
        let relations = relations.into_iter().map(|(formula, it)| Some((formula, it.content()?)));
        let (time, relations) = (Time::from_ticks(time).ok()?, relations.collect::<Option<_>>()?);
        Some(Snapshot { fingerprint, state: State { steps, time, codes, relations }, phase, run })
    }

    impl From<Snapshot> for Body {
        fn from(Snapshot { state, phase, run, .. }: Snapshot) -> Self {
            let State { steps, time, codes, relations } = state;
            Self { steps, time: time.ticks(), codes, relations: converted(relations), phase, run }
        }
    }

    impl From<Content> for Relation {
        fn from(content: Content) -> Self {
            match content {
                Content::Rows(rows) => Self::Rows(rows),
                Content::TimedRows(rows) => Self::TimedRows(to_ticks(rows)),
                Content::Sets { key_columns, sets } => Self::Sets(key_columns, converted(sets)),
                Content::TimedSets(sets) => Self::TimedSets(to_ticks(converted(sets))),
            }
        }
    }

    impl Relation {
        fn content(self) -> Option<Content> {
            Some(match self {
                Self::Rows(rows) => Content::Rows(rows),
                Self::TimedRows(rows) => Content::TimedRows(from_ticks(rows)?),
                Self::Sets(key_columns, sets) => {
                    Content::Sets { key_columns, sets: converted(sets) }
                }
                Self::TimedSets(sets) => Content::TimedSets(from_ticks(converted(sets))?),
            })
        }
    }

    impl From<SavedSet> for Set {
        fn from(set: SavedSet) -> Self {
            match set {
                SavedSet::Constant(value) => Self::Constant(value),
                SavedSet::Runs { slot, bounds } => Self::Runs(slot, bounds),
                SavedSet::Diagram(nodes) => Self::Diagram(nodes),
            }
        }
    }

    impl From<Set> for SavedSet {
        fn from(set: Set) -> Self {
            match set {
                Set::Constant(value) => Self::Constant(value),
                Set::Runs(slot, bounds) => Self::Runs { slot, bounds },
                Set::Diagram(nodes) => Self::Diagram(nodes),
            }
        }
    }

    fn converted<K, A, B: From<A>>(pairs: Vec<(K, A)>) -> Vec<(K, B)> {
        pairs.into_iter().map(|(key, value)| (key, value.into())).collect()
    }

    fn to_ticks<V>(pairs: Vec<(Time, V)>) -> Vec<(i128, V)> {
        pairs.into_iter().map(|(time, value)| (time.ticks(), value)).collect()
    }

    fn from_ticks<V>(pairs: Vec<(i128, V)>) -> Option<Vec<(Time, V)>> {
        pairs
            .into_iter()
            .map(|(ticks, value)| Some((Time::from_ticks(ticks).ok()?, value)))
            .collect()
    }
}

//! The bytes of each format.
//!
//! All have the mark, the version and the spec's fingerprint first and a CRC-32 of all else last.
//! Between them are the types below, in postcard's encoding. That goes by position, so they never change.

use super::error::{SnapshotError, VERSION};
use super::manifest::{Manifest, SavedProperty};
use super::sections::Snapshot;
use super::stored::StoredState;
use crate::{PropertyKeys, Text};
use serde::de::DeserializeOwned;
use std::io::Read;

const MARK: &[u8; 8] = b"DEJAVUCP";

/// States, the phase and the run. Format 1 has just this, with one state in place of the list.
type Body<States> = (States, Option<(Vec<u8>, Vec<usize>)>, Option<Vec<u8>>);

/// The edition; each property's name, meaning, storage and cohort; and the keys of the relations.
/// Format 2 has this before the body and after its own length, so that it can be read alone.
type StoredManifest = (u32, Vec<(Text, u64, u64, usize)>, Vec<u64>);

impl Snapshot {
    /// # Panics
    ///
    /// If this was read from format 1. A monitor has to take that up first.
    pub fn into_bytes(self) -> Vec<u8> {
        let Manifest { edition, properties, relations } =
            self.manifest.expect("a monitor's snapshot has a manifest");
        let property = |it: SavedProperty| (it.name, it.keys.meaning, it.keys.storage, it.cohort);
        let manifest: StoredManifest =
            (edition, properties.into_iter().map(property).collect(), relations);
        let manifest = appended(Vec::new(), &manifest);
        let numbers = [self.fingerprint, manifest.len() as u64].map(u64::to_le_bytes);
        let head = [MARK, &VERSION.to_le_bytes()[..], numbers.as_flattened(), &manifest].concat();
        let states = self.states.into_iter().map(StoredState::from).collect();
        let mut bytes = appended::<Body<Vec<_>>>(head, &(states, self.phase, self.run));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let (mut body, checksum) = bytes.split_last_chunk().ok_or(SnapshotError::NotASnapshot)?;
        if body.starts_with(MARK) && crc32fast::hash(body).to_le_bytes() != *checksum {
            return Err(SnapshotError::Damaged);
        }
        let (fingerprint, manifest) = read_head(&mut body)?;
        Self::read_body(fingerprint, manifest, body).ok_or(SnapshotError::Damaged)
    }

    fn read_body(fingerprint: u64, manifest: Option<Manifest>, bytes: &[u8]) -> Option<Self> {
        let (states, phase, run): Body<Vec<StoredState>> = match manifest {
            None => decoded(bytes).map(|(state, phase, run)| (vec![state], phase, run))?,
            Some(_) => decoded(bytes)?,
        };
        let states: Vec<_> = states.into_iter().map(StoredState::state).collect::<Option<_>>()?;
        let is_whole = |manifest: &Manifest| {
            states.iter().all(|state| state.relations.len() == manifest.relations.len())
                && manifest.properties.iter().all(|property| property.cohort < states.len())
        };
        let is_whole = !states.is_empty() && manifest.iter().all(is_whole);
        is_whole.then_some(Self { fingerprint, manifest, states, phase, run })
    }
}

/// Reads no more of a snapshot than its manifest, and so does not notice all damage.
pub fn read_manifest(mut input: impl Read) -> Result<Manifest, SnapshotError> {
    Ok(read_head(&mut input)?.1.unwrap_or(Manifest::FORMAT_1))
}

/// The fingerprint and the manifest.
fn read_head(input: &mut impl Read) -> Result<(u64, Option<Manifest>), SnapshotError> {
    read(input).ok().filter(|mark| mark == MARK).ok_or(SnapshotError::NotASnapshot)?;
    let (version, fingerprint) = (u32::from_le_bytes(read(input)?), read(input)?);
    let manifest = match version {
        1 => None,
        2 => {
            let (length, mut bytes) = (u64::from_le_bytes(read(input)?), Vec::new());
            let stored = input.take(length).read_to_end(&mut bytes).ok().and(decoded(&bytes));
            let (edition, properties, relations): StoredManifest =
                stored.ok_or(SnapshotError::Damaged)?;
            let property = |(name, meaning, storage, cohort)| SavedProperty {
                name,
                keys: PropertyKeys { meaning, storage },
                cohort,
            };
            let properties = properties.into_iter().map(property).collect();
            Some(Manifest { edition, properties, relations })
        }
        version => return Err(SnapshotError::Version(version)),
    };
    Ok((u64::from_le_bytes(fingerprint), manifest))
}

fn read<const N: usize>(input: &mut impl Read) -> Result<[u8; N], SnapshotError> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes).map_err(|_| SnapshotError::Damaged)
}

fn decoded<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}

fn appended<T: serde::Serialize>(bytes: Vec<u8>, value: &T) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("a vector takes any plain data")
}

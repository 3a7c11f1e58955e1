//! What a snapshot has the history of, and which of that a monitor can take over.

use super::error::SnapshotError;
use crate::{PropertyKeys, Signature, Storage, Text};
use std::collections::{HashMap, VecDeque};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest {
    /// The edition of the storage rules that the monitor was planned with.
    pub edition: u32,
    pub properties: Vec<SavedProperty>,
    /// The key of each relation of a state.
    pub relations: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedProperty {
    pub name: Text,
    pub keys: PropertyKeys,
    /// The state that has its history. Properties that began at the same event share one.
    pub cohort: usize,
}

impl Manifest {
    /// Format 1 lists nothing: it has the relations that edition 1 gives to its spec.
    pub const FORMAT_1: Self = Self { edition: 1, properties: Vec::new(), relations: Vec::new() };

    /// For each property of a monitor, the position of the saved one that it continues, if it is not
    /// new. Fails if the monitor stores such a property in another way.
    pub fn origins(
        &self,
        signature: &Signature,
        storage: &Storage,
    ) -> Result<Vec<Option<usize>>, SnapshotError> {
        if self.edition != storage.edition {
            return Err(SnapshotError::OtherEdition { saved: self.edition, own: storage.edition });
        }
        let properties = || signature.properties.iter().zip(&storage.properties);
        // Two properties may say the same, so those that kept their names choose first.
        let identities = self.properties.iter().map(|saved| (&saved.name, saved.keys.meaning));
        let mut unclaimed: HashMap<_, _> = identities.zip(0..).collect();
        let mut origins: Vec<_> =
            properties().map(|(name, keys)| unclaimed.remove(&(name, keys.meaning))).collect();
        let mut renamed = HashMap::<_, VecDeque<_>>::new();
        for (at, SavedProperty { name, keys, .. }) in self.properties.iter().enumerate() {
            if unclaimed.contains_key(&(name, keys.meaning)) {
                renamed.entry(keys.meaning).or_default().push_back(at);
            }
        }
        let mut unsuited = Vec::new();
        for ((name, keys), origin) in properties().zip(&mut origins) {
            *origin = origin.or_else(|| renamed.get_mut(&keys.meaning)?.pop_front());
            if origin.is_some_and(|at| self.properties[at].keys != *keys) {
                unsuited.push(name.clone());
            }
        }
        if unsuited.is_empty() { Ok(origins) } else { Err(SnapshotError::OtherStorage(unsuited)) }
    }
}

/// Fails if a property has no origin.
pub fn refuse_new(signature: &Signature, origins: &[Option<usize>]) -> Result<(), SnapshotError> {
    let new = signature.properties.iter().zip(origins).filter(|(_, origin)| origin.is_none());
    let new = Vec::from_iter(new.map(|(name, _)| name.clone()));
    if new.is_empty() { Ok(()) } else { Err(SnapshotError::NewProperties(new)) }
}

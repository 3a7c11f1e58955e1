//! What the planner is free to choose.

use crate::history::DefinitionId;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

/// The latest edition of the rules that decide which relations are saved, and what each holds.
/// Checkpoints of format 1 have edition 1.
///
/// A change to those rules raises this, and applies only where [`Strategy::edition`] is as high.
pub const STORAGE_EDITION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Strategy {
    /// The edition of the storage rules to follow.
    pub edition: u32,
    pub layouts: Layouts,
    /// The keys of the relations in a checkpoint. Where tables and sets would both do, the plan
    /// follows these.
    pub saved: BTreeSet<u64>,
}

impl Default for Strategy {
    fn default() -> Self {
        Self { edition: STORAGE_EDITION, layouts: Layouts::Best, saved: BTreeSet::new() }
    }
}

/// Which layouts the planner may use. All but `Best` exist so that tests can compare them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layouts {
    #[default]
    Best,
    /// Tables where they are possible, without views and extrema.
    Tables,
    /// A set for each key.
    KeyedSets,
    /// One BDD for each relation.
    SingleSets,
    /// Any of these for each relation, chosen by a seed, and always an agenda.
    Mixed(u64),
}

/// The best layout that one definition may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tier {
    Tables,
    KeyedSets,
    SingleSet,
}

impl Layouts {
    pub(crate) fn optimises(self) -> bool {
        matches!(self, Self::Best | Self::Mixed(_))
    }

    pub(crate) fn tier(self, definition: DefinitionId) -> Tier {
        match self {
            Self::Best | Self::Tables => Tier::Tables,
            Self::KeyedSets => Tier::KeyedSets,
            Self::SingleSets => Tier::SingleSet,
            Self::Mixed(seed) => {
                let roll = foldhash::quality::FixedState::with_seed(seed).hash_one(definition);
                [Tier::Tables, Tier::Tables, Tier::KeyedSets, Tier::SingleSet][roll as usize % 4]
            }
        }
    }
}

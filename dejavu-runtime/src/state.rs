//! A monitor's state as plain data.

use crate::time::Time;
use crate::value::Text;
use std::fmt;

/// Everything that a monitor remembers between events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub steps: u64,
    /// The time of the last step. Without time bounds, it is one that any time may follow.
    pub time: Time,
    /// The value of each code that saved sets use.
    pub codes: Vec<Option<Text>>,
    /// Each relation that is not derived, under the formula that defines it.
    pub relations: Vec<(String, Content)>,
}

/// The contents of a relation, without indexes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Rows(Vec<Vec<Text>>),
    /// Oldest first, each with the time at which its life began.
    TimedRows(Vec<(Time, Vec<Text>)>),
    /// For each key, the set over the other columns.
    Sets {
        key_columns: Vec<usize>,
        sets: Vec<(Vec<Text>, SavedSet)>,
    },
    /// Disjoint sets, oldest first.
    TimedSets(Vec<(Time, SavedSet)>),
}

/// The position of a variable in a set.
pub type Slot = u16;

/// A set as plain data, over the 32-bit codes of a saved [`State`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SavedSet {
    Constant(bool),
    /// The codes at which membership flips, ascending; below the first, none is a member.
    Runs {
        slot: Slot,
        bounds: Vec<u32>,
    },
    /// The nodes of a BDD as `(slot, bit, low, high)`, children first and the root last. Bit 0 is
    /// the most significant. Links 0 and 1 are false and true, and link `n + 2` is node `n`.
    Diagram(Vec<(Slot, u8, u32, u32)>),
}

/// Why a [`State`] does not suit a monitor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StateError {
    Missing { formula: String },
    Unexpected { formula: String },
    Malformed { formula: String },
    RepeatedValue,
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { formula } => write!(f, "nothing is saved for `{formula}`"),
            Self::Unexpected { formula } => write!(f, "the monitor does not store `{formula}`"),
            Self::Malformed { formula } => write!(f, "what is saved for `{formula}` is malformed"),
            Self::RepeatedValue => f.write_str("a saved value has two codes"),
        }
    }
}

impl std::error::Error for StateError {}

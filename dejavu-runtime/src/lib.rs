//! What a compiled QTL monitor needs while it runs: values, time and stored relations.

#![deny(unsafe_code)]

mod agenda;
#[cfg(feature = "c")]
pub mod c;
mod cell;
mod clock;
mod context;
mod flag;
mod meter;
mod monitor;
mod number;
#[cfg(feature = "operational")]
pub mod operational;
#[cfg(feature = "phase")]
pub mod phase;
#[cfg(feature = "phase")]
pub mod pipeline;
mod relation;
mod row;
#[cfg(feature = "sets")]
mod set;
mod signature;
#[cfg(feature = "snapshot")]
pub mod snapshot;
mod state;
mod table;
mod time;
mod value;
mod verdict;

pub use agenda::Agenda;
pub use cell::{Cell, Type, at_most, less, spelling};
pub use clock::{Clock, Lifetime};
pub use context::Context;
pub use flag::Flag;
pub use meter::Meter;
pub use monitor::Monitor;
pub use number::Number;
pub use relation::{Label, Relation, RelationReport, Size};
pub use row::{KeyColumns, MOST_COLUMNS, Row};
#[cfg(feature = "sets")]
pub use set::{Codes, Column, SLOTS, Set, SetMap, SetWindow, Usage};
pub use signature::{EventSignature, Property, PropertyKeys, Signature, Storage};
pub use state::{Content, SavedSet, Slot, State, StateError};
pub use table::{DirtyRows, Edits, End, Extremum, Index, SortedIndex, Table};
pub use time::{Time, TimeError};
pub use value::{Text, Value};
pub use verdict::{Binding, EventError, Verdict, Violation};

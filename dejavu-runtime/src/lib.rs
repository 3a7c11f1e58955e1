//! What a compiled QTL monitor needs while it runs: values, time and stored relations.

#![deny(unsafe_code)]

mod agenda;
#[cfg(feature = "c")]
pub mod c;
mod context;
mod flag;
mod meter;
mod monitor;
mod number;
pub mod operational;
pub mod phase;
mod relation;
mod row;
mod set;
#[cfg(feature = "snapshot")]
pub mod snapshot;
mod state;
mod table;
mod time;
mod value;

pub use agenda::Agenda;
pub use context::{Clock, Context};
pub use flag::Flag;
pub use meter::Meter;
pub use monitor::{
    Binding, EventError, EventSignature, Label, Monitor, Property, Signature, Verdict, Violation,
};
pub use number::{Number, at_most, less};
pub use relation::{Content, Relation, Size};
pub use row::Row;
pub use set::{Codes, Column, SLOTS, SavedSet, Set, SetMap, SetWindow, Slot, Usage};
pub use state::{RelationReport, State, StateError};
pub use table::{Edits, End, Lifetime, Suspects, Table};
pub use time::{Time, TimeError};
pub use value::{Text, Value};

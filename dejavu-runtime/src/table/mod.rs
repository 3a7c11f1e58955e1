//! Finite relations.

mod edits;
mod extremum;
mod group;
mod index;
mod rows;
mod saving;
mod sorted;
mod window;

pub use edits::{DirtyRows, Edits};
pub use extremum::Extremum;
pub use index::Index;
pub use rows::Table;
pub use sorted::{End, SortedIndex};

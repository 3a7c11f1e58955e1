//! The passes after those of `history` and `storage`. `pipeline.rs` has their order.

pub mod assemble;
pub mod checks;
pub mod draft;
pub mod groups;
pub mod indexes;
mod labels;
mod needs;
mod points;
pub mod prune;
pub mod schedule;
pub mod sets;
pub mod shorten;
mod sleep;
pub mod types;
pub mod updates;
mod wording;

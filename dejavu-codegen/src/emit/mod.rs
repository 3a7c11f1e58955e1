//! Writes a plan as Rust.

pub mod docs;
mod events;
mod expressions;
mod format;
mod items;
mod module;
mod scope;
mod shared;
mod state;
mod statements;

pub use format::format;
pub use module::monitor;

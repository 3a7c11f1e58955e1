//! What the compiler is tested against: a naive evaluator, and random specs and traces.
//!
//! This crate reads the tree as it is written, and shares nothing with the resolver, the planner or the
//! runtime.

pub mod corpus;
mod draft;
mod evaluate;
mod expand;
pub mod generate;
mod guards;
mod scratch;
mod shrink;
mod trace;
mod values;

pub use evaluate::{Assignment, Oracle};
pub use guards::must_accept;
pub use scratch::Scratch;
pub use shrink::shrink;
pub use trace::{Case, Event, Fault};

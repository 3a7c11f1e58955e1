//! Turns a checked spec into a plan, and interprets the plan or emits it as Rust.

pub mod dot;
pub mod package;

//! Turns the core formula into a verified [`Plan`], and interprets plans.
//!
//! `pipeline.rs` has the passes in their order, and is the place to start reading.

#![forbid(unsafe_code)]

mod history;
mod interpret;
mod names;
mod passes;
mod pipeline;
pub mod plan;
mod query;
mod resume;
mod storage;
mod strategy;

pub use interpret::Interpreter;
pub use names::{RUST_KEYWORDS, UniqueNames};
pub use pipeline::{compile, compile_properties, compile_with, plan};
pub use plan::Plan;
pub use resume::plan_for_snapshot;
pub use strategy::{Layouts, STORAGE_EDITION, Strategy};

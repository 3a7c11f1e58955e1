//! Writes a [plan](dejavu_planner::Plan) as Rust, and packages it as a crate or a module.

pub mod dot;
pub mod emit;
mod names;
pub mod package;

pub use package::{Report, SpecFile, compile_spec};

//! Compiles formulas over stored relations into conditions, loops and computations on sets.
//!
//! This is one recursive descent, whose methods are sorted into files by what they produce.

mod compiler;
mod conditions;
mod counting;
mod generators;
mod search;
mod sets;
mod views;

pub use compiler::{Compiled, Compiler, Goal, Unlistable, forced_pins, operand, operands};

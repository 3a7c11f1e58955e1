//! Reads QTL text into a checked syntax tree.

pub mod ast;
mod diagnostic;

pub use diagnostic::{Diagnostic, Label, Severity};

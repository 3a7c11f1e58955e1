//! Turns a checked spec into a plan, and interprets the plan or emits it as Rust.
//!
//! Data flows one way: [`lower`] gives the core [`formula`], the planner gives a [`Plan`], and
//! [`Interpreter`] and [`emit`] follow it.

pub mod dot;
pub mod emit;
pub mod formula;
mod interpret;
pub mod lower;
mod names;
pub mod package;
mod plan;
mod planner;

pub use interpret::Interpreter;
pub use names::UniqueNames;
pub use package::{Report, SpecFile, compile_spec};
pub use plan::{Plan, RelationId};
pub use planner::Layouts;

use dejavu_syntax::{Diagnostic, Spec};

/// Plans a spec, or says which of its orderings cannot be evaluated.
pub fn compile(spec: &Spec) -> Result<Plan, Vec<Diagnostic>> {
    compile_with(spec, Layouts::Best)
}

/// Like [`compile`], with a choice of layouts.
pub fn compile_with(spec: &Spec, layouts: Layouts) -> Result<Plan, Vec<Diagnostic>> {
    planner::plan(spec, &lower::lower(spec)?, layouts).map_err(|error| vec![error])
}

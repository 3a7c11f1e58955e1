//! The operational language: a first phase that computes on events before a spec judges them.
//!
//! Text is parsed into a syntax tree and checked into a typed [`Program`], which [`Interpreter`]
//! runs and [`emit`] writes as Rust. Both take their rules from [`dejavu_runtime::operational`].
//!
//! ```
//! use dejavu_runtime::{Time, phase::Pipeline};
//!
//! let spec = dejavu_syntax::parse("prop slow : ! speeding(\"true\")").spec.unwrap();
//! let source = "on speed(kmh: int) output speeding(kmh > 50)";
//! let program = dejavu_operational::compile(source, &spec).program.unwrap();
//! let phase = dejavu_operational::Interpreter::new(program.into());
//! let monitor = dejavu_planner::Interpreter::new(dejavu_planner::compile(&spec).unwrap().into());
//! let mut pipeline = Pipeline::new(phase, monitor);
//! assert_eq!(pipeline.feed("speed", &["72"], Time::ZERO).unwrap()[0].property, "slow");
//! ```

#![forbid(unsafe_code)]

mod ast;
mod check;
mod emit;
mod file;
mod interpret;
pub mod limits;
mod parse;
mod program;

pub use emit::emit;
pub use file::{ProgramFile, compile_spec};
pub use interpret::Interpreter;
pub use program::Program;

use dejavu_syntax::{Diagnostic, Findings, Spec};

/// What [`compile`] found.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// `None` exactly if one of the diagnostics is an error.
    pub program: Option<Program>,
    /// Errors and then warnings, each in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses a program, and checks it by itself and against the spec that will get its outputs.
pub fn compile(source: &str, spec: &Spec) -> Compiled {
    let mut findings = Findings::default();
    let document = parse::document(source, &mut findings);
    let program = check::check(source, &document, spec, &mut findings);
    let program = (!findings.has_errors()).then_some(program);
    Compiled { program, diagnostics: findings.into_sorted() }
}

//! Reads QTL text into a checked syntax tree.
//!
//! ```
//! let source = "prop opened : Forall f . close(f) -> P open(f)";
//! let spec = dejavu_syntax::parse(source).spec.unwrap();
//! assert_eq!(spec.events[0].to_string(), "close(f)");
//! ```

pub mod ast;
mod check;
mod diagnostic;
mod fingerprint;
pub mod limits;
mod parse;
mod print;
mod query;
mod render;

pub use ast::Spec;
pub use check::did_you_mean;
pub use diagnostic::{Diagnostic, Findings, Label, Severity};
pub use fingerprint::fingerprint_of;
pub use render::render;

/// What [`parse`] found.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// `None` exactly if one of the diagnostics is an error.
    pub spec: Option<Spec>,
    /// Errors and then warnings, each in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses and checks a spec.
pub fn parse(source: &str) -> Parsed {
    if source.len() > limits::MAX_SOURCE_BYTES {
        return Parsed { spec: None, diagnostics: vec![limits::source_too_long()] };
    }
    let mut findings = diagnostic::Findings::default();
    let document = parse::document(source, &mut findings);
    let events = check::check(&document, &mut findings);
    let spec = (!findings.has_errors()).then(|| Spec::new(source, document, events));
    Parsed { spec, diagnostics: findings.into_sorted() }
}

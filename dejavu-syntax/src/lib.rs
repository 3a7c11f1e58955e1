//! Reads QTL text into a checked and resolved tree.
//!
//! ```
//! let source = "prop opened : Forall f . close(f) -> P open(f)";
//! let spec = dejavu_syntax::parse(source).spec.unwrap();
//! assert_eq!(spec.events[0].to_string(), "close(f)");
//! ```

pub mod ast;
mod diagnostic;
mod fingerprint;
mod label;
pub mod limits;
mod parse;
mod print;
mod render;
mod resolve;
mod spec;
mod suggest;
pub mod tree;

pub use diagnostic::{Diagnostic, Findings, Label, Severity};
pub use fingerprint::{Fingerprint, fingerprint_of};
pub use label::dot_label;
pub use render::render;
pub use spec::{Parsed, Spec, parse};
pub use suggest::did_you_mean;

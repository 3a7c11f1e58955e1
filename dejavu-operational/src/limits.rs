//! The limits on a program. Later passes rely on them to recurse over expressions.

use dejavu_syntax::Diagnostic;
use dejavu_syntax::ast::Span;
pub use dejavu_syntax::limits::MAX_SOURCE_BYTES;

/// How deep brackets nest, and how deep operators do.
pub const MAX_DEPTH: usize = 64;
/// The assignments with keys in one clause.
pub const MAX_KEYED_ASSIGNMENTS: usize = 64;

pub(crate) fn source_too_long() -> Diagnostic {
    Diagnostic::error("the operational program is larger than the limit of 1 MiB")
        .hint("check that this is the program and not the trace")
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("the expression nests more than {MAX_DEPTH} levels deep"))
        .label(span, "the limit is passed here")
        .hint("each operator, bracket and call is a level; assign a part to a variable")
}

pub(crate) fn too_many_keyed_assignments(span: Span) -> Diagnostic {
    let message = format!("a clause has more than {MAX_KEYED_ASSIGNMENTS} assignments with keys");
    Diagnostic::error(message)
        .label(span, "the limit is passed here")
        .hint("compute in variables without keys, and assign each key once")
}

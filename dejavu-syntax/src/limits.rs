//! The limits on a spec. Later passes rely on them to recurse over the tree and to expand macros.

use crate::Diagnostic;
use crate::ast::Span;
pub use crate::diagnostic::MAX_DIAGNOSTICS;

/// The bytes in a spec.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// The bytes in a name or a constant.
pub const MAX_TEXT_BYTES: usize = 4096;
/// How deep operators and macro calls nest, with macros expanded.
pub const MAX_DEPTH: usize = 200;
/// The operators, calls and arguments in a spec, with macros expanded.
pub const MAX_SIZE: usize = 100_000;
/// The variables in scope at once, with macros expanded.
pub const MAX_VARIABLES: usize = 64;

/// The error for a spec above [`MAX_SOURCE_BYTES`], for callers that stop reading there.
pub fn source_too_long() -> Diagnostic {
    Diagnostic::error("the spec is larger than the limit of 1 MiB")
        .hint("check that this is the spec and not the trace, or split it into several specs")
}

pub(crate) fn text_too_long(span: Span) -> Diagnostic {
    Diagnostic::error(format!("a name or constant is longer than {MAX_TEXT_BYTES} bytes"))
        .label(Span { end: span.start, ..span }, "it starts here")
        .hint("use a shorter one")
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("the formula nests more than {MAX_DEPTH} levels deep"))
        .label(span, "the limit is passed here")
        .hint("each operator, bracket and macro call is a level; a chain of `&` or `|` is only one")
}

pub(crate) fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error(format!("the spec has more than {MAX_SIZE} parts with macros expanded"))
        .label(span, "the limit is passed in this definition")
        .hint("each call of a macro copies its body; a rule after `where` is not copied")
}

pub(crate) fn too_many_variables(span: Span) -> Diagnostic {
    Diagnostic::error(format!("more than {MAX_VARIABLES} variables are in scope at once"))
        .label(span, "the limit is passed here")
        .hint("put each quantifier around only the part that uses its variable")
}

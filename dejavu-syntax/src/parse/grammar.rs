//! The parser that pest makes of `qtl.pest`.

use crate::diagnostic::Diagnostic;
use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "parse/qtl.pest"]
pub struct Grammar;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The start of `text` that `rule` matches, which is empty if there is none.
pub fn matched(rule: Rule, text: &str) -> &str {
    Grammar::parse(rule, text).map_or("", |pairs| pairs.as_str())
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && matched(Rule::number, text) == text
}

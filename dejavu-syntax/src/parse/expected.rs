//! Puts the grammar's failures into words.

use super::grammar::{Rule, is_number, matched};
use crate::Diagnostic;
use crate::ast::Span;
use pest::error::{Error, ErrorVariant, InputLocation};

const ITEM: &str = "`prop`, `pred` or `event`";
const FORMULA: &str = "a formula";
const OPERATOR: &str = "an operator";
const TERM: &str = "a variable or a constant";

/// Explains why the item at `start` did not parse, and says where it failed.
pub fn explain(error: &Error<Rule>, source: &str, start: usize) -> (usize, Diagnostic) {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let (before, rest) = source.split_at(start + offset);
    let found = matched(Rule::token, rest);
    let span = Span { start: before.len(), end: before.len() + found.len() };
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } if offset > 0 => describe(positives),
        _ => ITEM,
    };
    let diagnostic = if rest.starts_with("/*") {
        Diagnostic::error("this comment is never closed").label(span, "").hint("end it with `*/`")
    } else if found.starts_with('"') && matched(Rule::string, rest).is_empty() {
        Diagnostic::error("this string is never closed")
            .label(span, "")
            .hint("end it with `\"` on the same line")
    } else if offset > 0 && matched(Rule::debris, rest).is_empty() {
        let end = before.trim_end().len();
        let next = if found.is_empty() { "the end of the spec" } else { "the next definition" };
        Diagnostic::error(format!("expected {expected}, found {next}"))
            .label(Span { start: end, end }, "")
            .hint(general_hint(expected))
    } else {
        let shown: String = found.chars().take(40).collect();
        Diagnostic::error(format!("expected {expected}, found `{shown}`"))
            .label(span, "")
            .hint(hint(expected, before.trim_end(), found, rest))
    };
    (span.start, diagnostic)
}

/// The likeliest need among the tokens that could have come next.
fn describe(possible: &[Rule]) -> &'static str {
    let descriptions = [
        (Rule::not, FORMULA),
        (Rule::and, OPERATOR),
        (Rule::string, TERM),
        (Rule::name, "a name"),
        (Rule::head, "a name"),
        (Rule::rule_item, "a rule"),
        (Rule::item_end, "`,` or the next definition"),
        (Rule::defined_as, "`:=`"),
        (Rule::right_paren, "`,` or `)`"),
        (Rule::colon, "`:`"),
        (Rule::dot, "`.`"),
        (Rule::number, "a number"),
        (Rule::right_bracket, "`]`"),
    ];
    let first = descriptions.into_iter().find(|(rule, _)| possible.contains(rule));
    first.map_or("a time bound", |(_, description)| description)
}

/// `rest` starts with the token `found`.
fn hint(expected: &str, before: &str, found: &str, rest: &str) -> String {
    let is_constant = is_number(found) || found.starts_with('"');
    let hint = match (expected, found) {
        (TERM, "true" | "false") => return format!("as a value, write `\"{found}\"`"),
        (TERM | FORMULA | "a name", _) if !matched(Rule::reserved, found).is_empty() => {
            return format!("`{found}` is a reserved word, and cannot be a name");
        }
        (_, "'" | "“" | "”") => "strings stand in straight double quotes",
        (_, "#") => "comments start with `//`",
        (FORMULA, "&" | "|") | (TERM, "=") if before.ends_with(found) => {
            return format!("write a single `{found}`");
        }
        (OPERATOR, "and" | "AND" | "∧") => "write `&`",
        (OPERATOR, "or" | "OR" | "∨") => "write `|`",
        (OPERATOR, "implies" | "→") => "write `->`",
        (TERM, ">") if before.ends_with('=') => "an implication is written `->`",
        (OPERATOR, "=") if rest.starts_with("=>") => "an implication is written `->`",
        (OPERATOR, "]") => "an interval ends with `)`, as in `[p, q)`",
        (OPERATOR, ":=") => "rules follow `where`, with a `,` between them",
        (FORMULA, _) if is_constant => "a comparison starts with its variable, as in `x > 5`",
        (TERM, _) if found.starts_with(|c: char| c.is_ascii_digit()) => {
            "a number is like `-1.5e3`, with at most four digits of exponent; put other text in quotes"
        }
        _ => general_hint(expected),
    };
    hint.into()
}

fn general_hint(expected: &str) -> &'static str {
    match expected {
        FORMULA => "a formula starts with a name, a quantifier, `!`, `@`, `P`, `H`, `(` or `[`",
        OPERATOR => "join formulas with `&`, `|`, `->`, `<->` or `S`, and rules with `,`",
        TERM => "a constant is a number, or text in double quotes",
        "a name" => "a name has letters, digits and `_`, and does not start with a digit",
        "a rule" | "`:=`" => "a rule is written `name(x) := formula`",
        "`,` or `)`" => "put `,` between arguments, and `)` after the last",
        "`:`" => "a property is written `prop name : formula`",
        "`.`" => "a quantifier binds one variable, as in `Forall x . Forall y . formula`",
        "a number" | "`]`" | "a time bound" => "a time bound is written `[<=10]` or `[>10]`",
        _ => {
            "a spec consists of `event name(x)`, `pred name(x) = formula` and `prop name : formula`"
        }
    }
}

//! Puts the grammar's failures into words.

use super::grammar::{Rule, matched};
use dejavu_syntax::Diagnostic;
use dejavu_syntax::ast::Span;
use pest::error::{Error, ErrorVariant, InputLocation};

/// What was expected, and the general hint.
type Need = (&'static str, &'static str);

const STATEMENT: Need = (
    "`initiate`, `on`, `output` or an assignment",
    "a clause is `on event(x: int)`, assignments such as `y: int := x + 1`, and `output event(y)`",
);
const VALUE: Need =
    ("a value", "a value starts with a name, a number, a string, `@`, `!`, `-` or `(`");
const OPERATOR: Need = ("an operator", "join values with operators such as `+`, `==` or `&&`");
const CLOSING: &str = "put `,` between the parts, and close the bracket after the last";
const TYPED: &str = "every parameter and assignment has a type, as in `x: int := 1`";
const CALL: &str = "an event is written `name(x, y)`, or `name()` if it has no values";

/// For each token that could have come next, the need that it stands for. The first that fits counts.
const NEEDS: [(Rule, Need); 16] = [
    (Rule::prefix, VALUE),
    (Rule::name, VALUE),
    (Rule::skip_word, ("an event, `ite` or `skip`", CALL)),
    (Rule::event, ("the name of an event", CALL)),
    (Rule::colon, ("`:` and a type", TYPED)),
    (Rule::type_name, ("a type", TYPED)),
    (Rule::word, ("a name", "a name has letters, digits and `_`, and does not start with a digit")),
    (Rule::defined_as, ("`:=`", "an assignment is written `x: int := 1`")),
    (Rule::right_paren, ("`,` or `)`", CLOSING)),
    (Rule::right_bracket, ("`,` or `]`", CLOSING)),
    (Rule::infix, OPERATOR),
    (Rule::statement_end, STATEMENT),
    (Rule::comma, ("`,`", "a choice is written `ite(condition, event(x), skip)`")),
    (Rule::left_bracket, ("`[`", "a list is written `x in [1, 2]`")),
    (Rule::left_paren, ("`(`", CALL)),
    (Rule::declaration, ("a parameter", TYPED)),
];

/// Explains why the statement at `start` did not parse, and says where its sound part ends.
pub fn explain(error: &Error<Rule>, source: &str, start: usize) -> (usize, Diagnostic) {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let (before, rest) = source.split_at(start + offset);
    let found = matched(Rule::token, rest);
    let span = Span { start: before.len(), end: before.len() + found.len() };
    let (expected, general_hint) = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } if offset > 0 => need(positives),
        _ => STATEMENT,
    };
    let end = before.trim_end().len().max(start);
    let is_next = before[end..].contains('\n') && !matched(Rule::restart, rest).is_empty();
    let diagnostic = if found.starts_with("/*") {
        let span = Span { end: span.start + 2, ..span };
        Diagnostic::error("this comment is never closed").label(span, "").hint("end it with `*/`")
    } else if found.starts_with('"') && matched(Rule::string, rest).is_empty() {
        let error = Diagnostic::error("this string is never closed").label(span, "");
        error.hint("end it with `\"` on the same line")
    } else if found.is_empty() || is_next {
        let next = if is_next { "the next statement" } else { "the end of the program" };
        let error = Diagnostic::error(format!("expected {expected}, found {next}"));
        error.label(Span { start: end, end }, "").hint(general_hint)
    } else {
        Diagnostic::error(format!("expected {expected}, found `{found:.40}`"))
            .label(span, "")
            .hint(hint(expected, before.trim_end(), found).unwrap_or(general_hint))
    };
    (end, diagnostic)
}

fn need(possible: &[Rule]) -> Need {
    // The grammar names a rule, and not its tokens, where all of them fail at its start.
    let token = |rule: &Rule| match rule {
        Rule::expression | Rule::operand => Rule::prefix,
        Rule::skip | Rule::emission => Rule::skip_word,
        Rule::arguments if possible.len() == 1 => Rule::left_paren,
        other => *other,
    };
    let is_possible = |wanted| possible.iter().map(token).any(|rule| rule == wanted);
    NEEDS.into_iter().find(|(rule, _)| is_possible(*rule)).map_or(STATEMENT, |(_, need)| need)
}

fn hint(expected: &str, before: &str, found: &str) -> Option<&'static str> {
    Some(match found {
        "'" | "“" | "”" => "strings stand in straight double quotes",
        "#" => "comments start with `//`",
        "&" | "and" | "AND" => "write `&&`",
        "|" | "or" | "OR" => "write `||`",
        "=" if !["`:=`", "`:` and a type"].contains(&expected) => "equality is written `==`",
        "*" if before.ends_with('*') => "a power is written `^^`",
        "?" | "if" | "else" => "a choice is written `ite(condition, a, b)`",
        _ => return None,
    })
}

//! Text from specs and traces, made short and inert. The templates escape it for their markup.

use dejavu_syntax::Spec;
use dejavu_syntax::ast::Span;
use std::borrow::Borrow;

/// In characters.
const LONGEST_VALUE: usize = 120;
const LONGEST_LINE: usize = 600;

fn clipped(text: &str, limit: usize) -> String {
    let (kept, cut) =
        text.split_at(text.char_indices().nth(limit).map_or(text.len(), |(at, _)| at));
    // XML has no way to write these two.
    let kept = dejavu_driver::printable(kept).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    if cut.is_empty() { kept } else { kept + "…" }
}

pub fn line(text: &str) -> String {
    clipped(text, LONGEST_LINE)
}

pub fn lines(text: &str) -> Vec<String> {
    text.lines().map(|text| line(&text.replace('\t', "    "))).collect()
}

pub fn message(text: &str) -> String {
    lines(text).join("\n")
}

/// What a run did not judge, if anything.
pub fn losses(bad_events: i64, gaps: i64) -> Option<String> {
    let skipped = (bad_events > 0).then(|| counted(bad_events, "bad event") + " skipped");
    let lost = (gaps > 0).then(|| counted(gaps, "gap") + " where input may have been lost");
    skipped.into_iter().chain(lost).reduce(|a, b| format!("{a}, and {b}"))
}

/// In quotes where it could be mistaken for something else. `None` is any unseen value.
pub fn value(text: Option<&str>) -> String {
    let Some(text) = text else { return "*".into() };
    let shown = clipped(text, LONGEST_VALUE);
    let is_plain = !text.is_empty() && !text.contains([' ', ',', '(', ')', '*', '"']);
    if is_plain { shown } else { format!("\"{}\"", shown.replace('"', "\\\"")) }
}

/// `name(a, b)`
pub fn event(name: &str, values: &[impl AsRef<str>]) -> String {
    let values: Vec<_> = values.iter().map(|text| value(Some(text.as_ref()))).collect();
    let name = value(Some(name));
    if values.is_empty() { name } else { line(&format!("{name}({})", values.join(", "))) }
}

/// `x = a, y = b`
pub fn bindings<'a>(bindings: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let bindings: Vec<_> =
        bindings.map(|(name, text)| format!("{name} = {}", value(text))).collect();
    line(&bindings.join(", "))
}

/// `file:line`, or nothing for an event that came from no file.
pub fn place(file: &str, number: u64) -> String {
    if file.is_empty() { String::new() } else { format!("{}:{number}", line(file)) }
}

/// `1,000,000`
pub fn count(number: impl Borrow<i64>) -> String {
    let number = *number.borrow();
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// `1 event`, `2 events`
pub fn counted(number: impl Borrow<i64>, noun: &str) -> String {
    let number = *number.borrow();
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A part of a spec, with the `//` lines directly above it.
pub fn with_comment(spec: &Spec, span: Span) -> &str {
    let before = spec.source[..span.start].trim_end_matches([' ', '\t']);
    let comment =
        before.split_inclusive('\n').rev().take_while(|it| it.trim_start().starts_with("//"));
    spec.source[before.len() - comment.map(str::len).sum::<usize>()..span.end].trim_start()
}

//! The static checks. Each file answers one question.

mod calls;
mod events;
mod names;
mod orderings;
mod variables;

use crate::Diagnostic;
use crate::ast::Head;
use crate::diagnostic::Findings;
use crate::parse::Document;

/// Checks `document`, and returns its events.
pub(crate) fn check(document: &Document<'_>, findings: &mut Findings) -> Vec<Head> {
    names::check(document, findings);
    variables::check(document, findings);
    let usage = calls::check(document, findings);
    let events = events::check(document, &usage.events, findings);
    if usage.is_complete {
        warn_of_unused(document, &usage, findings);
    }
    events
}

fn warn_of_unused(document: &Document<'_>, usage: &calls::Usage<'_>, findings: &mut Findings) {
    let events = document.declarations.iter().map(|head| ("event", &head.name));
    let events = events.filter(|(_, name)| !usage.events.contains_key(name.text.as_str()));
    let macros = document.macros.iter().map(|definition| ("macro", &definition.head.name));
    let macros = macros.filter(|(_, name)| !usage.macros.contains(name.text.as_str()));
    for (kind, name) in events.chain(macros) {
        findings.add(
            Diagnostic::warning(format!("the {kind} `{name}` is never used"))
                .label(name.span, "")
                .hint("use it in a property, or remove it"),
        );
    }
    if document.properties.is_empty() {
        findings.add(
            Diagnostic::warning("the spec has no property, so every trace passes")
                .hint("add one with `prop name : formula`"),
        );
    }
}

/// A hint that offers the candidate which `name` most likely misspells.
pub fn did_you_mean<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    const LONGEST: usize = 64;
    let tolerance = (name.len() / 3).min(2);
    let close = candidates
        .filter(|other| name.len() <= LONGEST && other.len().abs_diff(name.len()) <= tolerance)
        .map(|other| (strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= tolerance);
    close.min().map(|(_, other)| format!("did you mean `{other}`?"))
}

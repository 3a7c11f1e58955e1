//! Checks a syntax tree, and builds the program as it goes.
//!
//! A function that returns `None` has reported why, or has met something that was reported before.

mod calls;
mod clause;
mod constants;
mod expression;
mod outputs;
mod variables;

use crate::ast::Document;
use crate::program::Program;
use clause::ClauseChecker;
use dejavu_syntax::ast::{Head, Span};
use dejavu_syntax::{Diagnostic, Findings, Spec};
use foldhash::HashMap;
use variables::Variables;

/// The program means nothing if `findings` has errors.
pub fn check(
    source: &str,
    document: &Document<'_>,
    spec: &Spec,
    findings: &mut Findings,
) -> Program {
    let events = spec.events.iter().map(|event| (event.name.text.as_str(), event)).collect();
    let line_ends = source.match_indices('\n').map(|(at, _)| at).collect();
    let mut variables = Variables::declare(document, findings);
    let context = Context { source, line_ends, spec, events };
    refuse_repeated_clauses(document, findings);
    let mut clauses = Vec::new();
    for clause in &document.clauses {
        clauses.extend(ClauseChecker::new(&context, &mut variables, findings).check(clause));
    }
    if !findings.has_errors() {
        variables.warn_of_unread(findings);
        if clauses.is_empty() {
            let warning = Diagnostic::warning("the program has no clause, so it changes no event");
            findings.add(warning.hint("add one with `on event(x: int)` and `output event(x)`"));
        }
    }
    let variables = variables.into_list();
    for clause in &mut clauses {
        clause.stores.retain(|store| variables[store.variable].is_kept);
    }
    Program { source: source.into(), fingerprint: document.fingerprint, variables, clauses }
}

/// What all clauses share.
struct Context<'a> {
    source: &'a str,
    line_ends: Vec<usize>,
    spec: &'a Spec,
    events: HashMap<&'a str, &'a Head>,
}

impl Context<'_> {
    fn text(&self, span: Span) -> &str {
        &self.source[span.start..span.end]
    }

    fn line(&self, span: Span) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }
}

fn refuse_repeated_clauses(document: &Document<'_>, findings: &mut Findings) {
    let mut first = HashMap::default();
    for event in document.clauses.iter().filter_map(|clause| clause.event.as_ref()) {
        let earlier = *first.entry(&event.text).or_insert(event.span);
        if earlier != event.span {
            let error = Diagnostic::error(format!("`{event}` has two clauses"));
            let error = error.label(event.span, "the second").label(earlier, "the first");
            findings.add(error.hint("join them; a clause may have several outputs"));
        }
    }
}

/// `1 key`, `2 keys`
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Like collecting into an `Option`, but every item gets its turn to report.
fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

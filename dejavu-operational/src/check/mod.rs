//! Checks a syntax tree, and builds the program as it goes.
//!
//! A function that returns `None` has reported why, or has met something that was reported before.

mod calls;
mod clause;
mod constants;
mod context;
mod expression;
mod outputs;
mod variables;

use crate::ast::Document;
use crate::program::Program;
use clause::ClauseChecker;
use context::Context;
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
    let mut variables = Variables::declare(document, findings);
    let context = Context::new(source, spec);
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

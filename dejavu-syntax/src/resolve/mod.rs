//! From the parser's items to the resolved tree, with every static check on the way.

mod events;
mod expand;
mod names;
mod orderings;
mod scope;

use crate::ast::Head;
use crate::diagnostic::{Diagnostic, Findings};
use crate::parse::Document;
use crate::tree::{Callee, FormulaKind, Property, Target};
use expand::Expanded;
use std::collections::HashMap;

/// The events and the properties of a document, or `None` if `findings` has an error.
pub(crate) fn resolve(
    document: &Document<'_>,
    findings: &mut Findings,
) -> Option<(Vec<Head>, Vec<Property>)> {
    names::check(document, findings);
    let expanded = expand::expand(document, findings);
    for property in expanded.properties.iter().chain(&expanded.uncalled) {
        orderings::check(property, findings);
    }
    let events = events::check(document, &expanded.events, findings);
    if expanded.is_complete {
        warn_of_unused(document, &expanded, findings);
    }
    if findings.has_errors() {
        return None;
    }
    let mut properties = expanded.properties;
    number_events(&mut properties, &events);
    properties.iter_mut().for_each(Property::define_binders);
    Some((events, properties))
}

/// Undeclared events have no order until all properties have been read.
fn number_events(properties: &mut [Property], events: &[Head]) {
    let positions: HashMap<_, _> = events.iter().map(|head| &head.name.text).zip(0..).collect();
    for formula in properties.iter_mut().flat_map(Property::formulas_mut) {
        formula.for_each_mut(&mut |part| {
            if let FormulaKind::Call { callee, .. } = &mut part.kind
                && let Callee { name, target: Target::Event(event) } = callee
            {
                *event = positions[&name.text];
            }
        });
    }
}

fn warn_of_unused(document: &Document<'_>, usage: &Expanded<'_>, findings: &mut Findings) {
    let events = document.items.declarations.iter().map(|head| ("event", &head.name));
    let events = events.filter(|(_, name)| !usage.events.contains_key(name.text.as_str()));
    let macros = document.items.macros.iter().map(|definition| ("macro", &definition.head.name));
    let macros = macros.filter(|(_, name)| !usage.macros.contains(name.text.as_str()));
    for (kind, name) in events.chain(macros) {
        findings.add(
            Diagnostic::warning(format!("the {kind} `{name}` is never used"))
                .label(name.span, "")
                .hint("use it in a property, or remove it"),
        );
    }
    if document.items.properties.is_empty() {
        findings.add(
            Diagnostic::warning("the spec has no property, so there is nothing to check")
                .hint("add one with `prop name : formula`"),
        );
    }
}

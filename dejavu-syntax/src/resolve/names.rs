//! Is any name defined twice?

use crate::Diagnostic;
use crate::ast::{Head, Name};
use crate::diagnostic::Findings;
use crate::parse::Document;
use std::collections::HashMap;

pub fn check(document: &Document<'_>, findings: &mut Findings) {
    let macros = document.items.macros.iter().map(|definition| &definition.head);
    let mut heads: Vec<_> = document.items.declarations.iter().chain(macros).collect();
    heads.sort_by_key(|head| head.name.span);
    let globals = distinct_heads(&heads, findings);
    distinct(
        document.items.properties.iter().map(|property| &property.name),
        defined_twice,
        findings,
    );
    for property in &document.items.properties {
        let rules: Vec<_> = property.rules.iter().map(|rule| &rule.head).collect();
        for (text, rule) in distinct_heads(&rules, findings) {
            if let Some(global) = globals.get(text) {
                findings.add(defined_twice(rule, global));
            }
        }
    }
}

fn distinct_heads<'a>(heads: &[&'a Head], findings: &mut Findings) -> HashMap<&'a str, &'a Name> {
    for head in heads {
        distinct(head.parameters.iter(), repeated_parameter, findings);
    }
    distinct(heads.iter().map(|head| &head.name), defined_twice, findings)
}

/// Reports each repetition, and returns the first of each name.
fn distinct<'a>(
    names: impl Iterator<Item = &'a Name>,
    report: fn(&Name, &Name) -> Diagnostic,
    findings: &mut Findings,
) -> HashMap<&'a str, &'a Name> {
    let mut firsts = HashMap::new();
    for name in names {
        let first = *firsts.entry(name.text.as_str()).or_insert(name);
        if first.span != name.span {
            findings.add(report(name, first));
        }
    }
    firsts
}

fn defined_twice(name: &Name, other: &Name) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is defined twice"))
        .label(name.span, "")
        .label(other.span, "also defined here")
        .hint("rename or remove one of them")
}

fn repeated_parameter(name: &Name, first: &Name) -> Diagnostic {
    Diagnostic::error(format!("the parameter `{name}` is repeated"))
        .label(name.span, "")
        .label(first.span, "first named here")
        .hint("give each parameter its own name; a call may pass one variable twice")
}

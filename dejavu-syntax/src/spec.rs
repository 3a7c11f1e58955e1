//! A spec that passed every check.

use crate::ast::{self, Head, Items, Span};
use crate::diagnostic::{Diagnostic, Findings};
use crate::limits;
use crate::parse::{self, Rule, matched};
use crate::resolve::resolve;
use crate::tree::{Formula, Property};
use std::collections::HashSet;

#[derive(Clone, Debug)]
pub struct Spec {
    pub source: String,
    /// The declared events or, where none is declared, those that formulas mention.
    /// An undeclared event has distinct parameter names taken from the variables at its uses.
    pub events: Vec<Head>,
    pub properties: Vec<Property>,
    pub written: Items,
    line_ends: Vec<usize>,
}

/// What [`parse()`] found.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// `None` exactly if one of the diagnostics is an error.
    pub spec: Option<Spec>,
    /// Errors and then warnings, each in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses, checks and resolves a spec.
pub fn parse(source: &str) -> Parsed {
    if source.len() > limits::MAX_SOURCE_BYTES {
        return Parsed { spec: None, diagnostics: vec![limits::source_too_long()] };
    }
    let mut findings = Findings::default();
    let document = parse::document(source, &mut findings);
    let spec = resolve(&document, &mut findings).map(|(events, properties)| Spec {
        source: source.into(),
        events,
        properties,
        written: document.items,
        line_ends: source.match_indices('\n').map(|(at, _)| at).collect(),
    });
    Parsed { spec, diagnostics: findings.into_sorted() }
}

impl Spec {
    pub fn text(&self, span: Span) -> &str {
        &self.source[span.start..span.end]
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }

    /// A property and the macros that it calls, whatever their layout and comments.
    pub fn definition(&self, property: usize) -> String {
        let reached = self.properties[property].reached().into_iter();
        let called: HashSet<_> = reached.filter_map(Formula::macro_name).collect();
        let macros = self.written.macros.iter().filter(|it| called.contains(&*it.head.name.text));
        let ast::Property { name, formula, rules, .. } = &self.written.properties[property];
        let rules = rules.iter().enumerate().map(|(at, rule)| {
            format!("{} {} := {}", if at == 0 { " where" } else { "," }, rule.head, rule.body)
        });
        let macros = macros.map(|it| format!("pred {} = {}\n", it.head, it.body));
        macros.chain([format!("prop {name} : {formula}")]).chain(rules).collect()
    }

    /// The first time bound that one of `properties` reaches, such as `P[<=5]`, and its line.
    pub fn first_time_bound(&self, properties: &[Property]) -> Option<(String, usize)> {
        let reached = properties.iter().flat_map(Property::reached);
        let bounded = reached.filter(|formula| formula.bound().is_some());
        let first = bounded.min_by_key(|formula| self.operator_start(formula))?;
        let start = self.operator_start(first);
        Some((first.operator(), self.line(Span { start, end: start })))
    }

    fn operator_start(&self, formula: &Formula) -> usize {
        let from = match formula.operands()[..] {
            [left, _] => left.span.end,
            _ => formula.span.start,
        };
        from + matched(Rule::lead_in, &self.source[from..]).len()
    }
}

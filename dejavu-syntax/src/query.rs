//! Questions about a checked spec.

use crate::ast::{Callee, Formula, FormulaKind, Global, Head, Property, Span, Spec};
use crate::parse::{Document, Rule, matched};
use std::collections::{BTreeSet, HashSet};

impl Spec {
    pub(crate) fn new(source: &str, document: Document<'_>, events: Vec<Head>) -> Self {
        let Document { declarations, macros, properties, .. } = document;
        let event_names = events.iter().zip((0..).map(Global::Event));
        let macro_names = macros.iter().map(|m| &m.head).zip((0..).map(Global::Macro));
        let globals = event_names.chain(macro_names).map(|(head, at)| (head.name.text.clone(), at));
        Self {
            source: source.into(),
            globals: globals.collect(),
            declares_events: !declarations.is_empty(),
            events,
            macros,
            properties,
        }
    }

    /// Resolves a call reached from `property`, whose rules are also visible inside macros.
    pub fn callee<'a>(&'a self, property: &Property, name: &str) -> Option<Callee<'a>> {
        if let Some(rule) = property.rules.iter().position(|rule| rule.head.name.text == name) {
            return Some(Callee::Rule(rule));
        }
        Some(match *self.globals.get(name)? {
            Global::Event(index) => Callee::Event(index),
            Global::Macro(index) => Callee::Macro(&self.macros[index]),
        })
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source[span.start..span.end]
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.source.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
    }

    /// The first time bound that a property reaches, such as `P[<=5]`, and its line.
    pub fn first_time_bound(&self) -> Option<(String, usize)> {
        let reached = self.properties.iter().flat_map(|property| self.reached(property));
        let bounded = reached.filter(|formula| formula.bound().is_some());
        let first = bounded.min_by_key(|formula| self.operator_start(formula))?;
        let start = self.operator_start(first);
        Some((first.operator(), self.line(Span { start, end: start })))
    }

    /// The positions in [`Spec::events`] of those that `property` mentions, ascending.
    pub fn events_of(&self, property: &Property) -> Vec<usize> {
        let event = |formula: &Formula| match &formula.kind {
            FormulaKind::Call { name, .. } => match self.callee(property, &name.text)? {
                Callee::Event(event) => Some(event),
                _ => None,
            },
            _ => None,
        };
        let events: BTreeSet<_> = self.reached(property).into_iter().filter_map(event).collect();
        events.into_iter().collect()
    }

    /// The subformulas of `property`, and of the macros and rules that it reaches.
    fn reached<'a>(&'a self, property: &'a Property) -> Vec<&'a Formula> {
        let (mut pending, mut reached) = (vec![&property.formula], Vec::new());
        let mut called = HashSet::new();
        while let Some(formula) = pending.pop() {
            reached.push(formula);
            pending.extend(formula.operands());
            if let FormulaKind::Call { name, .. } = &formula.kind
                && called.insert(&name.text)
            {
                match self.callee(property, &name.text) {
                    Some(Callee::Macro(definition)) => pending.push(&definition.body),
                    Some(Callee::Rule(index)) => pending.push(&property.rules[index].body),
                    Some(Callee::Event(_)) | None => {}
                }
            }
        }
        reached
    }

    fn operator_start(&self, formula: &Formula) -> usize {
        let from = match formula.operands()[..] {
            [left, _] => left.span.end,
            _ => formula.span.start,
        };
        from + matched(Rule::lead_in, &self.source[from..]).len()
    }
}

//! Is any variable free, hidden or unused?

use super::did_you_mean;
use crate::Diagnostic;
use crate::ast::{Formula, FormulaKind, Name, Term};
use crate::diagnostic::Findings;
use crate::parse::Document;
use std::collections::{HashMap, HashSet};

pub fn check(document: &Document<'_>, findings: &mut Findings) {
    let rules = document.properties.iter().flat_map(|property| &property.rules);
    let definitions =
        document.macros.iter().chain(rules).map(|d| (&d.head.parameters[..], &d.body));
    let properties = document.properties.iter().map(|property| (&[][..], &property.formula));
    for (parameters, body) in definitions.chain(properties) {
        let bound = parameters.iter().map(|name| (name.text.as_str(), Variable::new(name)));
        let mut scope = Scope { bound: bound.collect(), free: HashSet::new(), findings };
        scope.visit(body);
        for parameter in parameters {
            scope.leave(
                parameter,
                "parameter",
                "use it in the body, or remove it here and in calls",
            );
        }
    }
}

struct Scope<'a, 'f> {
    bound: HashMap<&'a str, Variable<'a>>,
    /// Those already reported.
    free: HashSet<&'a str>,
    findings: &'f mut Findings,
}

struct Variable<'a> {
    name: &'a Name,
    used: bool,
}

impl<'a> Variable<'a> {
    fn new(name: &'a Name) -> Self {
        Self { name, used: false }
    }
}

impl<'a> Scope<'a, '_> {
    fn visit(&mut self, formula: &'a Formula) {
        if let FormulaKind::Quantified { variable, body, .. } = &formula.kind {
            return self.quantified(variable, body);
        }
        for term in formula.terms() {
            if let Term::Variable(name) = term {
                self.mention(name);
            }
        }
        formula.operands().into_iter().for_each(|operand| self.visit(operand));
    }

    fn quantified(&mut self, variable: &'a Name, body: &'a Formula) {
        if let Some(outer) = self.bound.get_mut(variable.text.as_str()) {
            outer.used = true;
            self.findings.add(hidden(variable, outer.name));
            return self.visit(body);
        }
        self.bound.insert(&variable.text, Variable::new(variable));
        self.visit(body);
        self.leave(variable, "variable", "use it, or remove its quantifier");
    }

    fn mention(&mut self, name: &'a Name) {
        if let Some(variable) = self.bound.get_mut(name.text.as_str()) {
            variable.used = true;
        } else if !self.findings.is_full() && self.free.insert(&name.text) {
            let hint = did_you_mean(&name.text, self.bound.keys().copied()).unwrap_or_else(|| {
                format!("bind it with `Forall {name} .` or `Exists {name} .`, or write `\"{name}\"` for the text")
            });
            self.findings.add(
                Diagnostic::error(format!("the variable `{name}` is free"))
                    .label(name.span, "no quantifier or parameter binds it")
                    .hint(hint),
            );
        }
    }

    fn leave(&mut self, name: &Name, kind: &str, hint: &str) {
        if self.bound.remove(name.text.as_str()).is_some_and(|variable| !variable.used) {
            let message = format!("the {kind} `{name}` is never used");
            self.findings.add(Diagnostic::error(message).label(name.span, "").hint(hint));
        }
    }
}

fn hidden(inner: &Name, outer: &Name) -> Diagnostic {
    Diagnostic::error(format!("this `{inner}` hides another variable"))
        .label(inner.span, "")
        .label(outer.span, "already bound here")
        .hint("rename one of them")
}

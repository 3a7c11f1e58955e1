//! Finds subformulas that make no difference, by putting `true` and `false` in their place.

use super::{Finding, Flaw, Ladder, Linter};
use crate::search::Query;
use crate::{IndexSet, Subject};
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Formula, FormulaKind, Property, Span};
use itertools::Itertools;

impl Linter<'_> {
    /// Examines the `lively` properties, their rules and the macros that they call.
    pub(super) fn subformulas(&mut self, lively: &[usize]) {
        let spec = &self.subject.spec;
        for &at in lively {
            let property = &spec.properties[at];
            let bodies = property.rules.iter().map(|rule| &rule.body);
            self.examine(&[at], property.formula.operands().into_iter().chain(bodies).collect());
        }
        let called = spec.properties.iter().map(|property| calls(spec, property)).collect_vec();
        for definition in &spec.macros {
            let name = definition.head.name.text.as_str();
            let callers = called.iter().positions(|names| names.contains(name)).collect_vec();
            if callers.iter().any(|caller| lively.contains(caller)) {
                self.examine(&callers, vec![&definition.body]);
            }
        }
    }

    /// Reports the outermost parts of `formulas` that make no difference to any of `properties`.
    fn examine(&mut self, properties: &[usize], mut formulas: Vec<&Formula>) {
        let mut spec = self.subject.spec.clone();
        spec.properties = properties.iter().map(|&at| spec.properties[at].clone()).collect();
        spec.source.clear();
        let Ok(original) = Subject::new(spec) else { return };
        while let Some(formula) = formulas.pop().filter(|_| !self.is_out_of_time()) {
            let is_constant = matches!(formula.kind, FormulaKind::Constant(_));
            let mut is_same = |value| self.is_same(&original, formula.span, value);
            if !is_constant && !is_same(true) && !is_same(false) {
                formulas.extend(formula.operands());
            }
        }
    }

    fn is_same(&mut self, original: &Subject, span: Span, value: bool) -> bool {
        let mut spec = original.spec.clone();
        let properties =
            spec.properties.iter_mut().flat_map(|Property { formula, rules, .. }| {
                rules.iter_mut().map(|rule| &mut rule.body).chain([formula])
            });
        let macros = spec.macros.iter_mut().map(|definition| &mut definition.body);
        properties.chain(macros).for_each(|formula| replace(formula, span, value));
        // A part without which the spec is refused, such as the guard of an ordering, is needed.
        let Ok(mutant) = Subject::new(spec) else { return false };
        let mut ladder = Ladder::new(&[original, &mutant], self.values);
        self.ask(Finding { span, flaw: Flaw::SameAs(value) }, &mut ladder, |machine, budget| {
            let mut differences = Vec::new();
            for at in 0..original.spec.properties.len() {
                let (old, new) = (machine.holds(0, at, budget)?, machine.holds(1, at, budget)?);
                differences.push(machine.circuit.xor(old, new));
            }
            Ok(Query::reach(machine.circuit.or(differences)))
        })
    }
}

/// The names that a property and its rules call, also through macros.
fn calls<'a>(spec: &'a Spec, property: &'a Property) -> IndexSet<&'a str> {
    let bodies = property.rules.iter().map(|rule| &rule.body);
    let (mut pending, mut names) =
        (bodies.chain([&property.formula]).collect_vec(), IndexSet::default());
    while let Some(formula) = pending.pop() {
        pending.extend(formula.operands());
        if let FormulaKind::Call { name, .. } = &formula.kind
            && names.insert(name.text.as_str())
        {
            let definition = spec.macros.iter().find(|m| m.head.name.text == name.text);
            pending.extend(definition.map(|definition| &definition.body));
        }
    }
    names
}

fn replace(formula: &mut Formula, span: Span, value: bool) {
    use FormulaKind::*;
    if formula.span == span {
        formula.kind = Constant(value);
    }
    let operands: Vec<&mut Formula> = match &mut formula.kind {
        Constant(_) | Call { .. } | Compare { .. } => Vec::new(),
        And(operands) | Or(operands) => operands.iter_mut().collect(),
        Not(p) | Previous(p) | Once(_, p) | Historically(_, p) | Quantified { body: p, .. } => {
            vec![p]
        }
        Implies(p, q) | Iff(p, q) | Interval { start: p, end: q } => vec![p, q],
        Since { left, right, .. } | StrictlySince { left, right, .. } => vec![left, right],
    };
    operands.into_iter().for_each(|operand| replace(operand, span, value));
}

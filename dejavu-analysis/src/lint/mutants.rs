//! Finds subformulas that make no difference, by putting `true` and `false` in their place.

use super::{Finding, Flaw, Ladder, Linter};
use crate::Subject;
use crate::search::Query;
use dejavu_syntax::ast::Span;
use dejavu_syntax::tree::{Formula, FormulaKind, Property};
use itertools::Itertools;
use std::collections::BTreeMap;

impl Linter<'_> {
    /// Examines the `lively` properties, their rules and the macros that they call.
    pub(super) fn subformulas(&mut self, lively: &[usize]) {
        let spec = &self.subject.spec;
        for &at in lively {
            let property = &spec.properties[at];
            let bodies = property.rules.iter().map(|rule| &rule.body);
            self.examine(&[at], property.formula.operands().into_iter().chain(bodies).collect());
        }
        // By place in the spec: one call's body, and the properties that call the macro.
        let mut macros = BTreeMap::<_, (_, Vec<_>)>::new();
        for (at, property) in spec.properties.iter().enumerate() {
            for call in
                property.formulas().flat_map(Formula::parts).filter(|it| it.macro_name().is_some())
            {
                let body = call.children()[0];
                macros.entry(body.span).or_insert((body, Vec::new())).1.push(at);
            }
        }
        for (body, mut callers) in macros.into_values() {
            callers.dedup();
            if callers.iter().any(|caller| lively.contains(caller)) {
                self.examine(&callers, vec![body]);
            }
        }
    }

    /// Reports the outermost parts of `formulas` that make no difference to any of `properties`.
    fn examine(&mut self, properties: &[usize], mut formulas: Vec<&Formula>) {
        let spec = &self.subject.spec;
        let properties = properties.iter().map(|&at| spec.properties[at].clone()).collect_vec();
        let Ok(original) = Subject::with_properties(spec, &properties) else { return };
        while let Some(formula) = formulas.pop().filter(|_| !self.is_out_of_time()) {
            let is_constant = matches!(formula.kind, FormulaKind::Constant(_));
            let mut is_same =
                |value| self.is_same(&original, properties.clone(), formula.span, value);
            if !is_constant && !is_same(true) && !is_same(false) {
                formulas.extend(formula.operands());
            }
        }
    }

    fn is_same(
        &mut self,
        original: &Subject,
        mut properties: Vec<Property>,
        span: Span,
        value: bool,
    ) -> bool {
        for property in &mut properties {
            for formula in property.formulas_mut() {
                formula.for_each_mut(&mut |part| {
                    if part.span == span {
                        part.kind = FormulaKind::Constant(value);
                    }
                });
            }
            property.define_binders();
        }
        // A part without which the spec is refused, such as the guard of an ordering, is needed.
        let Ok(mutant) = Subject::with_properties(&original.spec, &properties) else {
            return false;
        };
        let mut ladder = Ladder::new(&[original, &mutant], self.values);
        self.ask(Finding { span, flaw: Flaw::SameAs(value) }, &mut ladder, |machine, budget| {
            let mut differences = Vec::new();
            for at in 0..properties.len() {
                let (old, new) = (machine.holds(0, at, budget)?, machine.holds(1, at, budget)?);
                differences.push(machine.circuit.xor(old, new));
            }
            Ok(Query::reach(machine.circuit.or(differences)))
        })
    }
}

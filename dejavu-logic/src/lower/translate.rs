//! Translates each operator of the resolved tree.

use super::guards::Guarded;
use super::numbers;
use crate::core::{Core, Predicate, Property, Rule};
use crate::formula::{Comparison, Formula, Limit, Term, Variable, Variables};
use dejavu_runtime::{EventSignature, Signature, Text};
use dejavu_syntax::ast::{self, Bound, FormulaKind, Name, Quantifier, Span};
use dejavu_syntax::tree::{self, Binder, Callee, Target};
use dejavu_syntax::{Diagnostic, Spec};
use foldhash::HashMap;
use itertools::Itertools;
use std::collections::BTreeSet;

/// Lowers properties over the events of `spec`, or says which orderings cannot be evaluated. They are
/// the spec's own, or made from their parts.
pub fn lower(spec: &Spec, properties: &[tree::Property]) -> Result<Core, Vec<Diagnostic>> {
    let no_numbers = |event: &ast::Head| vec![Formula::constant(false); event.parameters.len()];
    let mut core = Core {
        signature: signature(spec, properties),
        variables: Variables::default(),
        properties: Vec::new(),
        rules: Vec::new(),
        numbers: spec.events.iter().map(no_numbers).collect(),
        macro_names: Vec::new(),
        size: 0,
    };
    let mut errors = Vec::new();
    for property in properties {
        numbers::demand(&mut core.numbers, property);
        let (first_rule, variables, scope) = (core.rules.len(), HashMap::default(), Vec::new());
        Lowering { spec, core: &mut core, first_rule, variables, scope }
            .property(property, &mut errors);
    }
    errors.sort_by_key(|error| error.labels[0].span);
    errors.dedup_by_key(|error| error.labels[0].span);
    if errors.is_empty() { Ok(core) } else { Err(errors) }
}

fn signature(spec: &Spec, properties: &[tree::Property]) -> Signature {
    let event = |head: &ast::Head| EventSignature {
        name: text(&head.name),
        parameters: head.parameters.iter().map(text).collect(),
    };
    Signature {
        events: spec.events.iter().map(event).collect(),
        properties: properties.iter().map(|property| text(&property.name)).collect(),
        mentions: properties.iter().map(tree::Property::events).collect(),
        time_bound: spec.first_time_bound(properties).map(|(text, line)| (text.into(), line)),
        fingerprint: spec.fingerprint(),
    }
}

fn text(name: &Name) -> Text {
    name.text.as_str().into()
}

struct Lowering<'a> {
    spec: &'a Spec,
    core: &'a mut Core,
    first_rule: usize,
    /// By [`tree::Variable::id`].
    variables: HashMap<usize, Variable>,
    /// Every variable whose quantifier is open.
    scope: Vec<Variable>,
}

impl Lowering<'_> {
    fn property(mut self, property: &tree::Property, errors: &mut Vec<Diagnostic>) {
        let fingerprint = property.fingerprint();
        for (at, tree::Rule { name, parameters, body }) in property.rules.iter().enumerate() {
            parameters.iter().for_each(|parameter| _ = self.open(parameter, parameter.written()));
            let body = self.formula(body).finish(errors);
            let (parameters, line) = (std::mem::take(&mut self.scope), self.spec.line(name.span));
            let (name, identity) = (text(name), (fingerprint, at));
            self.core.rules.push(Rule { name, parameters, body, identity, line });
        }
        let outer = property.outer.iter().map(|it| self.open(&it.variable, &it.variable.name));
        let (outer, mut violation) = (outer.collect(), !self.formula(property.body()));
        for binder in property.outer.iter().rev() {
            violation = self.close(binder, violation).1;
        }
        let (violation, span) = (violation.finish(errors), property.name.span);
        let (text, line) = (self.spec.text(property.span).into(), self.spec.line(span));
        self.core.properties.push(Property { outer, violation, fingerprint, text, span, line });
    }

    fn formula(&mut self, formula: &tree::Formula) -> Guarded {
        self.core.size += 1;
        let (always, line) = (Guarded::constant(true, &self.scope), self.spec.line(formula.span));
        let mut lower = |operand| self.formula(operand);
        match &formula.kind {
            FormulaKind::Constant(value) => Guarded::constant(*value, &self.scope),
            FormulaKind::Not(operand) => !lower(operand),
            FormulaKind::And(operands) => Guarded::and(operands.iter().map(lower).collect()),
            FormulaKind::Or(operands) => {
                !Guarded::and(operands.iter().map(|p| !lower(p)).collect())
            }
            FormulaKind::Implies(left, right) => !Guarded::and(vec![lower(left), !lower(right)]),
            FormulaKind::Iff(left, right) => Guarded::iff(lower(left), lower(right)),
            FormulaKind::Previous(operand) => Guarded::previous(lower(operand), line),
            FormulaKind::Once(bound, operand) => {
                Guarded::since(always, limit(*bound), lower(operand), line)
            }
            FormulaKind::Historically(bound, operand) => {
                !Guarded::since(always, limit(*bound), !lower(operand), line)
            }
            FormulaKind::Since { left, bound, right } => {
                Guarded::since(lower(left), limit(*bound), lower(right), line)
            }
            FormulaKind::StrictlySince { left, within, right } => {
                Guarded::since(lower(left), Limit::StrictlyWithin(*within), lower(right), line)
            }
            FormulaKind::Interval { start, end } => {
                let start = lower(start);
                Guarded::since(!lower(end), Limit::None, start, line)
            }
            FormulaKind::Quantified { quantifier, variable: binder, body, .. } => {
                let sign = *quantifier == Quantifier::Exists;
                self.open(&binder.variable, binder.variable.written());
                let body = self.formula(body).signed(sign);
                let (variable, body) = self.close(binder, body);
                Guarded::exists(variable, body).signed(sign)
            }
            FormulaKind::Call { callee, arguments } => {
                self.call(callee, arguments.iter().map(|argument| self.term(argument)).collect())
            }
            FormulaKind::Compare { left, operator, right } => {
                self.compare(self.term(left), *operator, self.term(right), formula.span)
            }
        }
    }

    fn open(&mut self, resolved: &tree::Variable, name: &str) -> Variable {
        let variable = self.core.variables.add(name);
        self.variables.insert(resolved.id, variable);
        self.scope.push(variable);
        variable
    }

    /// Ends the body of an existential quantifier, and confines the variable to its domain.
    fn close(&mut self, binder: &Binder, body: Guarded) -> (Variable, Guarded) {
        let variable = self.scope.pop().expect("the quantifier is open");
        let confined = match &binder.seen {
            None => body,
            // Nothing needs storing, and as a conjunction the body guards its own orderings.
            Some(_) if body.fixes(variable) => Guarded::and(vec![body]),
            Some(seen) => {
                let seen = self.formula(seen.children()[0]).formula().clone();
                Guarded::and(vec![Guarded::atom(seen, BTreeSet::from([variable])), body])
            }
        };
        (variable, confined)
    }

    fn call(&mut self, callee: &Callee, arguments: Vec<Term>) -> Guarded {
        let variables = arguments.iter().filter_map(Term::variable);
        let (predicate, fixed) = match &callee.target {
            Target::Rule(rule) => (Predicate::Rule(self.first_rule + rule), BTreeSet::new()),
            Target::Event(event) => (Predicate::Event(*event), variables.collect()),
            Target::Macro(body) => {
                let body = self.formula(body);
                if variables.unique().count() == arguments.len() && body.formula().is_temporal() {
                    self.core.macro_names.push((body.formula().clone(), text(&callee.name)));
                }
                return body;
            }
        };
        Guarded::atom(Formula::atom(predicate, arguments), fixed)
    }

    fn compare(&self, left: Term, operator: ast::Comparison, right: Term, span: Span) -> Guarded {
        let ordering = match operator {
            ast::Comparison::Equal | ast::Comparison::NotEqual => {
                let equality = Guarded::atom(Formula::equal(left, right), BTreeSet::new());
                return equality.signed(operator == ast::Comparison::Equal);
            }
            ast::Comparison::Less => Formula::compare(left, Comparison::Less, right),
            ast::Comparison::LessOrEqual => Formula::compare(left, Comparison::AtMost, right),
            ast::Comparison::Greater => Formula::compare(right, Comparison::Less, left),
            ast::Comparison::GreaterOrEqual => Formula::compare(right, Comparison::AtMost, left),
        };
        Guarded::ordering(ordering, span, &self.core.variables)
    }

    fn term(&self, term: &tree::Term) -> Term {
        match term {
            tree::Term::Constant { text, .. } => Term::Constant(text.as_str().into()),
            tree::Term::Variable(variable) => self.variables[&variable.id].into(),
        }
    }
}

fn limit(bound: Option<Bound>) -> Limit {
    match bound {
        None => Limit::None,
        Some(Bound::AtMost(bound)) => Limit::Within(bound),
        Some(Bound::MoreThan(bound)) => Limit::Beyond(bound),
    }
}

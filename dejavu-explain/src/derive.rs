//! Turns a claim into a property that is violated wherever the claim fails.
//!
//! Values go in as constants, also into copies of the rules, so its monitor stores only what
//! concerns them.

use crate::claim::Claim;
use crate::scope::Scope;
use crate::syntax::{self, Substitution, constant, joined, operands_mut, parameters, quantified};
use crate::tree::{Binding, Value};
use dejavu_syntax::ast::{
    Callee, Comparison, Definition, Formula, FormulaKind, Head, Property, Quantifier, Span, Term,
};
use itertools::Itertools;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

/// Rules that permute their arguments could otherwise have exponentially many copies.
const MOST_COPIES: usize = 64;

/// Starts the text of each unseen value. It is random, so that no trace can have it.
static UNSEEN: LazyLock<String> =
    LazyLock::new(|| format!("unseen {:x} ", RandomState::new().hash_one(())));

fn term(value: &Value) -> Option<Term> {
    match value {
        Value::Text(text) => Some(constant(text)),
        Value::Unseen(number) => Some(constant(&format!("{}{number}", *UNSEEN))),
        Value::Every => None,
    }
}

/// The value for a text that a derived monitor reports.
pub fn value(text: &str) -> Value {
    let number = text.strip_prefix(&*UNSEEN).and_then(|number| number.parse().ok());
    number.map_or_else(|| Value::Text(text.into()), Value::Unseen)
}

/// The result has no macros and no lower-case quantifiers. Its outer variables are the open ones.
pub fn property(scope: Scope, claim: &Claim) -> Property {
    let span = Span::default();
    let values = claim.bindings.iter().filter_map(|it| Some((&*it.variable, term(&it.value)?)));
    let mut copies = Copies { scope, wanted: Vec::new() };
    let mut formula = copies.instance(&claim.formula, &values.collect_vec());
    if !claim.holds {
        formula = Formula { kind: FormulaKind::Not(formula.into()), span };
    }
    let exceptions = claim.except.iter().map(|all| all.iter().filter_map(equality).collect());
    let cases = exceptions.map(|all| joined(true, all, span)).chain([formula]).collect();
    // In `true & p`, the quantifiers that lead `p` are not outer ones.
    let body = joined(true, vec![joined(true, vec![], span), joined(false, cases, span)], span);
    let formula = quantified(Quantifier::Forall, &claim.open().collect_vec(), body);
    let mut rules = Vec::new();
    while rules.len() < copies.wanted.len() {
        rules.push(copies.rule(rules.len()));
    }
    Property { name: syntax::name("claim"), formula, rules, span }
}

fn equality(binding: &Binding) -> Option<Formula> {
    let (left, right) = (syntax::variable(&binding.variable), term(&binding.value)?);
    let kind = FormulaKind::Compare { left, operator: Comparison::Equal, right };
    Some(Formula { kind, span: Span::default() })
}

/// The copies of rules that a derived property calls.
struct Copies<'a> {
    scope: Scope<'a>,
    /// A rule, and the constant for each parameter that has one.
    wanted: Vec<(usize, Vec<Option<String>>)>,
}

impl Copies<'_> {
    /// Values go in after seen values have been spelled out, and before rules are copied for them.
    fn instance(&mut self, formula: &Formula, values: &Substitution) -> Formula {
        let mut instance = formula.clone();
        self.spell_out(&mut instance);
        syntax::substitute(&mut instance, values);
        self.call_copies(&mut instance);
        instance
    }

    fn spell_out(&self, formula: &mut Formula) {
        if let Some((Callee::Macro(definition), arguments)) = self.scope.call(formula) {
            *formula = syntax::expansion(definition, arguments);
            return self.spell_out(formula);
        }
        if let FormulaKind::Quantified { quantifier, .. } = formula.kind {
            let prefix = self.scope.prefix(quantifier, formula);
            if let Some(confined) = prefix.confined {
                *formula = quantified(quantifier, &prefix.variables, confined);
            }
        }
        operands_mut(formula).into_iter().for_each(|operand| self.spell_out(operand));
    }

    fn call_copies(&mut self, formula: &mut Formula) {
        let Some((Callee::Rule(rule), arguments)) = self.scope.call(formula) else {
            return operands_mut(formula).into_iter().for_each(|p| self.call_copies(p));
        };
        let text = |term: &Term| match term {
            Term::Constant { text, .. } => Some(text.clone()),
            Term::Variable(_) => None,
        };
        let mut wanted = (rule, arguments.iter().map(text).collect_vec());
        if self.wanted.len() >= MOST_COPIES && !self.wanted.contains(&wanted) {
            wanted.1.fill(None);
        }
        let rest = arguments.iter().zip(&wanted.1).filter(|(_, constant)| constant.is_none());
        let arguments = rest.map(|(argument, _)| argument.clone()).collect();
        let copy = self.wanted.iter().position(|known| *known == wanted).unwrap_or_else(|| {
            self.wanted.push(wanted);
            self.wanted.len() - 1
        });
        formula.kind = FormulaKind::Call { name: syntax::name(&format!("rule'{copy}")), arguments };
    }

    fn rule(&mut self, copy: usize) -> Definition {
        let (rule, constants) = self.wanted[copy].clone();
        let rule = &self.scope.property().rules[rule];
        let (mut values, mut rest) = (Vec::new(), Vec::new());
        for (parameter, text) in parameters(rule).zip(&constants) {
            match text {
                Some(text) => values.push((parameter, constant(text))),
                None => rest.push(syntax::name(parameter)),
            }
        }
        let head = Head { name: syntax::name(&format!("rule'{copy}")), parameters: rest };
        Definition { head, body: self.instance(&rule.body, &values) }
    }
}

//! Turns a claim into a property that is violated wherever the claim fails.
//!
//! Values go in as constants, also into copies of the rules, so its monitor stores only what
//! concerns them.

use crate::claim::Claim;
use crate::scope::{Prefix, Scope};
use crate::tree::{Binding, Value};
use dejavu_syntax::ast::{Comparison, Quantifier, Span};
use dejavu_syntax::tree::{Formula, FormulaKind, Property, Rule, Target, Term};
use indexmap::IndexSet;
use itertools::Itertools;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

/// Rules that permute their arguments could otherwise have exponentially many copies.
const MOST_COPIES: usize = 64;

/// Starts the text of each unseen value. It is random, so that no trace can have it.
static UNSEEN: LazyLock<String> =
    LazyLock::new(|| format!("unseen {:x} ", RandomState::new().hash_one(())));

pub fn constant(text: &str) -> Term {
    Term::Constant { text: text.into(), span: Span::default() }
}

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

/// The result has no lower-case quantifiers. Its outer variables are the open ones.
pub fn property(scope: Scope, claim: &Claim) -> Property {
    let (span, mut copies) = (claim.formula.span, Copies { scope, wanted: IndexSet::new() });
    let formula = copies.instance(claim.with_values(|it| term(&it.value))).signed(claim.holds);
    let variables = claim.formula.free_variables();
    let equality = |binding: &Binding| {
        let variable = variables.iter().find(|it| *it.name == binding.variable)?;
        let (left, right) = (Term::Variable((*variable).clone()), term(&binding.value)?);
        Some(Formula {
            kind: FormulaKind::Compare { left, operator: Comparison::Equal, right },
            span,
        })
    };
    let exceptions = claim.except.iter().map(|all| all.iter().filter_map(equality).collect());
    let cases = exceptions.map(|all| Formula::joined(true, all, span)).chain([formula]).collect();
    let open = variables.iter().filter(|it| claim.value(&it.name) == Some(&Value::Every));
    let outer = open.map(|variable| variable.binder()).collect_vec();
    let formula = Formula::joined(false, cases, span).quantified(Quantifier::Forall, &outer);
    let mut rules = Vec::new();
    while rules.len() < copies.wanted.len() {
        rules.push(copies.rule(rules.len()));
    }
    Property { name: scope.property().name.clone(), outer, formula, rules, span }
}

/// The copies of rules that a derived property calls.
struct Copies<'a> {
    scope: Scope<'a>,
    /// A rule, and the constant for each parameter that has one.
    wanted: IndexSet<(usize, Vec<Option<String>>)>,
}

impl Copies<'_> {
    /// Spells out the tests for seen values, and calls the copies of rules that suit the constants.
    fn instance(&mut self, mut formula: Formula) -> Formula {
        formula.for_each_mut(&mut |part| match &mut part.kind {
            &mut FormulaKind::Quantified { quantifier, .. } => {
                if let Prefix { binders, confined: Some(confined), .. } =
                    Prefix::of(quantifier, part)
                {
                    *part = confined.quantified(quantifier, &binders);
                }
            }
            FormulaKind::Call { callee, arguments } => {
                if let Target::Rule(rule) = &mut callee.target {
                    *rule = self.copy(*rule, arguments);
                }
            }
            _ => {}
        });
        formula
    }

    /// The position of the copy for a call. The constants that it has leave `arguments`.
    fn copy(&mut self, rule: usize, arguments: &mut Vec<Term>) -> usize {
        let text = |term: &Term| match term {
            Term::Constant { text, .. } => Some(text.clone()),
            Term::Variable(_) => None,
        };
        let mut wanted = (rule, arguments.iter().map(text).collect_vec());
        if self.wanted.len() >= MOST_COPIES && !self.wanted.contains(&wanted) {
            wanted.1.fill(None);
        }
        let mut constants = wanted.1.iter();
        arguments.retain(|_| constants.next() == Some(&None));
        self.wanted.insert_full(wanted).0
    }

    fn rule(&mut self, copy: usize) -> Rule {
        let (rule, constants) = self.wanted[copy].clone();
        let Rule { name, mut parameters, mut body } = self.scope.property().rules[rule].clone();
        body.substitute(|it| {
            constants[parameters.iter().position(|p| p == it)?].as_deref().map(constant)
        });
        let mut constants = constants.iter();
        parameters.retain(|_| constants.next() == Some(&None));
        Rule { name, parameters, body: self.instance(body) }
    }
}

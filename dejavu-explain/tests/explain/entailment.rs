//! Decides whether a node's children imply it, in a three-valued logic that knows only the
//! children's claims, the times of events and which values have been seen.

use dejavu_explain::{Binding, Node, Value};
use dejavu_oracle::Oracle;
use dejavu_runtime::Time;
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{
    Bound, Comparison, Definition, Domain, Formula, FormulaKind, Quantifier, Term,
};
use dejavu_syntax::{ast::Name, tree};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::mem::discriminant;

pub type Values = BTreeMap<String, String>;
/// `None` is unknown.
type Truth = Option<bool>;

pub struct Entailment<'a, 's> {
    pub spec: &'s Spec,
    pub property: usize,
    pub oracle: &'a mut Oracle<'s>,
    pub times: &'a [Time],
    pub node: &'a Node,
}

/// A node's formula as the naive evaluator reads it. That looks up macros itself.
pub fn syntax(node: &Node) -> Formula {
    written(node.syntax.as_ref().unwrap())
}

fn written(resolved: &tree::Formula) -> Formula {
    let name = |it: &dyn Display| Name { text: it.to_string(), span: resolved.span };
    let term = |term: &tree::Term| match term {
        Term::Variable(variable) => Term::Variable(name(variable)),
        Term::Constant { text, span } => Term::Constant { text: text.clone(), span: *span },
    };
    let kind = match &resolved.kind {
        _ if resolved.macro_name() == Some("seen") => return written(resolved.children()[0]),
        FormulaKind::Call { callee, arguments } => FormulaKind::Call {
            callee: name(callee),
            arguments: arguments.iter().map(term).collect(),
        },
        FormulaKind::Compare { left, operator, right } => {
            FormulaKind::Compare { left: term(left), operator: *operator, right: term(right) }
        }
        &FormulaKind::Quantified { quantifier, domain, ref variable, ref body } => {
            FormulaKind::Quantified {
                quantifier,
                domain,
                variable: name(variable),
                body: written(body).into(),
            }
        }
        kind => kind.with_operands(resolved.operands().into_iter().map(written).collect()),
    };
    Formula { kind, span: resolved.span }
}

fn called<'a>(definitions: &'a [Definition], name: &Name) -> Option<&'a Definition> {
    definitions.iter().find(|definition| definition.head.name.text == name.text)
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Unseen(number) => Some(format!("unseen {number}")),
        Value::Every => None,
    }
}

pub fn known(bindings: &[Binding]) -> Values {
    bindings.iter().filter_map(|it| Some((it.variable.clone(), text(&it.value)?))).collect()
}

pub fn value(term: &Term, values: &Values) -> Option<String> {
    match term {
        Term::Constant { text, .. } => Some(text.clone()),
        Term::Variable(name) => values.get(&name.text).cloned(),
    }
}

pub fn formula(kind: FormulaKind) -> Formula {
    Formula { kind, span: Default::default() }
}

pub fn equation(variable: &str, text: String) -> Formula {
    let name = Name { text: variable.into(), span: Default::default() };
    let right = Term::Constant { text, span: name.span };
    formula(FormulaKind::Compare { left: Term::Variable(name), operator: Comparison::Equal, right })
}

pub fn assignment(values: &Values) -> Vec<(&str, Option<&str>)> {
    values.iter().map(|(name, text)| (name.as_str(), Some(text.as_str()))).collect()
}

fn is_excepted(node: &Node, values: &Values) -> bool {
    node.except.iter().any(|all| known(all).iter().all(|(name, it)| values.get(name) == Some(it)))
}

fn not(truth: Truth) -> Truth {
    truth.map(|it| !it)
}

fn any(truths: impl IntoIterator<Item = Truth>) -> Truth {
    let mut result = Some(false);
    for truth in truths {
        match truth {
            Some(true) => return truth,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

fn all(truths: impl IntoIterator<Item = Truth>) -> Truth {
    not(any(truths.into_iter().map(not)))
}

/// Extends `claimed` so that two copies of one formula have the same values, if that is possible.
fn unify(claim: &Formula, claimed: &mut Values, other: &Formula, values: &Values) -> bool {
    let mut values = values.clone();
    if let FormulaKind::Quantified { variable, .. } = &other.kind {
        values.remove(&variable.text);
    }
    let mut terms = claim.terms().into_iter().zip(other.terms());
    terms.all(|(term, other)| match (term, value(other, &values)) {
        (_, None) => true,
        (Term::Constant { text, .. }, Some(wanted)) => *text == wanted,
        (Term::Variable(name), Some(wanted)) => {
            *claimed.entry(name.text.clone()).or_insert(wanted.clone()) == wanted
        }
    }) && (claim.operands().into_iter().zip(other.operands()))
        .all(|(claim, other)| unify(claim, claimed, other, &values))
}

fn parameters(definition: &Definition, call: &Formula, values: &Values) -> Values {
    let names = definition.head.parameters.iter().map(|name| name.text.clone());
    names.zip(call.terms().iter().map(|term| value(term, values).unwrap())).collect()
}

impl Entailment<'_, '_> {
    /// The values and the step of a part of the claim that the children leave open.
    pub fn gap(&mut self) -> Option<(Values, u64)> {
        let (node, domain) = (self.node, self.domain());
        let choices = node.bindings.iter().map(|binding| {
            let texts = text(&binding.value).map_or(domain.clone(), |text| vec![text]);
            texts.into_iter().map(|text| (binding.variable.clone(), text))
        });
        let choices = choices.multi_cartesian_product().map(Values::from_iter);
        let mut parts =
            choices.filter(|it| !is_excepted(node, it)).cartesian_product(node.from..=node.to);
        parts.find(|(values, step)| self.unfold(&syntax(node), values, *step) != Some(node.holds))
    }

    /// The values that the node and its children name, and one that stands for all others.
    fn domain(&self) -> Vec<String> {
        let nodes = self.node.children.iter().chain([self.node]);
        let bindings = nodes.flat_map(|node| node.except.iter().flatten().chain(&node.bindings));
        bindings.filter_map(|it| text(&it.value)).chain(["another".into()]).unique().collect()
    }

    /// Opens the node's own quantifiers or rule.
    fn unfold(&mut self, top: &Formula, values: &Values, step: u64) -> Truth {
        let property = &self.spec.written.properties[self.property];
        let (quantifier, domain, variable, body) = match &top.kind {
            FormulaKind::Quantified { quantifier, domain, variable, body } => {
                (*quantifier, *domain, &variable.text, body)
            }
            FormulaKind::Call { callee: name, .. }
                if let Some(rule) = called(&property.rules, name) =>
            {
                return self.truth(&rule.body, &parameters(rule, top, values), step);
            }
            _ => return self.truth(top, values, step),
        };
        let mut cases = Vec::new();
        for text in self.domain() {
            let is_stand_in = text == "another";
            let is_in_range = domain == Domain::All || self.is_seen(top, &text, values, step);
            let mut values = values.clone();
            values.insert(variable.clone(), text);
            let truth = match body.kind {
                FormulaKind::Quantified { quantifier: inner, .. } if inner == quantifier => {
                    self.unfold(body, &values, step)
                }
                _ => self.truth(body, &values, step),
            };
            // Other values may be seen: they are no witness, but have to be covered.
            let is_witness = truth == Some(quantifier == Quantifier::Exists);
            if is_in_range || (is_stand_in && !is_witness) {
                cases.push(truth);
            }
        }
        if quantifier == Quantifier::Exists { any(cases) } else { all(cases) }
    }

    fn is_seen(&mut self, quantified: &Formula, text: &str, values: &Values, step: u64) -> bool {
        let mut test = quantified.clone();
        let FormulaKind::Quantified { quantifier, variable, body, .. } = &mut test.kind else {
            unreachable!()
        };
        let atoms = FormulaKind::Or(vec![formula(FormulaKind::Constant(true)), (**body).clone()]);
        let both = vec![equation(&variable.text, text.into()), formula(atoms)];
        (*quantifier, body.kind) = (Quantifier::Exists, FormulaKind::And(both));
        self.oracle.holds(self.property, &test, step as usize, &assignment(values))
    }

    fn claimed(&mut self, wanted: &Formula, values: &Values, step: u64) -> Truth {
        let top = syntax(self.node);
        let mut children = self.node.children.iter().filter(|it| (it.from..=it.to).contains(&step));
        let child = children.find(|child| {
            // Under a lower-case quantifier, a claim may put "has been seen" before the body.
            let whole = &syntax(child);
            let is_confined = whole.span == top.span
                && matches!(
                    (&top.kind, &whole.kind),
                    (
                        FormulaKind::Quantified { .. },
                        FormulaKind::Implies(..) | FormulaKind::And(_)
                    )
                );
            let operands = whole.operands();
            let claim = if is_confined { operands[1] } else { whole };
            let mut claimed = known(&child.bindings);
            (claim.span, discriminant(&claim.kind)) == (wanted.span, discriminant(&wanted.kind))
                && unify(claim, &mut claimed, wanted, values)
                && !is_excepted(child, &claimed)
                && (!is_confined
                    || values.values().any(|it| it == "another")
                    || self.oracle.holds(
                        self.property,
                        operands[0],
                        step as usize,
                        &assignment(values),
                    ))
        });
        child.map(|child| child.holds)
    }

    fn truth(&mut self, formula: &Formula, values: &Values, step: u64) -> Truth {
        use FormulaKind::*;
        if let Some(truth) = self.claimed(formula, values, step) {
            return Some(truth);
        }
        let mut now = |operand: &Formula| self.truth(operand, values, step);
        match &formula.kind {
            Constant(truth) => Some(*truth),
            Compare { .. } | Quantified { .. } => None,
            Not(p) => not(now(p)),
            And(operands) => all(operands.iter().map(now)),
            Or(operands) => any(operands.iter().map(now)),
            Implies(p, q) => any([not(now(p)), now(q)]),
            Iff(p, q) => Some(now(p)? == now(q)?),
            Previous(_) if step == 1 => Some(false),
            Previous(p) => self.truth(p, values, step - 1),
            Call { callee: name, .. } => match called(&self.spec.written.macros, name) {
                Some(it) => self.truth(&it.body, &parameters(it, formula, values), step),
                _ => None,
            },
            // The children are about the node's own operator.
            _ if formula.span != syntax(self.node).span => None,
            Once(_, p) => self.since(formula, None, (p, true), values, step),
            Historically(_, p) => not(self.since(formula, None, (p, false), values, step)),
            Since { left, right, .. } | StrictlySince { left, right, .. } => {
                self.since(formula, Some((left, true)), (right, true), values, step)
            }
            Interval { start, end } => {
                self.since(formula, Some((end, false)), (start, true), values, step)
            }
        }
    }

    fn since(
        &mut self,
        whole: &Formula,
        kept: Option<(&Formula, bool)>,
        start: (&Formula, bool),
        values: &Values,
        step: u64,
    ) -> Truth {
        let time = |step: u64| self.times[step as usize - 1];
        let is_strict = matches!(whole.kind, FormulaKind::StrictlySince { .. });
        let counts = |at: u64| match whole.bound() {
            None => true,
            Some(Bound::AtMost(d)) => {
                time(step).is_within(d, time(at)) && !(is_strict && at == step)
            }
            Some(Bound::MoreThan(d)) => !time(step).is_within(d, time(at)),
        };
        let counts = (1..=step).map(counts).collect_vec();
        let mut is = |(p, sign): (&Formula, bool), at| Some(self.truth(p, values, at)? == sign);
        let mut truth = Some(false);
        for (at, counts) in (1..=step).zip(counts) {
            let goes_on = all([truth, kept.map_or(Some(true), |kept| is(kept, at))]);
            truth = any([goes_on, if counts { is(start, at) } else { Some(false) }]);
        }
        truth
    }
}

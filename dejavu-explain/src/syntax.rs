//! Builds and rewrites syntax trees.

use dejavu_syntax::ast::{Definition, Domain, Formula, FormulaKind, Name, Quantifier, Span, Term};
use itertools::Itertools;

pub fn name(text: &str) -> Name {
    Name { text: text.into(), span: Span::default() }
}

pub fn variable(text: &str) -> Term {
    Term::Variable(name(text))
}

pub fn constant(text: &str) -> Term {
    Term::Constant { text: text.into(), span: Span::default() }
}

pub fn variable_name(term: &Term) -> Option<&str> {
    if let Term::Variable(name) = term { Some(&name.text) } else { None }
}

/// The conjunction or disjunction of any number of operands.
pub fn joined(is_and: bool, operands: Vec<Formula>, span: Span) -> Formula {
    let kind = match <[_; 1]>::try_from(operands) {
        Ok([only]) => return only,
        Err(operands) if operands.is_empty() => FormulaKind::Constant(is_and),
        Err(operands) if is_and => FormulaKind::And(operands),
        Err(operands) => FormulaKind::Or(operands),
    };
    Formula { kind, span }
}

/// `body` under one capitalised quantifier for each variable.
pub fn quantified(quantifier: Quantifier, variables: &[&str], body: Formula) -> Formula {
    variables.iter().rfold(body, |body, variable| {
        let (span, variable, body) = (body.span, name(variable), body.into());
        let kind = FormulaKind::Quantified { quantifier, domain: Domain::All, variable, body };
        Formula { kind, span }
    })
}

/// In the order of their first use.
pub fn free_variables(formula: &Formula) -> Vec<&str> {
    let own = formula.terms().into_iter().filter_map(variable_name);
    let all = own.chain(formula.operands().into_iter().flat_map(free_variables)).unique();
    match &formula.kind {
        FormulaKind::Quantified { variable, .. } => all.filter(|v| *v != variable.text).collect(),
        _ => all.collect(),
    }
}

pub fn operands_mut(formula: &mut Formula) -> Vec<&mut Formula> {
    use FormulaKind::*;
    match &mut formula.kind {
        Constant(_) | Call { .. } | Compare { .. } => Vec::new(),
        And(operands) | Or(operands) => operands.iter_mut().collect(),
        Not(p) | Previous(p) | Once(_, p) | Historically(_, p) | Quantified { body: p, .. } => {
            vec![p]
        }
        Implies(left, right)
        | Iff(left, right)
        | Since { left, right, .. }
        | StrictlySince { left, right, .. }
        | Interval { start: left, end: right } => vec![left, right],
    }
}

/// The terms that take the place of variables.
pub type Substitution<'a> = [(&'a str, Term)];

/// Replaces free variables. A bound variable that would capture one gets a prime, which no name in
/// a spec has.
pub fn substitute(formula: &mut Formula, terms: &Substitution) {
    let replace = |term: &mut Term| {
        if let Some((_, new)) = terms.iter().find(|(old, _)| variable_name(term) == Some(old)) {
            *term = new.clone();
        }
    };
    match &mut formula.kind {
        FormulaKind::Call { arguments, .. } => arguments.iter_mut().for_each(replace),
        FormulaKind::Compare { left, right, .. } => [left, right].into_iter().for_each(replace),
        FormulaKind::Quantified { variable: bound, body, .. } => {
            let old = bound.text.clone();
            let mut inner = terms.iter().filter(|(name, _)| *name != old).cloned().collect_vec();
            let captures = |name: &str| inner.iter().any(|(_, t)| variable_name(t) == Some(name));
            if captures(&old) {
                let free = free_variables(body);
                while captures(&bound.text) || free.contains(&bound.text.as_str()) {
                    bound.text.push('\'');
                }
                inner.push((&old, variable(&bound.text)));
            }
            substitute(body, &inner);
        }
        _ => operands_mut(formula).into_iter().for_each(|operand| substitute(operand, terms)),
    }
}

pub fn parameters(definition: &Definition) -> impl Iterator<Item = &str> {
    definition.head.parameters.iter().map(|name| name.text.as_str())
}

/// A macro's body with the arguments put in.
pub fn expansion(definition: &Definition, arguments: &[Term]) -> Formula {
    let terms = parameters(definition).zip(arguments.iter().cloned()).collect_vec();
    let mut body = definition.body.clone();
    substitute(&mut body, &terms);
    body
}

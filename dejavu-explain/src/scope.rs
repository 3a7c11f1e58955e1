//! Questions about formulas that need the spec's macros and a property's rules.

use crate::syntax::{self, expansion, free_variables, joined, variable_name};
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Callee, Domain, Formula, FormulaKind, Property, Quantifier, Span, Term};
use itertools::Itertools;

/// A property, in which names have their meaning.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub spec: &'a Spec,
    pub index: usize,
}

/// A run of quantifiers of one kind.
pub struct Prefix<'f> {
    pub variables: Vec<&'f str>,
    pub body: &'f Formula,
    /// The body, confined to the seen values of the lower-case quantifiers if there are any.
    pub confined: Option<Formula>,
}

impl<'a> Scope<'a> {
    pub fn property(self) -> &'a Property {
        &self.spec.properties[self.index]
    }

    /// What `formula` calls, and with which arguments.
    pub fn call(self, formula: &Formula) -> Option<(Callee<'a>, &[Term])> {
        let FormulaKind::Call { name, arguments } = &formula.kind else { return None };
        Some((self.spec.callee(self.property(), &name.text)?, arguments))
    }

    /// Whether `test` holds of a subformula, also one in a macro.
    pub fn reaches(self, formula: &Formula, test: &impl Fn(&Formula) -> bool) -> bool {
        match self.call(formula) {
            Some((Callee::Macro(definition), _)) => self.reaches(&definition.body, test),
            _ => test(formula) || formula.operands().iter().any(|p| self.reaches(p, test)),
        }
    }

    pub fn is_rule(self, formula: &Formula) -> bool {
        matches!(self.call(formula), Some((Callee::Rule(_), _)))
    }

    /// Whether the last few events decide `formula`.
    pub fn is_local(self, formula: &Formula) -> bool {
        use FormulaKind::*;
        !self.reaches(formula, &|part| match part.kind {
            Once(..) | Historically(..) | Since { .. } | StrictlySince { .. } => true,
            Interval { .. } | Quantified { domain: Domain::Seen, .. } => true,
            _ => self.is_rule(part),
        })
    }

    /// The leading quantifiers of `formula` that are of this kind.
    pub fn prefix(self, kind: Quantifier, formula: &Formula) -> Prefix<'_> {
        let (mut variables, mut seen, mut inner) = (Vec::new(), Vec::new(), formula);
        while let FormulaKind::Quantified { quantifier, domain, variable, body } = &inner.kind
            && *quantifier == kind
        {
            variables.push(variable.text.as_str());
            seen.extend((*domain == Domain::Seen).then(|| self.seen(&variable.text, body)));
            inner = body;
        }
        let confined = (!seen.is_empty()).then(|| {
            let (seen, body) = (joined(true, seen, formula.span), inner.clone());
            let kind = match kind {
                Quantifier::Exists => FormulaKind::And(vec![seen, body]),
                Quantifier::Forall => FormulaKind::Implies(seen.into(), body.into()),
            };
            Formula { kind, span: formula.span }
        });
        Prefix { variables, body: inner, confined }
    }

    /// The formula for "this value has been seen for `variable`". It has to be spelled out, because
    /// putting values in for the other variables of `body` would change what a quantifier sees.
    fn seen(self, variable: &str, body: &Formula) -> Formula {
        let mut sightings = Sightings { variable, atoms: Vec::new(), parameters: Vec::new() };
        sightings.gather(self, variable, body);
        let mut next = 0;
        while let Some(&(rule, position)) = sightings.parameters.get(next) {
            let rule = &self.property().rules[rule];
            sightings.gather(self, &rule.head.parameters[position].text, &rule.body);
            next += 1;
        }
        let atoms = sightings.atoms.into_iter().unique_by(Formula::to_string).collect();
        let span = Span { end: body.span.start, ..body.span };
        Formula { kind: FormulaKind::Once(None, joined(false, atoms, span).into()), span }
    }
}

/// Whether `formula` says that a value has been seen. No text of the spec stands for it.
pub fn is_seen_test(formula: &Formula) -> bool {
    matches!(formula.kind, FormulaKind::Once(..)) && formula.span.start == formula.span.end
}

impl Prefix<'_> {
    /// What the variables would range over if they had capitalised quantifiers.
    pub fn matrix(&self) -> &Formula {
        self.confined.as_ref().unwrap_or(self.body)
    }
}

/// The atoms that give a variable its values.
struct Sightings<'v> {
    variable: &'v str,
    atoms: Vec<Formula>,
    /// The rules that it is passed to, and at which position.
    parameters: Vec<(usize, usize)>,
}

impl Sightings<'_> {
    /// `alias` is what `formula` calls the variable.
    fn gather(&mut self, scope: Scope, alias: &str, formula: &Formula) {
        let is_alias = |term: &Term| variable_name(term) == Some(alias);
        match (scope.call(formula), &formula.kind) {
            (Some((_, arguments)), _) if !arguments.iter().any(is_alias) => {}
            (Some((Callee::Macro(definition), arguments)), _) => {
                self.gather(scope, alias, &expansion(definition, arguments));
            }
            (Some((Callee::Rule(rule), arguments)), _) => {
                for position in arguments.iter().positions(is_alias) {
                    if !self.parameters.contains(&(rule, position)) {
                        self.parameters.push((rule, position));
                    }
                }
            }
            (Some((Callee::Event(_), _)), _) => {
                let mut others = free_variables(formula);
                others.retain(|other| *other != alias);
                let mut atom = syntax::quantified(Quantifier::Exists, &others, formula.clone());
                syntax::substitute(&mut atom, &[(alias, syntax::variable(self.variable))]);
                self.atoms.push(atom);
            }
            (_, FormulaKind::Quantified { variable, .. }) if variable.text == alias => {}
            _ => formula.operands().iter().for_each(|operand| self.gather(scope, alias, operand)),
        }
    }
}

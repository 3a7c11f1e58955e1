//! What a property mentions, also through macros and rules.

use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Callee, Definition, Formula, FormulaKind, Name, Property, Term};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Mentions<'a> {
    pub atoms: BTreeSet<Atom<'a>>,
    /// By their place in the source.
    macros: BTreeMap<usize, &'a Definition>,
    rules: BTreeSet<usize>,
}

/// An event atom, with macro arguments put in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom<'a> {
    pub event: usize,
    /// Whether it stands under a temporal operator or in a rule.
    pub is_past: bool,
    pub arguments: Vec<Argument<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Argument<'a> {
    /// A variable of the property's leading universal quantifiers.
    Outer(&'a str),
    /// Any other variable, by the place in the source that binds it.
    Inner(usize),
    Constant(&'a str),
}

type Scope<'a> = Vec<(&'a str, Argument<'a>)>;

/// The leading universal quantifiers of a property, and their body.
pub fn split(property: &Property) -> (Vec<&Formula>, &Formula) {
    use dejavu_syntax::ast::Quantifier::Forall;
    let (mut quantifiers, mut rest) = (Vec::new(), &property.formula);
    while let FormulaKind::Quantified { quantifier: Forall, body, .. } = &rest.kind {
        quantifiers.push(rest);
        rest = body;
    }
    (quantifiers, rest)
}

/// The variable of a quantifier.
pub fn bound_by(formula: &Formula) -> Option<&Name> {
    if let FormulaKind::Quantified { variable, .. } = &formula.kind { Some(variable) } else { None }
}

fn inner(name: &Name) -> (&str, Argument<'_>) {
    (&name.text, Argument::Inner(name.span.start))
}

impl<'a> Mentions<'a> {
    pub fn of(spec: &'a Spec, property: &'a Property) -> Self {
        let (quantifiers, body) = split(property);
        let names = quantifiers.into_iter().filter_map(bound_by).map(|name| name.text.as_str());
        let scope = names.map(|name| (name, Argument::Outer(name))).collect();
        let mut mentions = Self::default();
        mentions.visit((spec, property), body, &scope, false);
        mentions
    }

    /// The property and its macros, whatever their layout and comments.
    pub fn definition(&self, property: &Property) -> String {
        let macros = self.macros.values().map(|it| format!("pred {} = {}\n", it.head, it.body));
        let rules = property.rules.iter().enumerate().map(|(at, rule)| {
            format!("{} {} := {}", if at == 0 { " where" } else { "," }, rule.head, rule.body)
        });
        let head = format!("prop {} : {}", property.name, property.formula);
        macros.chain([head]).chain(rules).collect()
    }

    fn visit(
        &mut self,
        of: (&'a Spec, &'a Property),
        formula: &'a Formula,
        scope: &Scope<'a>,
        is_past: bool,
    ) {
        use FormulaKind::*;
        match &formula.kind {
            Call { name, arguments } => {
                let arguments = arguments.iter().map(|term| resolve(term, scope)).collect();
                self.call(of, name, arguments, is_past);
            }
            Quantified { variable, body, .. } => {
                self.visit(of, body, &[&scope[..], &[inner(variable)]].concat(), is_past);
            }
            kind => {
                let is_past =
                    is_past || !matches!(kind, Not(_) | And(_) | Or(_) | Implies(..) | Iff(..));
                formula.operands().into_iter().for_each(|it| self.visit(of, it, scope, is_past));
            }
        }
    }

    fn call(
        &mut self,
        of: (&'a Spec, &'a Property),
        name: &Name,
        arguments: Vec<Argument<'a>>,
        is_past: bool,
    ) {
        let (spec, property) = of;
        match spec.callee(property, &name.text) {
            Some(Callee::Event(event)) => _ = self.atoms.insert(Atom { event, is_past, arguments }),
            Some(Callee::Macro(definition)) => {
                self.macros.insert(definition.body.span.start, definition);
                let parameters = definition.head.parameters.iter().map(|name| name.text.as_str());
                self.visit(of, &definition.body, &parameters.zip(arguments).collect(), is_past);
            }
            Some(Callee::Rule(index)) if self.rules.insert(index) => {
                let Definition { head, body } = &property.rules[index];
                let parameters = head.parameters.iter().map(|name| name.text.as_str());
                self.visit(of, body, &parameters.zip(arguments).collect(), true);
            }
            _ => {}
        }
    }
}

fn resolve<'a>(term: &'a Term, scope: &Scope<'a>) -> Argument<'a> {
    match term {
        Term::Constant { text, .. } => Argument::Constant(text),
        Term::Variable(name) => {
            let binding = scope.iter().rfind(|(bound, _)| *bound == name.text);
            binding.expect("a checked spec has no free variables").1
        }
    }
}

impl Atom<'_> {
    /// Whether every event of its name matches it.
    pub fn is_general(&self) -> bool {
        let variables = self.arguments.iter().filter(|it| !matches!(it, Argument::Constant(_)));
        variables.collect::<BTreeSet<_>>().len() == self.arguments.len()
    }
}

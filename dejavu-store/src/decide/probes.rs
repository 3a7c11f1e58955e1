//! Writes the properties of the derived spec.

use super::exits::{Exit, Literal, atom_count, exits};
use crate::mentions::{Argument, Atom, split};
use dejavu_runtime::{Text, Value};
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Domain, Formula, FormulaKind, Name, Property, Quantifier, Span, Term};
use std::collections::BTreeSet;

/// A property with more atoms times event patterns than this gets no probes.
const MAX_PROBES: usize = 1000;

/// What it means when a probe fires.
pub struct Probe {
    pub property: usize,
    pub holds: bool,
    pub atom: Text,
    pub atom_holds: bool,
    /// The outer variables that the event gives a value, each with that value's position.
    given: Vec<(Text, usize)>,
}

impl Probe {
    /// The outer variables that an event with these values binds.
    pub fn bindings<'a>(
        &'a self,
        values: &'a [&str],
    ) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        self.given.iter().map(|(name, at)| (name.as_str(), Some(Value::canonical(values[*at]))))
    }
}

/// The probes of one property, those that say most coming last.
pub fn of(spec: &Spec, index: usize, atoms: &BTreeSet<Atom<'_>>) -> Vec<(Probe, Property)> {
    let property = &spec.properties[index];
    let ((outer, body), triggers) = (split(property), triggers(atoms));
    if atom_count(body) * triggers.len().max(1) > MAX_PROBES {
        return Vec::new();
    }
    let mut probes = Vec::new();
    for holds in [false, true] {
        // Where the property holds, its body does for all values. A violation says less.
        for (at, exit) in exits((body, holds), holds).iter().enumerate() {
            for (is_fallback, trigger) in &triggers {
                // A violation here reports values that the event lacks, so the search would be vain.
                if !holds && trigger.is_past && given(trigger).len() < outer.len() {
                    continue;
                }
                let (atom, atom_holds) = (exit.atom.0.to_string().into(), exit.atom.1);
                let probe =
                    Probe { property: index, holds, atom, atom_holds, given: given(trigger) };
                let name = name(format!("{}_{}", property.name, probes.len()));
                let formula = never(property, matched(spec, trigger), exit);
                let derived =
                    Property { name, formula, rules: property.rules.clone(), ..*property };
                probes.push(((!is_fallback, exit.depth, at), (probe, derived)));
            }
        }
    }
    probes.sort_by_key(|(rank, _)| *rank);
    probes.into_iter().map(|(_, probe)| probe).collect()
}

/// The atoms that tie the outer variables to an event: those about the present, if it has any.
/// Where the event may match none of them, a fallback comes too, which ties nothing.
fn triggers<'a>(atoms: &BTreeSet<Atom<'a>>) -> Vec<(bool, Atom<'a>)> {
    let (atoms, mut triggers) = (Vec::from_iter(atoms), Vec::new());
    for of_event in atoms.chunk_by(|a, b| a.event == b.event) {
        let first = of_event[0];
        let chosen = of_event.iter().filter(|atom| atom.is_past == first.is_past);
        if !chosen.clone().any(|atom| atom.is_general()) {
            let arguments = (0..first.arguments.len()).map(Argument::Inner).collect();
            triggers.push((true, Atom { arguments, ..*first }));
        }
        triggers.extend(
            chosen.map(|atom| (false, Atom { arguments: atom.arguments.clone(), ..**atom })),
        );
    }
    triggers
}

fn given(trigger: &Atom<'_>) -> Vec<(Text, usize)> {
    let is_first = |at: usize| !trigger.arguments[..at].contains(&trigger.arguments[at]);
    let outer = |(at, argument): (usize, &Argument)| match argument {
        Argument::Outer(name) if is_first(at) => Some((Text::from(*name), at)),
        _ => None,
    };
    trigger.arguments.iter().enumerate().filter_map(outer).collect()
}

/// `Exists inner . event(arguments)`
fn matched(spec: &Spec, atom: &Atom<'_>) -> Formula {
    // No name in a spec has a prime.
    let inner = |place: usize| name(format!("v'{place}"));
    let term = |argument: &Argument| match *argument {
        Argument::Outer(variable) => Term::Variable(name(variable.into())),
        Argument::Inner(place) => Term::Variable(inner(place)),
        Argument::Constant(text) => Term::Constant { text: text.into(), span: Span::default() },
    };
    let arguments = atom.arguments.iter().map(term).collect();
    let call = formula(FormulaKind::Call { name: spec.events[atom.event].name.clone(), arguments });
    BTreeSet::from_iter(&atom.arguments).into_iter().fold(call, |body, argument| match *argument {
        Argument::Inner(place) => exists(Domain::All, inner(place), body),
        _ => body,
    })
}

/// `!Exists outer . trigger & path`
fn never(property: &Property, trigger: Formula, exit: &Exit<'_>) -> Formula {
    let (quantifiers, body) = split(property);
    let outer = quantifiers.iter().filter_map(|quantifier| match &quantifier.kind {
        FormulaKind::Quantified { domain, variable, .. } => Some((*domain, variable.clone())),
        _ => None,
    });
    let mut conjuncts = vec![trigger];
    conjuncts.extend(exit.path.iter().map(literal));
    if outer.clone().any(|(domain, _)| domain == Domain::Seen) {
        // A lower-case quantifier ranges over the values of all the atoms in its scope.
        conjuncts.push(formula(FormulaKind::Or(vec![
            formula(FormulaKind::Constant(true)),
            body.clone(),
        ])));
    }
    let reached = formula(FormulaKind::And(conjuncts));
    not(outer.rfold(reached, |body, (domain, variable)| exists(domain, variable, body)))
}

fn literal(&(formula, value): &Literal<'_>) -> Formula {
    if value { formula.clone() } else { not(formula.clone()) }
}

fn not(operand: Formula) -> Formula {
    formula(FormulaKind::Not(operand.into()))
}

fn exists(domain: Domain, variable: Name, body: Formula) -> Formula {
    formula(FormulaKind::Quantified {
        quantifier: Quantifier::Exists,
        domain,
        variable,
        body: body.into(),
    })
}

fn formula(kind: FormulaKind) -> Formula {
    Formula { kind, span: Span::default() }
}

fn name(text: String) -> Name {
    Name { text, span: Span::default() }
}

//! Writes the probes of a property.

use super::atoms::{Argument, Atom};
use super::exits::{Exit, atom_count, exits};
use dejavu_runtime::{Text, Value};
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Quantifier, Span};
use dejavu_syntax::tree::{Callee, Formula, FormulaKind, Property, Target, Term, Variable};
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
    let (outer, body, triggers) = (&property.outer, property.body(), triggers(atoms));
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
                let (name, rules) = (property.name.clone(), property.rules.clone());
                let formula = never(property, matched(spec, trigger, body.span), exit);
                let derived =
                    Property { name, outer: Vec::new(), formula, rules, span: property.span };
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
        Argument::Outer(variable) if is_first(at) => Some((Text::from(&*variable.name), at)),
        _ => None,
    };
    trigger.arguments.iter().enumerate().filter_map(outer).collect()
}

/// `Exists inner . event(arguments)`
fn matched(spec: &Spec, atom: &Atom<'_>, span: Span) -> Formula {
    // No variable of the property has such an id.
    let inner = |id: usize| Variable { id: !id, name: "any".into() };
    let term = |argument: &Argument| match *argument {
        Argument::Outer(variable) => Term::Variable(variable.clone()),
        Argument::Inner(id) => Term::Variable(inner(id)),
        Argument::Constant(text) => Term::Constant { text: text.into(), span },
    };
    let callee =
        Callee { name: spec.events[atom.event].name.clone(), target: Target::Event(atom.event) };
    let call = FormulaKind::Call { callee, arguments: atom.arguments.iter().map(term).collect() };
    let binders =
        BTreeSet::from_iter(&atom.arguments).into_iter().filter_map(|argument| match *argument {
            Argument::Inner(id) => Some(inner(id).binder()),
            _ => None,
        });
    Formula { kind: call, span }.quantified(Quantifier::Exists, &Vec::from_iter(binders))
}

/// `!Exists outer . trigger & path`
fn never(property: &Property, trigger: Formula, exit: &Exit<'_>) -> Formula {
    let path = exit.path.iter().map(|&(formula, value)| formula.clone().signed(value));
    let reached = Formula::joined(true, [trigger].into_iter().chain(path).collect(), property.span);
    reached.quantified(Quantifier::Exists, &property.outer).signed(false)
}

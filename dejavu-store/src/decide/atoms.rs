//! The event atoms of a property, as far as they tie its outer variables to an event.

use dejavu_syntax::tree::{Formula, Property, Target, Term, Variable};
use std::collections::{BTreeMap, BTreeSet};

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
    Outer(&'a Variable),
    /// Any other variable, by its id.
    Inner(usize),
    Constant(&'a str),
}

/// The parameters of a rule stand for the arguments of its first call.
pub fn of(property: &Property) -> BTreeSet<Atom<'_>> {
    let outer = property.outer.iter().map(|it| (it.variable.id, Argument::Outer(&it.variable)));
    let (mut known, mut called, mut atoms) =
        (BTreeMap::from_iter(outer), BTreeSet::new(), BTreeSet::new());
    let mut pending: Vec<(&Formula, _)> = vec![(property.body(), false)];
    while let Some((formula, is_past)) = pending.pop() {
        let arguments = formula.terms().into_iter().map(|term| match term {
            Term::Constant { text, .. } => Argument::Constant(text),
            Term::Variable(it) => known.get(&it.id).copied().unwrap_or(Argument::Inner(it.id)),
        });
        let arguments: Vec<_> = arguments.collect();
        match formula.target() {
            Some(&Target::Event(event)) => _ = atoms.insert(Atom { event, is_past, arguments }),
            Some(&Target::Rule(rule)) if called.insert(rule) => {
                let rule = &property.rules[rule];
                known.extend(rule.parameters.iter().map(|it| it.id).zip(arguments));
                pending.push((&rule.body, true));
            }
            _ => {
                let is_past = is_past || formula.is_temporal();
                formula.children().into_iter().rev().for_each(|it| pending.push((it, is_past)));
            }
        }
    }
    atoms
}

impl Atom<'_> {
    /// Whether every event of its name matches it.
    pub fn is_general(&self) -> bool {
        let variables = self.arguments.iter().filter(|it| !matches!(it, Argument::Constant(_)));
        variables.collect::<BTreeSet<_>>().len() == self.arguments.len()
    }
}

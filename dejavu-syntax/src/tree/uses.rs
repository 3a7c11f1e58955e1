//! How values flow between the atoms of a property, through the parameters of its rules.

use super::formula::{Formula, FormulaKind, Property, Target, Term, Variable};
use crate::ast::Span;
use std::collections::{HashMap, HashSet, VecDeque};

/// An event atom, and the variable in it that stands for the one asked about.
pub struct EventAtom<'a> {
    pub atom: &'a Formula,
    pub event: usize,
    pub alias: &'a Variable,
}

#[derive(Default)]
pub struct Uses<'a> {
    /// For each variable, the event atoms that it stands in.
    atoms: HashMap<&'a Variable, Vec<(&'a Formula, usize)>>,
    /// For each variable, the parameters that it is passed to.
    parameters: HashMap<&'a Variable, Vec<&'a Variable>>,
    /// For each parameter, what is passed to it.
    arguments: HashMap<&'a Variable, Vec<&'a Term>>,
    /// Each side of each ordering, with the span of the ordering.
    ordered: Vec<(&'a Term, Span)>,
}

impl<'a> Uses<'a> {
    pub fn of(property: &'a Property) -> Self {
        let mut uses = Self::default();
        for part in property.formulas().flat_map(Formula::parts) {
            let terms = part.terms();
            match (&part.kind, part.target()) {
                (FormulaKind::Compare { operator, .. }, _) if operator.is_ordering() => {
                    uses.ordered.extend(terms.into_iter().map(|term| (term, part.span)));
                }
                (_, Some(&Target::Event(event))) => {
                    for variable in part.free_variables() {
                        uses.atoms.entry(variable).or_default().push((part, event));
                    }
                }
                (_, Some(&Target::Rule(rule))) => {
                    let parameters = property.rules.get(rule).into_iter();
                    for (parameter, term) in parameters.flat_map(|it| &it.parameters).zip(terms) {
                        uses.arguments.entry(parameter).or_default().push(term);
                        if let Some(variable) = term.variable() {
                            uses.parameters.entry(variable).or_default().push(parameter);
                        }
                    }
                }
                _ => {}
            }
        }
        uses
    }

    /// The event atoms of `variables`, and then those of the parameters that they are passed to.
    pub fn event_atoms(
        &self,
        variables: impl IntoIterator<Item = &'a Variable>,
    ) -> Vec<EventAtom<'a>> {
        let (mut pending, mut visited) = (VecDeque::from_iter(variables), HashSet::new());
        let mut found = Vec::new();
        while let Some(alias) = pending.pop_front() {
            if visited.insert(alias) {
                let atoms = self.atoms.get(alias).into_iter().flatten();
                found.extend(atoms.map(|&(atom, event)| EventAtom { atom, event, alias }));
                pending.extend(self.parameters.get(alias).into_iter().flatten());
            }
        }
        found
    }

    /// Each term whose value reaches an ordering, with the span of that ordering.
    pub fn ordered_terms(&self) -> Vec<(&'a Term, Span)> {
        let (mut pending, mut visited) = (self.ordered.clone(), HashSet::new());
        let mut found = Vec::new();
        while let Some((term, ordering)) = pending.pop() {
            found.push((term, ordering));
            if let Some(variable) = term.variable().filter(|&variable| visited.insert(variable)) {
                let arguments = self.arguments.get(variable).into_iter().flatten();
                pending.extend(arguments.map(|&argument| (argument, ordering)));
            }
        }
        found
    }
}

//! Which event atoms give a variable its values, directly or through rules.

use crate::formula::{Formula, Limit, Predicate, Term, Variable, Variables};
use foldhash::{HashMap, HashMapExt};
use indexmap::IndexSet;
use itertools::Itertools;

/// For each variable, the atoms that it occurs in.
#[derive(Default)]
pub(super) struct Uses(HashMap<Variable, Vec<(Predicate, Vec<Term>)>>);

/// The parameters and atoms of each rule of one property.
pub(super) struct RuleUses {
    first_rule: usize,
    rules: Vec<(Vec<Variable>, Uses)>,
}

impl RuleUses {
    pub(super) fn new(first_rule: usize, rules: Vec<(Vec<Variable>, Uses)>) -> Self {
        Self { first_rule, rules }
    }
}

/// An atom, and the variable in it that stands for the one asked about.
type Occurrence<'a> = (Predicate, &'a [Term], Variable);

impl Uses {
    pub(super) fn add(&mut self, predicate: Predicate, terms: &[Term]) {
        for variable in terms.iter().filter_map(Term::variable).unique() {
            self.0.entry(variable).or_default().push((predicate, terms.to_vec()));
        }
    }

    /// The atoms of `variable`, and of every rule parameter that it is passed to.
    fn occurrences<'a>(&'a self, variable: Variable, rules: &'a RuleUses) -> Vec<Occurrence<'a>> {
        let mut aliases = IndexSet::from([(None, variable)]);
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(&(rule, alias)) = aliases.get_index(next) {
            next += 1;
            let uses = rule.map_or(self, |rule: usize| &rules.rules[rule].1);
            for (predicate, terms) in uses.0.get(&alias).into_iter().flatten() {
                found.push((*predicate, terms.as_slice(), alias));
                let Predicate::Rule(callee) = predicate else { continue };
                let callee = callee - rules.first_rule;
                let Some((parameters, _)) = rules.rules.get(callee) else { continue };
                let passed = terms.iter().positions(|term| term.variable() == Some(alias));
                aliases.extend(passed.map(|position| (Some(callee), parameters[position])));
            }
        }
        found
    }

    /// The formula for "an event has given `variable` this value".
    pub(super) fn seen(
        &self,
        variable: Variable,
        rules: &RuleUses,
        names: &mut Variables,
    ) -> Formula {
        let atoms = self.occurrences(variable, rules).into_iter();
        let atoms = atoms.filter(|(predicate, ..)| matches!(predicate, Predicate::Event(_)));
        let sightings = atoms.map(|(predicate, terms, alias)| {
            let mut renamed = HashMap::new();
            renamed.insert(alias, variable);
            let atom = Formula::atom(predicate, terms.to_vec())
                .rename(&mut |other| *renamed.entry(other).or_insert_with(|| names.copy(other)));
            let others: Vec<_> = atom.free().iter().copied().filter(|&v| v != variable).collect();
            Formula::exists_all(&others, atom)
        });
        let sighting = Formula::or(sightings.unique_by(Formula::canonical));
        Formula::since(Formula::constant(true), Limit::None, sighting)
    }

    /// Each event and position that holds a compared variable, with the condition on the event's
    /// values for it to match that atom.
    pub(super) fn ordered_positions(&self, rules: &RuleUses) -> Vec<(usize, usize, Formula)> {
        let mut positions = Vec::new();
        for &variable in self.0.keys().sorted() {
            let occurrences = self.occurrences(variable, rules);
            if !occurrences.iter().any(|(predicate, ..)| predicate.is_ordering()) {
                continue;
            }
            for (predicate, terms, alias) in occurrences {
                let Predicate::Event(event) = predicate else { continue };
                let matches = terms.iter().enumerate().map(|(position, term)| {
                    let first = terms.iter().position(|other| other == term).unwrap_or(position);
                    let expected = term.variable().map_or(term.clone(), |_| Term::Argument(first));
                    Formula::equal(Term::Argument(position), expected)
                });
                let matches = Formula::and(matches);
                let places = terms.iter().positions(|term| term.variable() == Some(alias));
                positions.extend(places.map(|position| (event, position, matches.clone())));
            }
        }
        positions
    }
}

//! Says which values each lower-case quantifier ranges over.

use super::formula::{Callee, Formula, FormulaKind, Property, Target, Term, Variable};
use super::uses::{EventAtom, Uses};
use crate::ast::{Domain, Name, Quantifier, Span};
use std::collections::{HashMap, HashSet};

impl Property {
    /// Works out the seen values and the outer variables, as is needed after any change to a formula.
    pub fn define_binders(&mut self) {
        let (uses, mut tests) = (Uses::of(self), HashMap::new());
        for part in self.formulas().flat_map(Formula::parts) {
            if let FormulaKind::Quantified { domain: Domain::Seen, variable: binder, .. } =
                &part.kind
            {
                let variable = &binder.variable;
                tests.insert(variable.id, test(variable, uses.event_atoms([variable]), part.span));
            }
        }
        for formula in self.formulas_mut() {
            formula.for_each_mut(&mut |part| {
                if let FormulaKind::Quantified { variable: binder, .. } = &mut part.kind {
                    binder.seen = tests.remove(&binder.variable.id).map(Box::new);
                }
            });
        }
        self.outer.clear();
        let mut rest = &self.formula;
        while let FormulaKind::Quantified {
            quantifier: Quantifier::Forall, variable, body, ..
        } = &rest.kind
        {
            self.outer.push(variable.clone());
            rest = body;
        }
    }
}

/// `seen(x)`, which is `P (Exists y . a(x, y) | ...)` for the event atoms of `x`. It mentions no other
/// variable, so it stays right when values are put in for those.
fn test(variable: &Variable, atoms: Vec<EventAtom<'_>>, span: Span) -> Formula {
    let mut patterns = HashSet::new();
    let distinct = atoms.iter().filter(|atom| patterns.insert(pattern(atom)));
    let any = Formula::joined(false, distinct.map(|it| sighting(variable, it)).collect(), span);
    let once = Formula { kind: FormulaKind::Once(None, any.into()), span };
    let name = Name { text: "seen".into(), span };
    let callee = Callee { name, target: Target::Macro(once.into()) };
    let arguments = vec![Term::Variable(variable.clone())];
    Formula { kind: FormulaKind::Call { callee, arguments }, span }
}

#[derive(PartialEq, Eq, Hash)]
enum Argument<'a> {
    Alias,
    /// Any other variable, by its first position.
    Any(usize),
    Constant(&'a str),
}

/// The same for atoms that differ only in the names of their variables.
fn pattern<'a>(&EventAtom { atom, event, alias }: &EventAtom<'a>) -> (usize, Vec<Argument<'a>>) {
    let variables = atom.free_variables();
    let argument = |term: &'a Term| match term {
        Term::Constant { text, .. } => Argument::Constant(text),
        Term::Variable(variable) if variable == alias => Argument::Alias,
        Term::Variable(it) => Argument::Any(variables.iter().take_while(|&&v| v != it).count()),
    };
    (event, atom.terms().into_iter().map(argument).collect())
}

fn sighting(variable: &Variable, &EventAtom { atom, alias, .. }: &EventAtom<'_>) -> Formula {
    let copy = |other: &Variable| {
        let prime = if other.name == variable.name { "'" } else { "" };
        // No variable of the property has such an id, so no substitution reaches this one.
        Variable { id: !other.id, name: format!("{other}{prime}").into() }
    };
    let others = atom.free_variables().into_iter().filter(|&other| other != alias);
    let binders: Vec<_> = others.map(|other| copy(other).binder()).collect();
    let mut atom = atom.clone();
    atom.substitute(|it| {
        Some(Term::Variable(if it == alias { variable.clone() } else { copy(it) }))
    });
    atom.quantified(Quantifier::Exists, &binders)
}

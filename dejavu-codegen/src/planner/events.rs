//! What follows from there being one event per step.

use crate::formula::{Formula, Kind, Predicate, Term, Variable};
use std::collections::BTreeSet;

/// An event atom is either false, or says that its terms are the event's values.
pub(super) fn match_event(
    predicate: Predicate,
    terms: &[Term],
    event: Option<usize>,
) -> Option<Formula> {
    let equalities =
        terms.iter().enumerate().map(|(at, term)| Formula::equal(term.clone(), Term::Argument(at)));
    let is_current = Some(predicate.event()?) == event;
    Some(if is_current { Formula::and(equalities) } else { Formula::constant(false) })
}

pub(super) fn never_if_event(predicate: Predicate) -> Option<Formula> {
    predicate.event().map(|_| Formula::constant(false))
}

/// The variables that the current event gives a value whenever `formula` holds, or `None` if it
/// can hold without any particular event.
pub(super) fn given_by_event(formula: &Formula) -> Option<BTreeSet<Variable>> {
    match (formula.kind(), formula.disjuncts().as_slice()) {
        (Kind::Atom(Predicate::Event(_), _), _) => Some(formula.free().clone()),
        (Kind::Exists(_, body), _) => Some(&given_by_event(body)? & formula.free()),
        (Kind::And(conjuncts), _) => {
            conjuncts.iter().filter_map(given_by_event).reduce(|a, b| &a | &b)
        }
        (_, disjuncts @ [_, _, ..]) => {
            disjuncts.iter().map(given_by_event).reduce(|a, b| Some(&a? & &b?))?
        }
        _ => None,
    }
}

/// Whether `formula` holds only at certain events, and only for their values.
pub(super) fn is_momentary(formula: &Formula) -> bool {
    given_by_event(formula).is_some_and(|given| given == *formula.free())
}

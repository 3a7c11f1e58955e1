//! What follows from there being one event per step.

use dejavu_logic::{Atom, Formula, Kind, Term, Variable};
use std::collections::{BTreeMap, BTreeSet};

/// The event of a step, as far as some formula can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EventKind {
    /// Any event that the formula does not mention.
    Other,
    Named(usize),
}

/// Something for each event that matters, and always for [`EventKind::Other`].
pub type ByEvent<T> = BTreeMap<EventKind, T>;

pub fn for_event<T>(by_event: &ByEvent<T>, event: EventKind) -> &T {
    by_event.get(&event).unwrap_or(&by_event[&EventKind::Other])
}

impl EventKind {
    /// The kind of event that an atom tells from the others.
    pub fn of(predicate: impl Atom) -> Self {
        predicate.event().map_or(Self::Other, Self::Named)
    }
}

/// An atom of event `wanted` is either false, or says that its terms are the event's values.
pub fn match_event<A: Atom>(wanted: usize, terms: &[Term], event: EventKind) -> Formula<A> {
    let equalities =
        terms.iter().enumerate().map(|(at, term)| Formula::equal(term.clone(), Term::Argument(at)));
    if event == EventKind::Named(wanted) {
        Formula::and(equalities)
    } else {
        Formula::constant(false)
    }
}

/// `formula` without the atoms that `event` makes false.
pub fn without_other_events<A: Atom>(formula: &Formula<A>, event: EventKind) -> Formula<A> {
    formula.map_atoms(|predicate, _| {
        (EventKind::Named(predicate.event()?) != event).then(|| Formula::constant(false))
    })
}

/// The variables that the current event gives a value whenever `formula` holds, or `None` if it
/// can hold without any particular event.
pub fn given_by_event<A: Atom>(formula: &Formula<A>) -> Option<BTreeSet<Variable>> {
    match (formula.kind(), formula.disjuncts().as_slice()) {
        (Kind::Atom(predicate, _), _) => predicate.event().map(|_| formula.free().clone()),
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
pub fn is_momentary<A: Atom>(formula: &Formula<A>) -> bool {
    given_by_event(formula).is_some_and(|given| given == *formula.free())
}

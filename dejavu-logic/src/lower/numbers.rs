//! Which values of an event must be numbers: those that an atom gives to an ordered variable.

use crate::core::Predicate;
use crate::formula::{Formula, Term};
use dejavu_syntax::tree::{self, EventAtom, Uses};
use itertools::Itertools;

/// Adds the demands of `property` to [`Core::numbers`](crate::Core::numbers).
pub(super) fn demand(numbers: &mut [Vec<Formula<Predicate>>], property: &tree::Property) {
    let uses = Uses::of(property);
    let ordered = uses.ordered_terms().into_iter().filter_map(|(term, _)| term.variable());
    for EventAtom { atom, event, alias } in uses.event_atoms(ordered.sorted()) {
        let terms = atom.terms();
        let matches = Formula::and(terms.iter().enumerate().map(|(position, term)| {
            let expected = match term {
                tree::Term::Constant { text, .. } => Term::Constant(text.as_str().into()),
                _ => Term::Argument(
                    terms.iter().take_while(|it| it.variable() != term.variable()).count(),
                ),
            };
            Formula::equal(Term::Argument(position), expected)
        }));
        for position in terms.iter().positions(|term| term.variable() == Some(alias)) {
            let known = &mut numbers[event][position];
            *known = Formula::or([known.clone(), matches.clone()]).simplified();
        }
    }
}

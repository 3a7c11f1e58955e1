//! Identifies a definition by what it means, whatever else the spec has and its names are.
//!
//! Checkpoints store these hashes, so the encoding here must never change.

use super::definitions::{Defined, Formula, History};
use dejavu_logic::{Comparison, Kind, Limit, Operator, Rule, Term};
use dejavu_runtime::{Lifetime, Signature};
use dejavu_syntax::Fingerprint;

/// How long a definition keeps its rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Retention {
    WhileTrue,
    /// Its readers all say which rows are obsolete, so it is shared with no others.
    WhileNeeded,
    For(Lifetime),
}

/// A rule may call itself, so it goes by its property.
pub fn of_rule(&Rule { identity: (property, position), .. }: &Rule) -> u64 {
    Fingerprint::of(&[property, position as u64])
}

/// The columns are the free variables of `canonical`, in order of first appearance.
pub fn of_operator(
    canonical: &Formula,
    retention: Retention,
    history: &History,
    signature: &Signature,
) -> u64 {
    let mut hash = Fingerprint::START;
    hash.numbers(&match retention {
        Retention::WhileTrue => [0, 0],
        Retention::WhileNeeded => [1, 0],
        Retention::For(Lifetime::FromEvent(bound)) => [2, bound],
        Retention::For(Lifetime::FromPreviousEvent(bound)) => [3, bound],
    });
    for part in canonical.parts() {
        hash.numbers(&tag(part.kind(), history));
        let Some((predicate, terms)) = part.as_atom() else { continue };
        if let Defined::Event(event) = predicate {
            hash.text(&signature.events[event].name);
        }
        hash.list(terms, |hash, term| match term {
            Term::Constant(text) => hash.list(&[text], |hash, text| hash.text(text)),
            Term::Variable(variable) => hash.numbers(&[0, variable.position() as u64]),
            Term::Unseen(variable) => hash.numbers(&[1, variable.position() as u64]),
            Term::Argument(position) => hash.numbers(&[2, *position as u64]),
            Term::Step => hash.numbers(&[3, 0]),
        });
    }
    hash.0
}

fn tag(kind: &Kind<Defined>, history: &History) -> [u64; 2] {
    match kind {
        Kind::True => [0, 0],
        Kind::Not(_) => [1, 0],
        Kind::And(conjuncts) => [2, conjuncts.len() as u64],
        Kind::Iff(..) => [3, 0],
        Kind::Exists(variable, _) => [4, variable.position() as u64],
        Kind::Temporal(temporal) => match temporal.operator {
            Operator::Previous(_) => [5, 0],
            Operator::Since(_, Limit::None, _) => [6, 0],
            Operator::Since(_, Limit::Within(bound), _) => [7, bound],
            Operator::Since(_, Limit::StrictlyWithin(bound), _) => [8, bound],
            Operator::Since(_, Limit::Beyond(bound), _) => [9, bound],
        },
        Kind::Atom(predicate, _) => match *predicate {
            Defined::Compare(Comparison::Equal) => [10, 0],
            Defined::Compare(Comparison::Less) => [11, 0],
            Defined::Compare(Comparison::AtMost) => [12, 0],
            Defined::Event(_) => [13, 0],
            Defined::Now(definition) => [14, history[definition].key],
            Defined::Old(definition) => [15, history[definition].key],
            Defined::Expired(definition) => [16, history[definition].key],
            Defined::HasPrevious => [17, 0],
            Defined::PreviousWithin(bound) => [18, bound],
        },
    }
}

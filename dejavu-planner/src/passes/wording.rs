//! Writes definitions in QTL.
//!
//! A checkpoint of format 1 files each relation under this text, so it must not change for any formula
//! that such a checkpoint can have.

use crate::history::{self, Defined, DefinitionId, History};
use dejavu_logic::{Atom, Comparison, Formula, Kind, Limit, Operator, Term, Variables};
use dejavu_runtime::{Lifetime, Number, Signature};
use itertools::Itertools;

/// A name is made from at most this many of the formula's events.
const MOST_WORDS: usize = 3;
/// Deeper definitions are called by name, since each level can double the text.
const MOST_LEVELS: usize = 6;

#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub history: &'a History,
    pub variables: &'a Variables,
    pub signature: &'a Signature,
}

/// A formula as text, and how tightly its top binds.
pub struct Printed(String, Binding);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Quantifier,
    Iff,
    Or,
    And,
    Since,
    Unary,
}

impl Printed {
    fn within(self, context: Binding) -> String {
        if self.1 < context { format!("({})", self.0) } else { self.0 }
    }
}

pub fn call(name: &str, arguments: &[String]) -> Printed {
    let text = if arguments.is_empty() {
        name.into()
    } else {
        format!("{name}({})", arguments.join(", "))
    };
    Printed(text, Binding::Unary)
}

/// Prints the atoms of one stage, other than comparisons.
type Atoms<'a, A> = &'a mut dyn FnMut(A, &[Term]) -> Printed;

impl Wording<'_> {
    pub fn short_name(self, definition: DefinitionId) -> String {
        let stored = &self.history[definition];
        match (&stored.name, stored.source.operator()) {
            (Some(name), _) => name.to_string(),
            (None, Some(Operator::Since(_, Limit::Within(_), right))) => {
                format!("recent_{}", self.words(right, 0))
            }
            (None, Some(Operator::Since(left, _, right))) if left.is(true) => {
                format!("once_{}", self.words(right, 0))
            }
            (None, Some(Operator::Since(left, _, right))) => {
                let link = if left.literal().1 { "while" } else { "until" };
                format!("{}_{link}_{}", self.words(right, 0), self.words(left, 0))
            }
            (None, Some(Operator::Previous(_)) | None) => {
                format!("previous_{}", self.words(&stored.source, 0))
            }
        }
    }

    /// The first few names that a formula uses.
    pub fn words(self, formula: &history::Formula, level: usize) -> String {
        let word = |(predicate, _): (Defined, _)| {
            if let Some(event) = predicate.event() {
                return Some(self.signature.events[event].name.to_string());
            }
            let stored = &self.history[predicate.definition().filter(|_| level < MOST_LEVELS)?];
            let decisive =
                || self.words(stored.source.kind().operands().last().unwrap_or(formula), level + 1);
            Some(stored.name.as_ref().map_or_else(decisive, ToString::to_string))
        };
        let words = formula.atoms().filter_map(word).take(MOST_WORDS).join("_");
        words.split('_').unique().take(2 * MOST_WORDS).join("_")
    }

    /// A definition, or its negation if `sign` is false.
    pub fn definition(self, definition: DefinitionId, sign: bool) -> String {
        let stored = &self.history[definition];
        let print = |formula| self.formula(&formula, &mut |it, terms| self.defined(it, terms, 0));
        if stored.is_rule {
            let call = Formula::atom(Defined::Now(definition), Term::all(&stored.parameters));
            let [wanted, head, body] =
                [call.clone().signed(sign), call, stored.source.clone()].map(print);
            return format!("{wanted} where {head} := {body}");
        }
        let text = print(stored.source.clone().signed(sign));
        match stored.lifetime {
            Some(Lifetime::FromPreviousEvent(_)) => {
                format!("{text} /* once the right side has ended */")
            }
            _ => text,
        }
    }

    /// `level` is how many definitions deep the atom is.
    fn defined(self, predicate: Defined, terms: &[Term], level: usize) -> Printed {
        let name = match predicate {
            Defined::Compare(comparison) => return self.comparison(comparison, terms),
            Defined::HasPrevious => "@ true".to_owned(),
            Defined::PreviousWithin(bound) => format!("(true Z[<={bound}] true)"),
            Defined::Event(event) => self.signature.events[event].name.to_string(),
            Defined::Now(it) if self.history[it].is_rule || level >= MOST_LEVELS => {
                self.short_name(it)
            }
            Defined::Old(it) | Defined::Expired(it) if level >= MOST_LEVELS => {
                format!("@ {}", self.short_name(it))
            }
            Defined::Now(it) | Defined::Old(it) | Defined::Expired(it) => {
                let stored = &self.history[it];
                let now = match stored.is_rule {
                    true => Formula::atom(Defined::Now(it), terms.to_vec()),
                    false => stored.source.instantiate(&stored.parameters, terms),
                };
                let is_shifted = predicate != Defined::Now(it)
                    && (stored.is_rule || !matches!(now.operator(), Some(Operator::Previous(_))));
                let formula = if is_shifted { Formula::previous(now, stored.line) } else { now };
                return self.print(&formula, &mut |it, terms| self.defined(it, terms, level + 1));
            }
        };
        call(&name, &self.terms(terms))
    }

    pub fn formula<A: Atom>(self, formula: &Formula<A>, atoms: Atoms<A>) -> String {
        self.print(formula, atoms).0
    }

    fn print<A: Atom>(self, formula: &Formula<A>, atoms: Atoms<A>) -> Printed {
        use Binding::{And, Iff, Or, Quantifier, Since, Unary};
        let mut print = |operand: &Formula<A>, context| self.print(operand, atoms).within(context);
        match formula.kind() {
            Kind::True => Printed("true".into(), Unary),
            _ if formula.is(false) => Printed("false".into(), Unary),
            Kind::Atom(predicate, terms) => match predicate.comparison() {
                Some(comparison) => self.comparison(comparison, terms),
                None => atoms(*predicate, terms),
            },
            Kind::Not(operand) if matches!(operand.kind(), Kind::And(_)) => {
                Printed(formula.disjuncts().iter().map(|it| print(it, And)).join(" | "), Or)
            }
            Kind::Not(operand) => Printed(format!("!{}", print(operand, Unary)), Unary),
            Kind::And(all) => Printed(all.iter().map(|it| print(it, Since)).join(" & "), And),
            Kind::Iff(a, b) => Printed(format!("{} <-> {}", print(a, Or), print(b, Or)), Iff),
            Kind::Exists(variable, body) => {
                let (name, body) = (self.variables.name(*variable), print(body, Quantifier));
                Printed(format!("Exists {name} . {body}"), Quantifier)
            }
            Kind::Temporal(temporal) => match &temporal.operator {
                Operator::Previous(operand) => {
                    Printed(format!("@ {}", print(operand, Unary)), Unary)
                }
                Operator::Since(left, Limit::None, right) if !left.literal().1 => Printed(
                    format!("[{}, {})", print(right, Iff), print(&!left.clone(), Iff)),
                    Unary,
                ),
                Operator::Since(left, limit, right) => {
                    let bound = if let Limit::Within(it) = limit {
                        format!("[<={it}]")
                    } else {
                        String::new()
                    };
                    let right = print(right, Unary);
                    match left.is(true) {
                        true => Printed(format!("P{bound} {right}"), Unary),
                        false => Printed(format!("{} S{bound} {right}", print(left, Unary)), Since),
                    }
                }
            },
        }
    }

    fn comparison(self, comparison: Comparison, terms: &[Term]) -> Printed {
        let symbol = match comparison {
            Comparison::Equal => " = ",
            Comparison::Less => " < ",
            Comparison::AtMost => " <= ",
        };
        Printed(self.terms(terms).join(symbol), Binding::Since)
    }

    pub fn terms(self, terms: &[Term]) -> Vec<String> {
        let text = |term: &Term| match term {
            Term::Variable(variable) => self.variables.name(*variable).to_owned(),
            Term::Constant(text) if Number::parse(text).is_some() => text.to_string(),
            Term::Constant(text) => format!("{text:?}"),
            Term::Step => "#event".to_owned(),
            Term::Argument(_) | Term::Unseen(_) => "*".to_owned(),
        };
        terms.iter().map(text).collect()
    }
}

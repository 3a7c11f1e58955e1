//! Names each relation, and says in QTL what it holds.

use super::catalog::{Catalog, Role};
use super::history::History;
use super::shapes::{Shape, Usual, full_mask};
use crate::formula::{Formula, Kind, Limit, Predicate, Term};
use crate::names::UniqueNames;
use crate::plan::RelationId;
use dejavu_runtime::{Lifetime, Number, Signature};
use itertools::Itertools;
use std::collections::BTreeMap;

/// A name is made from at most this many of the formula's events.
const MOST_WORDS: usize = 3;
/// Deeper definitions are called by name, since each level can double the text.
const MOST_LEVELS: usize = 6;

pub(super) struct Labeller<'a> {
    history: &'a History,
    catalog: &'a Catalog,
    shapes: &'a BTreeMap<usize, Shape>,
    signature: &'a Signature,
    names: BTreeMap<RelationId, String>,
    taken: UniqueNames,
    /// How many definitions deep the printer is.
    level: usize,
}

/// How tightly the top of a printed formula binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Quantifier,
    Iff,
    Or,
    And,
    Since,
    Unary,
}

impl<'a> Labeller<'a> {
    pub(super) fn new(
        history: &'a History,
        catalog: &'a Catalog,
        shapes: &'a BTreeMap<usize, Shape>,
        signature: &'a Signature,
    ) -> Self {
        let taken = UniqueNames::besides(&["context"]);
        Self { history, catalog, shapes, signature, names: BTreeMap::new(), taken, level: 0 }
    }

    pub(super) fn name(&mut self, relation: RelationId) -> String {
        if !self.names.contains_key(&relation) {
            let wanted = self.stem(relation);
            self.names.insert(relation, self.taken.claim(&wanted));
        }
        self.names[&relation].clone()
    }

    fn stem(&self, relation: RelationId) -> String {
        match self.catalog.role(relation) {
            Role::Sets(definition) => self.definition_name(*definition),
            Role::Part(definition, mask) => {
                let name = self.definition_name(*definition);
                match self.sole_part(*definition) {
                    Some(true) => name,
                    Some(false) => format!("not_{name}"),
                    None if *mask == 0 => format!("{name}_by_default"),
                    None => format!("{name}_by_{}", self.column_names(relation).join("_")),
                }
            }
            Role::Expired(window) => format!("{}_expired", self.stem(*window)),
            Role::Mirror(table) => format!("{}_set", self.stem(*table)),
            Role::View(formula) => {
                let first = formula
                    .atoms()
                    .find_map(|(p, _)| if let Predicate::Stored(id) = p { Some(id) } else { None });
                format!("{}_view", first.map_or(String::new(), |table| self.stem(table)))
            }
        }
    }

    /// If a definition is stored in one piece: whether as it is, or as its complement.
    fn sole_part(&self, definition: usize) -> Option<bool> {
        let whole = full_mask(self.history.definitions[definition].parameters.len());
        match &self.shapes[&definition] {
            Shape::Parts { usual: Usual::Varies, .. } => (whole == 0).then_some(true),
            Shape::Parts { usual, masks } => (masks.len() == 1).then_some(*usual == Usual::False),
            Shape::Sets => Some(true),
        }
    }

    fn definition_name(&self, definition: usize) -> String {
        let stored = &self.history.definitions[definition];
        match (&stored.name, stored.source.kind()) {
            (Some(name), _) => name.to_string(),
            (None, Kind::Since(_, Limit::Within(_), right)) => {
                format!("recent_{}", self.words(right, 0))
            }
            (None, Kind::Since(left, _, right)) if left.is(true) => {
                format!("once_{}", self.words(right, 0))
            }
            (None, Kind::Since(left, _, right)) => {
                let link = if left.literal().1 { "while" } else { "until" };
                format!("{}_{link}_{}", self.words(right, 0), self.words(left, 0))
            }
            (None, _) => format!("previous_{}", self.words(&stored.source, 0)),
        }
    }

    /// The first few names that a formula uses.
    fn words(&self, formula: &Formula, level: usize) -> String {
        let word = |(predicate, _)| match predicate {
            Predicate::Event(event) => Some(self.signature.events[event].name.to_string()),
            Predicate::Now(d) | Predicate::Old(d) | Predicate::Expired(d)
                if level < MOST_LEVELS =>
            {
                let stored = &self.history.definitions[d];
                let decisive = || {
                    self.words(stored.source.kind().operands().last().unwrap_or(formula), level + 1)
                };
                Some(stored.name.as_ref().map_or_else(decisive, ToString::to_string))
            }
            _ => None,
        };
        let words = formula.atoms().filter_map(word).take(MOST_WORDS).join("_");
        words.split('_').unique().take(2 * MOST_WORDS).join("_")
    }

    pub(super) fn column_names(&self, relation: RelationId) -> Vec<String> {
        self.catalog[relation]
            .columns
            .iter()
            .map(|&v| self.history.variables.name(v).into())
            .collect()
    }

    pub(super) fn formula(&mut self, relation: RelationId) -> String {
        match *self.catalog.role(relation) {
            Role::Sets(definition) => self.definition(definition, true),
            Role::Part(definition, mask) => match self.sole_part(definition) {
                Some(sign) => self.definition(definition, sign),
                None if mask == 0 => {
                    format!("{} /* for unseen values */", self.definition(definition, true))
                }
                None => {
                    let columns = self.column_names(relation).join(", ");
                    format!("{} /* exceptions by {columns} */", self.definition(definition, true))
                }
            },
            Role::Expired(window) => format!("{} /* just expired */", self.formula(window)),
            Role::Mirror(table) => format!("{} /* as one set */", self.formula(table)),
            Role::View(_) => {
                let formula =
                    self.catalog[relation].formula.clone().unwrap_or(Formula::constant(false));
                self.print(&formula, Binding::Quantifier)
            }
        }
    }

    fn definition(&mut self, definition: usize, sign: bool) -> String {
        let stored = &self.history.definitions[definition];
        if stored.is_rule {
            let call = Formula::atom(Predicate::Now(definition), Term::all(&stored.parameters));
            let [wanted, head, body] = [call.clone().signed(sign), call, stored.source.clone()]
                .map(|formula| self.print(&formula, Binding::Quantifier));
            return format!("{wanted} where {head} := {body}");
        }
        let text = self.print(&stored.source.clone().signed(sign), Binding::Quantifier);
        match stored.lifetime {
            Some(Lifetime::FromPreviousEvent(_)) => {
                format!("{text} /* once the right side has ended */")
            }
            _ => text,
        }
    }

    /// Adds parentheses if the formula binds less tightly than `context`.
    fn print(&mut self, formula: &Formula, context: Binding) -> String {
        let (text, binding) = self.print_bare(formula);
        if binding < context { format!("({text})") } else { text }
    }

    fn join(&mut self, operands: &[Formula], operator: &str, context: Binding) -> String {
        operands.iter().map(|operand| self.print(operand, context)).join(operator)
    }

    fn print_bare(&mut self, formula: &Formula) -> (String, Binding) {
        let unary = |text| (text, Binding::Unary);
        match formula.kind() {
            Kind::True => unary("true".into()),
            _ if formula.is(false) => unary("false".into()),
            Kind::Atom(predicate, terms) => self.atom(*predicate, terms),
            Kind::Not(operand) if matches!(operand.kind(), Kind::And(_)) => {
                (self.join(&formula.disjuncts(), " | ", Binding::And), Binding::Or)
            }
            Kind::Not(operand) => unary(format!("!{}", self.print(operand, Binding::Unary))),
            Kind::And(conjuncts) => (self.join(conjuncts, " & ", Binding::Since), Binding::And),
            Kind::Iff(a, b) => {
                (self.join(&[a.clone(), b.clone()], " <-> ", Binding::Or), Binding::Iff)
            }
            Kind::Exists(variable, body) => {
                let body = self.print(body, Binding::Quantifier);
                (
                    format!("Exists {} . {body}", self.history.variables.name(*variable)),
                    Binding::Quantifier,
                )
            }
            Kind::Previous(operand) => unary(format!("@ {}", self.print(operand, Binding::Unary))),
            Kind::Since(left, Limit::None, right) if !left.literal().1 => unary(format!(
                "[{})",
                self.join(&[right.clone(), !left.clone()], ", ", Binding::Iff)
            )),
            Kind::Since(left, limit, right) => {
                let bound = if let Limit::Within(bound) = limit {
                    format!("[<={bound}]")
                } else {
                    String::new()
                };
                let right = self.print(right, Binding::Unary);
                match left.is(true) {
                    true => unary(format!("P{bound} {right}")),
                    false => (
                        format!("{} S{bound} {right}", self.print(left, Binding::Unary)),
                        Binding::Since,
                    ),
                }
            }
        }
    }

    fn atom(&mut self, predicate: Predicate, terms: &[Term]) -> (String, Binding) {
        let mut texts = terms.iter().map(|term| match term {
            Term::Variable(variable) => self.history.variables.name(*variable).to_owned(),
            Term::Constant(text) if Number::parse(text).is_some() => text.to_string(),
            Term::Constant(text) => format!("{text:?}"),
            Term::Step => "#event".to_owned(),
            Term::Argument(_) | Term::Unseen(_) => "*".to_owned(),
        });
        let name = match predicate {
            Predicate::Equal => return (texts.join(" = "), Binding::Since),
            Predicate::Less => return (texts.join(" < "), Binding::Since),
            Predicate::AtMost => return (texts.join(" <= "), Binding::Since),
            Predicate::HasPrevious => "@ true".to_owned(),
            Predicate::PreviousWithin(bound) => format!("(true Z[<={bound}] true)"),
            Predicate::Event(event) => self.signature.events[event].name.to_string(),
            Predicate::Now(d)
                if self.history.definitions[d].is_rule || self.level >= MOST_LEVELS =>
            {
                self.definition_name(d)
            }
            Predicate::Old(d) | Predicate::Expired(d) if self.level >= MOST_LEVELS => {
                format!("@ {}", self.definition_name(d))
            }
            Predicate::Now(d) | Predicate::Old(d) | Predicate::Expired(d) => {
                let stored = &self.history.definitions[d];
                let now = match stored.is_rule {
                    true => Formula::atom(Predicate::Now(d), terms.to_vec()),
                    false => stored.source.instantiate(&stored.parameters, terms),
                };
                let is_shifted = predicate != Predicate::Now(d)
                    && (stored.is_rule || !matches!(now.kind(), Kind::Previous(_)));
                self.level += 1;
                let printed =
                    self.print_bare(&if is_shifted { Formula::previous(now) } else { now });
                self.level -= 1;
                return printed;
            }
            Predicate::Stored(relation) => {
                let arguments = texts.join(", ");
                return (call(&self.name(relation), &arguments), Binding::Unary);
            }
            Predicate::Rule(_) | Predicate::Gained(_) | Predicate::Lost(_) => {
                unreachable!("no relation is defined by {predicate:?}")
            }
        };
        (call(&name, &texts.join(", ")), Binding::Unary)
    }
}

fn call(name: &str, arguments: &str) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({arguments})") }
}

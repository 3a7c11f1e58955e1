//! How a definition is read from, and computed for, its relations.
//!
//! Many definitions are infinite, but agree almost everywhere with their value for unseen values. Take
//! `R(t, m) = P (use(t) & !holds(t, m))`: once `use(1)` has happened while only `holds(1, a)` did, it is
//! true of `(1, m)` for every `m` but `a`. So it is stored as an exclusive or of finite *parts*, one for
//! each set of its parameters:
//!
//! ```text
//! R(t, m) = R{} ^ R{t}(t) ^ R{m}(m) ^ R{t,m}(t, m)        here R{t} = {1} and R{t,m} = {(1, a)}
//! ```
//!
//! `R{}` is the *default value*, where all parameters are unseen. Each other part lists the exceptions
//! to the smaller ones. Write `*` for an unseen value; no table has one, so `R(t, *) = R{} ^ R{t}(t)`.
//! Solved for the parts, that gives `R{t}(t) = R(t, *) ^ R(*, *)`, and in general a part is the
//! exclusive or of the *projections* onto its subsets. Most parts are provably empty, and not stored.

use super::catalog::{Catalog, Entry, Formula, Population, Role, Storage, Stored};
use crate::history::{self, Defined, DefinitionId, EventKind, History, match_event};
use crate::plan::{Moment, RelationId};
use dejavu_logic::{Leaf, Term};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `masks` are the parts that have parameters, as bit masks, ascending.
    Parts {
        default: DefaultValue,
        masks: Vec<u64>,
    },
    Sets,
}

/// The value of a definition where all its parameters are unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultValue {
    False,
    /// From the first step on.
    True,
    Varies,
}

/// The shape of each definition of a group of properties.
pub struct Shapes<'a> {
    pub history: &'a History,
    pub of: BTreeMap<DefinitionId, Shape>,
}

impl Shapes<'_> {
    /// The value of `formula` at an event, from the state before it.
    pub fn at(
        &self,
        catalog: &mut Catalog,
        formula: &history::Formula,
        event: EventKind,
    ) -> Formula {
        without_start(&self.lay_out(catalog, &self.history.at(formula, event), event))
    }

    /// The next value of a definition where the parameters outside `mask` are unseen.
    pub(super) fn projection(
        &self,
        catalog: &mut Catalog,
        (definition, mask): (DefinitionId, u64),
        event: EventKind,
    ) -> Formula {
        let unseen = select(&self.history[definition].parameters, !mask);
        let terms: Vec<_> = unseen.iter().copied().map(Term::Unseen).collect();
        let next = self.history.next(definition, event).instantiate(&unseen, &terms);
        self.lay_out(catalog, &next, event)
    }

    /// The next value of one part.
    pub fn part(
        &self,
        catalog: &mut Catalog,
        (definition, mask): (DefinitionId, u64),
        event: EventKind,
    ) -> Formula {
        let Shape::Parts { masks, .. } = &self.of[&definition] else {
            return Formula::constant(false);
        };
        // An absent part is false, which cancels most projections.
        let mut terms: BTreeMap<u64, BTreeSet<u64>> = BTreeMap::new();
        for &part in [0].iter().chain(masks).chain([&mask]).filter(|part| *part & !mask == 0) {
            let smaller = terms.iter().filter(|(other, _)| **other != part && *other & !part == 0);
            terms
                .insert(part, smaller.fold(BTreeSet::from([part]), |sum, (_, other)| &sum ^ other));
        }
        let projections = terms[&mask]
            .iter()
            .rev()
            .map(|&term| self.projection(catalog, (definition, term), event));
        projections.fold(Formula::constant(false), Formula::xor).simplified()
    }

    fn lay_out(
        &self,
        catalog: &mut Catalog,
        formula: &history::Formula,
        event: EventKind,
    ) -> Formula {
        self.translate(catalog, formula, (event, Moment::BeforeWrites), Self::read)
    }

    /// Like [`Shapes::at`], but simpler where one part lies within another. The planning of updates
    /// would not see from that form which rows stay as they are.
    pub fn check_at(
        &self,
        catalog: &mut Catalog,
        formula: &history::Formula,
        when @ (event, moment): (EventKind, Moment),
    ) -> Formula {
        let mut lay_out = |formula| self.translate(catalog, formula, when, Self::read_nested);
        match moment {
            Moment::BeforeWrites => without_start(&lay_out(&self.history.at(formula, event))),
            Moment::AfterWrites => lay_out(formula),
        }
    }

    /// Replaces definitions by the relations that store them.
    fn translate(
        &self,
        catalog: &mut Catalog,
        formula: &history::Formula,
        (event, moment): (EventKind, Moment),
        read: fn(&Self, &mut Catalog, DefinitionId, &[Term], Moment) -> Formula,
    ) -> Formula {
        let laid_out = formula.translate(&mut |leaf| {
            let Leaf::Atom(predicate, terms) = leaf else {
                unreachable!("only the source of a definition is temporal")
            };
            let same = |predicate| Formula::atom(predicate, terms.to_vec());
            match predicate {
                Defined::Compare(comparison) => same(Stored::Compare(comparison)),
                Defined::HasPrevious => same(Stored::HasPrevious),
                Defined::PreviousWithin(bound) => same(Stored::PreviousWithin(bound)),
                Defined::Event(wanted) => match_event(wanted, terms, event),
                Defined::Old(it) => read(self, catalog, it, terms, Moment::BeforeWrites),
                Defined::Now(it) => read(self, catalog, it, terms, moment),
                Defined::Expired(it) => row(self.expired(catalog, it), terms.to_vec(), catalog),
            }
        });
        laid_out.simplified()
    }

    fn read_nested(
        &self,
        catalog: &mut Catalog,
        definition: DefinitionId,
        terms: &[Term],
        moment: Moment,
    ) -> Formula {
        match self.pair(catalog, definition) {
            Some(pair @ [(_, outer), (_, inner)]) if catalog[inner].within == Some(outer) => {
                let [outer, inner] = pair.map(|(mask, it)| row(it, select(terms, mask), catalog));
                Formula::and([outer, !inner])
            }
            _ => self.read(catalog, definition, terms, moment),
        }
    }

    /// The masks and the tables of a definition that has just two parts.
    pub(super) fn pair(
        &self,
        catalog: &mut Catalog,
        definition: DefinitionId,
    ) -> Option<[(u64, RelationId); 2]> {
        let Shape::Parts { default: DefaultValue::False, masks } = &self.of[&definition] else {
            return None;
        };
        let masks: [u64; 2] = masks[..].try_into().ok()?;
        Some(masks.map(|mask| (mask, self.table(catalog, definition, mask))))
    }

    fn read(
        &self,
        catalog: &mut Catalog,
        definition: DefinitionId,
        terms: &[Term],
        moment: Moment,
    ) -> Formula {
        let Shape::Parts { default, masks } = &self.of[&definition] else {
            return row(self.whole(catalog, definition), terms.to_vec(), catalog);
        };
        let mut part =
            |&mask: &u64| row(self.table(catalog, definition, mask), select(terms, mask), catalog);
        let default = match default {
            DefaultValue::False => Formula::constant(false),
            DefaultValue::True if moment == Moment::AfterWrites => Formula::constant(true),
            DefaultValue::True => Formula::atom(Stored::HasPrevious, Vec::new()),
            DefaultValue::Varies => part(&0),
        };
        masks.iter().map(part).fold(default, Formula::xor)
    }

    /// All the relations that store a definition.
    pub fn relations(&self, catalog: &mut Catalog, definition: DefinitionId) -> Vec<RelationId> {
        let Shape::Parts { default, masks } = &self.of[&definition] else {
            return vec![self.whole(catalog, definition)];
        };
        let flag = (*default == DefaultValue::Varies).then_some(&0);
        flag.into_iter().chain(masks).map(|&mask| self.table(catalog, definition, mask)).collect()
    }

    /// The one relation of a window, or of a definition that is stored as sets.
    fn whole(&self, catalog: &mut Catalog, definition: DefinitionId) -> RelationId {
        let parameters = &self.history[definition].parameters;
        let sets = || Entry::new(parameters.clone(), Storage::Sets);
        match self.of[&definition] {
            Shape::Sets => catalog.find_or_add(Role::Sets(definition), sets),
            Shape::Parts { .. } => self.table(catalog, definition, full_mask(parameters.len())),
        }
    }

    fn expired(&self, catalog: &mut Catalog, definition: DefinitionId) -> RelationId {
        let window = self.whole(catalog, definition);
        let storage = match self.of[&definition] {
            Shape::Sets => Storage::Sets,
            Shape::Parts { .. } => Storage::Table(Population::Transient),
        };
        let entry = Entry::new(catalog[window].columns.clone(), storage);
        catalog.find_or_add(Role::Expired(window), || entry)
    }

    fn table(&self, catalog: &mut Catalog, definition: DefinitionId, mask: u64) -> RelationId {
        let stored = &self.history[definition];
        let whole = Shape::Parts { default: DefaultValue::False, masks: vec![mask] };
        let storage = match stored.lifetime {
            None if mask == 0 => Storage::Flag,
            None if stored.is_transient => Storage::Table(Population::Transient),
            None if stored.keep.is(true) && self.of[&definition] == whole => {
                Storage::Table(Population::Growing)
            }
            _ => Storage::Table(Population::Current),
        };
        let entry = || Entry::new(select(&stored.parameters, mask), storage);
        catalog.find_or_add(Role::Part(definition, mask), entry)
    }
}

fn row(relation: RelationId, terms: Vec<Term>, catalog: &Catalog) -> Formula {
    match catalog.rules_out(Stored::Row(relation), &terms) {
        true => Formula::constant(false),
        false => Formula::atom(Stored::Row(relation), terms),
    }
}

/// Before the first step nothing is stored, which often makes a test for the first step needless.
pub fn without_start(formula: &Formula) -> Formula {
    if !formula.has(|predicate| predicate == Stored::HasPrevious) {
        return formula.simplified();
    }
    let has_previous = Formula::atom(Stored::HasPrevious, Vec::new());
    let emptied =
        |formula: &Formula| formula.map_atoms(|p, _| p.is_row().then(|| Formula::constant(false)));
    let later = formula.assuming(&has_previous, true).simplified();
    let first = emptied(&formula.assuming(&has_previous, false));
    match emptied(&later).is_equivalent(&first) {
        true => later,
        false => Formula::choice(has_previous, later, first).simplified(),
    }
}

pub fn full_mask(parameters: usize) -> u64 {
    (0..parameters).map(|parameter| 1 << parameter).sum()
}

fn select<T: Clone>(items: &[T], mask: u64) -> Vec<T> {
    items
        .iter()
        .enumerate()
        .filter(|(at, _)| mask >> at & 1 == 1)
        .map(|(_, item)| item.clone())
        .collect()
}

//! Splits each definition into finite tables.
//!
//! A relation such as `H (use(t) -> holds(t, m))` is infinite, but almost all of it repeats what
//! holds for unseen values. So it is the exclusive or of *parts*, one for each set of its
//! parameters: the part for no parameter is its value where all are unseen, and each other part
//! lists the exceptions to the smaller ones. Most parts are provably empty and are not stored.

use super::catalog::{Catalog, Entry, Population, Role, Storage};
use super::history::History;
use crate::formula::{Formula, Predicate, Term};
use crate::plan::RelationId;
use std::collections::{BTreeMap, BTreeSet};

/// The number of parts is exponential in the parameters.
const MOST_PARAMETERS_SPLIT: u32 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// `masks` are the parts that have parameters, ascending.
    Parts {
        usual: Usual,
        masks: Vec<u64>,
    },
    Sets,
}

/// The value of a definition where all its parameters are unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usual {
    False,
    /// From the first step on.
    True,
    Varies,
}

/// When in a step a formula reads the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    BeforeWrites,
    AfterWrites,
}

pub(super) struct Shapes<'a> {
    pub(super) history: &'a mut History,
    pub(super) catalog: &'a mut Catalog,
    pub(super) of: BTreeMap<usize, Shape>,
}

impl<'a> Shapes<'a> {
    /// Starts from one part each, and adds parts until no event can fill any other.
    pub(super) fn new(
        history: &'a mut History,
        catalog: &'a mut Catalog,
        definitions: &BTreeSet<usize>,
        as_sets: &BTreeSet<usize>,
    ) -> Self {
        let first_guess = |&definition: &usize| {
            let whole = full_mask(history.definitions[definition].parameters.len());
            let is_window = history.definitions[definition].lifetime.is_some();
            let masks = (whole != 0 || is_window).then_some(whole).into_iter().collect();
            let parts = Shape::Parts { usual: Usual::False, masks };
            (definition, if as_sets.contains(&definition) { Shape::Sets } else { parts })
        };
        let mut shapes =
            Self { of: definitions.iter().map(first_guess).collect(), history, catalog };
        let mut is_stable = false;
        while !is_stable {
            is_stable = true;
            for &definition in definitions {
                while let Some(grown) = shapes.grow(definition) {
                    shapes.of.insert(definition, grown);
                    is_stable = false;
                }
            }
        }
        definitions.iter().for_each(|&definition| shapes.note_inclusion(definition));
        shapes
    }

    /// Notes where all exceptions take away from the part below them, by induction over the steps.
    fn note_inclusion(&mut self, definition: usize) {
        let Shape::Parts { usual: Usual::False, masks } = self.of[&definition].clone() else {
            return;
        };
        let [outer_mask, inner_mask] = masks[..] else { return };
        let [outer, inner] = [outer_mask, inner_mask].map(|mask| self.table(definition, mask));
        let [in_outer, in_inner] =
            [outer, inner].map(|table| self.atom(table, Term::all(&self.catalog[table].columns)));
        let is_included = self.history.steps_of(definition).into_iter().all(|event| {
            let stray = [
                self.part(definition, inner_mask, event),
                !self.part(definition, outer_mask, event),
            ];
            let so_far = Formula::or([in_outer.clone(), !in_inner.clone()]);
            without_start(&Formula::and([Formula::and(stray), so_far])).is_contradiction()
        });
        self.catalog[inner].within = is_included.then_some(outer);
    }

    /// Like [`Shapes::lay_out`], but simpler where one part lies within another. The planning of
    /// updates would not see from that form which rows stay as they are.
    pub(super) fn lay_out_check(&mut self, formula: &Formula, phase: Phase) -> Formula {
        let nested = formula.map_atoms(|predicate, terms| {
            let (Predicate::Now(definition) | Predicate::Old(definition)) = predicate else {
                return None;
            };
            let Shape::Parts { usual: Usual::False, masks } = self.of[&definition].clone() else {
                return None;
            };
            let masks: [u64; 2] = masks.try_into().ok()?;
            let tables = masks.map(|mask| self.table(definition, mask));
            let [outer, inner] = [0, 1].map(|at| self.atom(tables[at], select(terms, masks[at])));
            (self.catalog[tables[1]].within == Some(tables[0]))
                .then(|| Formula::and([outer, !inner]))
        });
        self.lay_out(&nested, phase)
    }

    /// A shape that admits more, if the present one cannot hold the definition's next value.
    fn grow(&mut self, definition: usize) -> Option<Shape> {
        let Shape::Parts { usual, mut masks } = self.of[&definition].clone() else { return None };
        if self.history.definitions[definition].lifetime.is_some() {
            return None;
        }
        let steps = self.history.steps_of(definition);
        let mut never = |test: &dyn Fn(&mut Self, Option<usize>) -> Formula| {
            steps.iter().all(|&event| without_start(&test(self, event)).is_contradiction())
        };
        let wider = match usual {
            Usual::False if !never(&|this, event| this.projection(definition, 0, event)) => {
                Usual::True
            }
            Usual::True if !never(&|this, event| !this.projection(definition, 0, event)) => {
                Usual::Varies
            }
            _ => usual,
        };
        if wider != usual {
            return Some(Shape::Parts { usual: wider, masks });
        }
        let whole = *masks.last()?;
        let is_usual_without = |parameter: u32| {
            never(&|this, event| {
                let projection = this.projection(definition, whole & !(1 << parameter), event);
                Formula::xor(projection, this.projection(definition, 0, event))
            })
        };
        if (0..whole.count_ones()).all(is_usual_without) {
            return None;
        }
        if whole.count_ones() > MOST_PARAMETERS_SPLIT {
            return Some(Shape::Sets);
        }
        let needed = (1..whole).find(|&mask| {
            !masks.contains(&mask) && !never(&|this, event| this.part(definition, mask, event))
        })?;
        masks.push(needed);
        masks.sort_unstable();
        Some(Shape::Parts { usual, masks })
    }

    /// The next value of a definition where the parameters outside `mask` are unseen.
    fn projection(&mut self, definition: usize, mask: u64, event: Option<usize>) -> Formula {
        let unseen = select(&self.history.definitions[definition].parameters, !mask);
        let terms: Vec<_> = unseen.iter().copied().map(Term::Unseen).collect();
        let next = self.history.next(definition, event).instantiate(&unseen, &terms);
        self.lay_out(&next, Phase::BeforeWrites)
    }

    /// The next value of one part: the exclusive or of the projections within `mask`.
    pub(super) fn part(&mut self, definition: usize, mask: u64, event: Option<usize>) -> Formula {
        let Shape::Parts { masks, .. } = self.of[&definition].clone() else {
            return Formula::constant(false);
        };
        // An absent part is false, which cancels most projections.
        let mut terms: BTreeMap<u64, BTreeSet<u64>> = BTreeMap::new();
        for part in [0].into_iter().chain(masks).chain([mask]).filter(|part| part & !mask == 0) {
            let smaller = terms.iter().filter(|(other, _)| **other != part && *other & !part == 0);
            terms
                .insert(part, smaller.fold(BTreeSet::from([part]), |sum, (_, other)| &sum ^ other));
        }
        let projections =
            terms[&mask].iter().rev().map(|&term| self.projection(definition, term, event));
        projections.fold(Formula::constant(false), Formula::xor).simplified()
    }

    /// Replaces definitions by the relations that store them.
    pub(super) fn lay_out(&mut self, formula: &Formula, phase: Phase) -> Formula {
        let laid_out = formula.map_atoms(|predicate, terms| match predicate {
            Predicate::Old(definition) => Some(self.read(definition, terms, Phase::BeforeWrites)),
            Predicate::Now(definition) => Some(self.read(definition, terms, phase)),
            Predicate::Expired(definition) => {
                let expired = self.expired(definition);
                Some(self.atom(expired, terms.to_vec()))
            }
            _ => None,
        });
        laid_out.simplified()
    }

    fn read(&mut self, definition: usize, terms: &[Term], phase: Phase) -> Formula {
        let Shape::Parts { usual, masks } = self.of[&definition].clone() else {
            let sets = self.whole(definition);
            return self.atom(sets, terms.to_vec());
        };
        let mut part = |mask| {
            let table = self.table(definition, mask);
            self.atom(table, select(terms, mask))
        };
        let usual = match usual {
            Usual::False => Formula::constant(false),
            Usual::True if phase == Phase::AfterWrites => Formula::constant(true),
            Usual::True => Formula::atom(Predicate::HasPrevious, Vec::new()),
            Usual::Varies => part(0),
        };
        masks.into_iter().map(part).fold(usual, Formula::xor)
    }

    fn atom(&self, relation: RelationId, terms: Vec<Term>) -> Formula {
        match self.catalog.rules_out(Predicate::Stored(relation), &terms) {
            true => Formula::constant(false),
            false => Formula::atom(Predicate::Stored(relation), terms),
        }
    }

    /// All the relations that store a definition.
    pub(super) fn relations(&mut self, definition: usize) -> Vec<RelationId> {
        let Shape::Parts { usual, masks } = self.of[&definition].clone() else {
            return vec![self.whole(definition)];
        };
        let flag = (usual == Usual::Varies).then_some(0);
        flag.into_iter().chain(masks).map(|mask| self.table(definition, mask)).collect()
    }

    /// The one relation of a window, or of a definition that is stored as sets.
    fn whole(&mut self, definition: usize) -> RelationId {
        let parameters = self.history.definitions[definition].parameters.clone();
        match self.of[&definition] {
            Shape::Sets => self
                .catalog
                .find_or_add(Role::Sets(definition), || Entry::new(parameters, Storage::Sets)),
            Shape::Parts { .. } => self.table(definition, full_mask(parameters.len())),
        }
    }

    fn expired(&mut self, definition: usize) -> RelationId {
        let window = self.whole(definition);
        let storage = match self.of[&definition] {
            Shape::Sets => Storage::Sets,
            Shape::Parts { .. } => Storage::Table(Population::Transient),
        };
        let entry = Entry::new(self.catalog[window].columns.clone(), storage);
        self.catalog.find_or_add(Role::Expired(window), || entry)
    }

    fn table(&mut self, definition: usize, mask: u64) -> RelationId {
        let stored = &self.history.definitions[definition];
        let is_whole =
            self.of[&definition] == Shape::Parts { usual: Usual::False, masks: vec![mask] };
        let storage = match stored.lifetime {
            None if mask == 0 => Storage::Flag,
            None if stored.is_transient => Storage::Table(Population::Transient),
            None if stored.keep.is(true) && is_whole => Storage::Table(Population::Growing),
            _ => Storage::Table(Population::Current),
        };
        let entry = || Entry::new(select(&stored.parameters, mask), storage);
        self.catalog.find_or_add(Role::Part(definition, mask), entry)
    }
}

/// Before the first step nothing is stored, which often makes a test for the first step needless.
pub(super) fn without_start(formula: &Formula) -> Formula {
    if !formula.has(|predicate| predicate == Predicate::HasPrevious) {
        return formula.simplified();
    }
    let has_previous = Formula::atom(Predicate::HasPrevious, Vec::new());
    let emptied = |formula: &Formula| {
        formula
            .map_atoms(|p, _| matches!(p, Predicate::Stored(_)).then(|| Formula::constant(false)))
    };
    let later = formula.assuming(&has_previous, true).simplified();
    let first = emptied(&formula.assuming(&has_previous, false));
    match emptied(&later).is_equivalent(&first) {
        true => later,
        false => Formula::choice(has_previous, later, first).simplified(),
    }
}

pub(super) fn full_mask(parameters: usize) -> u64 {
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

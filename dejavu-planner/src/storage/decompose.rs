//! Finds the parts that each definition needs.
//!
//! Each starts with one part, and gains more until no event can fill a part that it lacks. That shows
//! by induction over the steps that the missing parts stay empty.

use super::catalog::{Catalog, Formula};
use super::shapes::{DefaultValue, Shape, Shapes, full_mask, without_start};
use crate::history::{Defined, DefinitionId, EventKind, History};
use itertools::Itertools;
use std::collections::BTreeSet;

/// The number of parts is exponential in the parameters.
const MOST_PARAMETERS_SPLIT: u32 = 5;

pub fn decompose<'a>(
    history: &'a History,
    definitions: &BTreeSet<DefinitionId>,
    as_sets: &BTreeSet<DefinitionId>,
    catalog: &mut Catalog,
) -> Shapes<'a> {
    let first_guess = |&definition: &DefinitionId| {
        let whole = full_mask(history[definition].parameters.len());
        let is_window = history[definition].lifetime.is_some();
        let masks = (whole != 0 || is_window).then_some(whole).into_iter().collect();
        let parts = Shape::Parts { default: DefaultValue::False, masks };
        (definition, if as_sets.contains(&definition) { Shape::Sets } else { parts })
    };
    let mut shapes = Shapes { history, of: definitions.iter().map(first_guess).collect() };
    let inputs = |&reader: &DefinitionId| {
        history.inputs(reader).filter_map(Defined::definition).map(move |input| (input, reader))
    };
    let readers = definitions.iter().flat_map(inputs).into_group_map();
    // Round after round, in order, but only those whose inputs have changed.
    let (mut dirty, mut last) = (definitions.clone(), None);
    while let Some(&definition) = last.and_then(|it| dirty.range(it..).next()).or(dirty.first()) {
        while let Some(grown) = grow(&shapes, definition, catalog) {
            shapes.of.insert(definition, grown);
            dirty.extend(readers.get(&definition).into_iter().flatten());
        }
        last = dirty.take(&definition);
    }
    definitions.iter().for_each(|&definition| note_inclusion(&shapes, definition, catalog));
    shapes
}

/// A shape that admits more, if the present one cannot hold the definition's next value.
fn grow(shapes: &Shapes, definition: DefinitionId, catalog: &mut Catalog) -> Option<Shape> {
    let Shape::Parts { default, mut masks } = shapes.of[&definition].clone() else { return None };
    if shapes.history[definition].lifetime.is_some() {
        return None;
    }
    let events = shapes.history.events_of(definition);
    let mut never = |test: &dyn Fn(&mut Catalog, EventKind) -> Formula| {
        events.iter().all(|&event| without_start(&test(catalog, event)).is_contradiction())
    };
    let next_default =
        |catalog: &mut Catalog, event| shapes.projection(catalog, (definition, 0), event);
    let wider = match default {
        DefaultValue::False if !never(&next_default) => DefaultValue::True,
        DefaultValue::True if !never(&|it, event| !next_default(it, event)) => DefaultValue::Varies,
        _ => default,
    };
    if wider != default {
        return Some(Shape::Parts { default: wider, masks });
    }
    let whole = *masks.last()?;
    let is_default_without = |parameter: u32| {
        never(&|catalog, event| {
            let projection =
                shapes.projection(catalog, (definition, whole & !(1 << parameter)), event);
            Formula::xor(projection, next_default(catalog, event))
        })
    };
    if (0..whole.count_ones()).all(is_default_without) {
        return None;
    }
    if whole.count_ones() > MOST_PARAMETERS_SPLIT {
        return Some(Shape::Sets);
    }
    let needed = (1..whole).find(|&mask| {
        !masks.contains(&mask) && !never(&|it, event| shapes.part(it, (definition, mask), event))
    })?;
    masks.push(needed);
    masks.sort_unstable();
    Some(Shape::Parts { default, masks })
}

/// Notes where all exceptions take away from the part below them, by induction over the steps.
fn note_inclusion(shapes: &Shapes, definition: DefinitionId, catalog: &mut Catalog) {
    let Some([(outer_mask, outer), (inner_mask, inner)]) = shapes.pair(catalog, definition) else {
        return;
    };
    let so_far = Formula::or([catalog.own_row(outer), !catalog.own_row(inner)]);
    let is_included = shapes.history.events_of(definition).into_iter().all(|event| {
        let [in_inner, in_outer] =
            [inner_mask, outer_mask].map(|mask| shapes.part(catalog, (definition, mask), event));
        without_start(&Formula::and([in_inner, !in_outer, so_far.clone()])).is_contradiction()
    });
    catalog[inner].within = is_included.then_some(outer);
}

//! Finds the few rows that an event can touch, where it names them all.

use crate::query::forced_pins;
use crate::storage::Formula;
use dejavu_logic::{Term, Variable};

/// An event that pins a relation's columns in more ways than this is handled by loops or sets.
const MOST_POINTS: usize = 16;

/// The values of `variables` for which `formula` may hold, if the event or the spec gives them all.
pub fn points(formula: &Formula, variables: &[Variable]) -> Option<Vec<Vec<Term>>> {
    let formula = formula.simplified();
    if formula.is_contradiction() || variables.is_empty() {
        return Some(vec![Vec::new(); usize::from(!formula.is_contradiction())]);
    }
    let pinned = |(at, &variable)| Some((at, forced_pins(&formula, variable, &[])?));
    let (at, values) = variables.iter().enumerate().find_map(pinned)?;
    let others = [&variables[..at], &variables[at + 1..]].concat();
    let mut rows = Vec::new();
    for value in values {
        for mut row in points(&formula.pinned(variables[at], &value), &others)? {
            row.insert(at, value.clone());
            rows.push(row);
        }
        (rows.len() <= MOST_POINTS).then_some(())?;
    }
    Some(rows)
}

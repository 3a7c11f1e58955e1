//! Lists the ways in which some numbers can lie among a spec's constants and each other.

use crate::{Budget, Decided};
use dejavu_runtime::{Number, Text};
use itertools::Itertools;
use std::cmp::Reverse;

/// Where one number lies: in a gap between constants (even `place`) or on a constant (odd), and
/// within a gap, on its `level`th distinct number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spot {
    place: usize,
    level: usize,
}

/// Every order of `count` numbers among `constants`, ties included, as `count` texts that are no
/// constant's. Placements without ties come first, and of those the ones that fill most gaps.
pub fn placements(constants: &[&str], count: usize, budget: &Budget) -> Decided<Vec<Vec<Text>>> {
    let cuts =
        constants.iter().filter_map(|text| Number::parse(text)).sorted().dedup().collect_vec();
    let mut orders = orders(2 * cuts.len() + 1, count, budget)?;
    orders.sort_by_cached_key(|spots| {
        let untied = spots.iter().filter(|spot| spot.place % 2 == 0).unique();
        Reverse((untied.clone().count(), untied.unique_by(|spot| spot.place).count()))
    });
    let gap = |at: usize| between(at.checked_sub(1).map(|below| &cuts[below]), cuts.get(at), count);
    let gaps = (0..=cuts.len()).map(|at| budget.check(0).map(|()| gap(at)));
    let gaps: Vec<_> = gaps.try_collect()?;
    let spell = |spots: &Vec<Spot>| {
        let mut texts: Vec<Text> = Vec::new();
        for &Spot { place, level } in spots {
            let number = if place % 2 == 0 { &gaps[place / 2][level] } else { &cuts[place / 2] };
            let mut text = Text::from(number.to_string());
            while texts.contains(&text) || constants.contains(&text.as_str()) {
                text.push_str(if text.contains('.') { "0" } else { ".0" });
            }
            texts.push(text);
        }
        budget.check(0).map(|()| texts)
    };
    orders.iter().map(spell).collect()
}

/// The values are interchangeable, so ascending orders are all that is needed.
fn orders(places: usize, count: usize, budget: &Budget) -> Decided<Vec<Vec<Spot>>> {
    let mut orders = vec![Vec::new()];
    for _ in 0..count {
        let mut longer = Vec::new();
        for order in &orders {
            let last: Option<Spot> = order.last().copied();
            let above = last.filter(|spot| spot.place % 2 == 0);
            let above = above.map(|spot| Spot { level: spot.level + 1, ..spot });
            let further = last.map_or(0, |spot| spot.place + 1)..places;
            let spots = above.into_iter().chain(further.map(|place| Spot { place, level: 0 }));
            longer.extend(spots.chain(last).map(|spot| [&order[..], &[spot]].concat()));
            budget.check(longer.len() * count)?;
        }
        orders = longer;
    }
    Ok(orders)
}

/// `count` ascending numbers strictly between the bounds, with as few decimals as will do.
fn between(low: Option<&Number>, high: Option<&Number>, count: usize) -> Vec<Number> {
    let count = count as i64;
    let low = match (low, high) {
        (Some(low), _) => low.clone(),
        (None, Some(high)) => high + &Number::new(-count - 1, 0),
        (None, None) => Number::new(0, 0),
    };
    let mut decimals = 0;
    loop {
        let floor = low.floor(decimals);
        let nth = |n| &floor + &Number::new(n, decimals);
        if high.is_none_or(|high| nth(count) < *high) {
            return (1..=count).map(nth).collect();
        }
        decimals += 1 + decimals / 16;
    }
}

//! Random traces.

use super::{EVENTS, chance, pick};
use crate::draft::mentions;
use crate::trace::Event;
use fastrand::Rng;

/// Few values, so that events meet. Some are the same number, and some sort differently as text.
const POOLS: [&[&str]; 7] = [
    &["1", "2"],
    &["1", "2", "3"],
    &["1", "2", "3"],
    &["0", "1", "2", "3", "10"],
    &["1", "2", "2.0", "02", "3"],
    &["-1", "0.5", "2", "1e1", "10"],
    &["2", "9007199254740992", "9007199254740993", "100000000000000000000000000000"],
];
const WORDS: [&str; 4] = ["k", "true", "*", "a value that is too long to be stored inline"];
/// In halves of a unit.
const PAUSES: [i64; 12] = [0, 0, 0, 1, 2, 2, 2, 2, 4, 4, 6, 20];

pub fn trace(rng: &mut Rng, spec: &str, length: usize, ever_new: bool) -> Vec<Event> {
    let mut events: Vec<_> = EVENTS.into_iter().filter(|(name, _)| mentions(spec, name)).collect();
    // Uneven odds, so that some traces fill relations and others drain them.
    events.extend(events.clone().into_iter().filter(|_| rng.bool()));
    events.extend(events.clone());
    events.push(("other", 1));
    let (pool, words) = (pick(rng, &POOLS), pick(rng, &[0, 0, 0, 4, 25]));
    let mistakes = pick(rng, &[0, 0, 5]);
    let mut now = pick(rng, &[0, 0, 7, -9, 3_400_000_000_000]);
    let event = |index: usize| {
        let (name, mut arity) = pick(rng, &events);
        if chance(rng, mistakes) {
            arity = rng.usize(..4);
        }
        let value = |_| match () {
            () if chance(rng, words) => pick(rng, &WORDS).to_owned(),
            () if ever_new && chance(rng, 90) => (index / 4 + rng.usize(..3)).to_string(),
            () => pick(rng, pool).to_owned(),
        };
        let values = (0..arity).map(value).collect();
        now += pick(rng, &PAUSES);
        let halves = if chance(rng, mistakes) { now + rng.i64(-8..8) } else { now };
        Event { name: name.to_owned(), values, time: (halves as f64 / 2.0).to_string() }
    };
    (0..length).map(event).collect()
}

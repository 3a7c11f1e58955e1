//! A run goes through several random edits of its spec. Each property must get the verdicts that it
//! gets alone, from the event at which it was added.

use crate::support::*;
use dejavu_oracle::generate;
use dejavu_planner::Interpreter;
use dejavu_runtime::Monitor;
use dejavu_runtime::snapshot::{Persist, SnapshotError};
use fastrand::Rng;
use std::collections::HashSet;

const EDITS: usize = 4;

/// A property called `NAME`, with its macros. The names of those end with `_NAME`.
#[derive(Clone)]
struct Property {
    text: String,
    name: String,
    /// The number of events before it was added.
    start: usize,
}

fn words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
    let parts = text.split_inclusive(is_gap);
    parts.map(move |part| part.split_at(part.trim_end_matches(is_gap).len()))
}

fn respelled(text: &str, spelling: impl Fn(&str) -> String) -> String {
    words(text).map(|(word, gap)| spelling(word) + gap).collect()
}

/// Each property of a spec, as a spec of its own.
fn properties(spec: &str) -> Vec<String> {
    let spec = format!("\n{spec}").replace("\npred ", "\0pred ").replace("\nprop ", "\0prop ");
    let (macros, properties): (Vec<_>, Vec<_>) =
        spec.split('\0').skip(1).partition(|item| item.starts_with("pred"));
    let name = |item: &str| words(item).nth(1).unwrap().0.to_owned();
    let alone = |property: &str| {
        let mut text = property.replacen(&format!("prop {}", name(property)), "prop NAME", 1);
        // A macro calls only those before it.
        for item in macros.iter().rev() {
            let name = name(item);
            if words(&text).any(|(word, _)| word == name) {
                let own =
                    |word: &str| if word == name { format!("{word}_NAME") } else { word.into() };
                text = respelled(&format!("{item}\n{text}"), own);
            }
        }
        text + "\n"
    };
    properties.into_iter().map(alone).collect()
}

/// Those of the planner's rules and of random specs, some also with one operator changed.
fn varied_properties(random: &mut Rng) -> Vec<String> {
    let rules = planner_rules();
    let mut specs = Vec::from_iter((0..2).map(|_| rules[random.usize(..rules.len())].1.clone()));
    specs.extend((0..3).map(|_| generate::case(random.u64(..)).spec));
    let mut pool = Vec::from_iter(specs.iter().flat_map(|spec| properties(spec)));
    for text in pool.clone() {
        let changes = [(" & ", " | "), (" -> ", " -> !"), (" < ", " > ")];
        let (old, new) = random.choice(changes).unwrap();
        pool.extend(random.bool().then(|| text.replacen(old, new, 1)));
    }
    pool
}

/// Relations whose storage depends on who reads them.
const SHARED: [&str; 10] = [
    "P r(x, y)",
    "[r(x, y), p(x))",
    "[r(x, y), q(y))",
    "[p(x), q(y))",
    "[o(x), q(y))",
    "P (p(x) & @ P p(y))",
    "P (q(x) & P p(y))",
    "P (P (p(x) & @ P p(y)) & q(y))",
    "(!s(x, y) S a)",
    "P[<=4] (p(x) & P q(y))",
];

/// Ways to read them, as `A` and `B`.
const READERS: [&str; 10] = [
    "Forall x . Forall y . s(x, y) -> A",
    "Forall x . Forall y . A -> B",
    "Forall x . Forall y . A -> P s(x, y)",
    "Forall x . Forall y . (o(x) & A) -> @ P q(y)",
    "Forall x . Forall y . (o(y) & A) -> !B",
    "Forall x . o(x) -> Exists y . A & B",
    "Forall x . Forall n . Forall y . (s(x, n) & A) -> y <= n",
    "Forall x . Forall n . Forall y . (s(x, n) & A) -> y >= n",
    "Forall x . Forall y . s(x, y) -> P (b & A)",
    "Forall x . Forall y . s(y, x) -> (A S o(x))",
];

fn sharing_properties(random: &mut Rng) -> Vec<String> {
    let shared = [(); 3].map(|()| random.choice(SHARED).unwrap());
    let property = |_| {
        let [a, b] = [(); 2].map(|()| random.choice(shared).unwrap());
        format!("prop NAME : {}\n", random.choice(READERS).unwrap().replace('A', a).replace('B', b))
    };
    (0..10).map(property).collect()
}

/// Properties that all say something else.
fn pool(random: &mut Rng) -> Vec<String> {
    let mut pool =
        if random.bool() { varied_properties(random) } else { sharing_properties(random) };
    let mut meanings = HashSet::new();
    pool.retain(|text| {
        let spec = dejavu_syntax::parse(text).spec;
        let plan = spec.and_then(|spec| dejavu_planner::compile(&spec).ok());
        plan.is_some_and(|plan| meanings.insert(plan.storage.properties[0].meaning))
    });
    random.shuffle(&mut pool);
    pool
}

fn spec(properties: &[Property]) -> String {
    properties.iter().map(|it| it.text.replace("NAME", &it.name)).collect()
}

/// Removes, adds, reorders and renames. A property that was removed may come back in a later edit.
fn edit(properties: &mut Vec<Property>, pool: &mut Vec<String>, start: usize, random: &mut Rng) {
    let removed = Vec::from_iter(properties.extract_if(.., |_| random.u8(..4) == 0));
    let added = if properties.is_empty() { random.usize(2..7) } else { random.usize(..3) };
    let new = pool.drain(..added.min(pool.len()));
    properties.extend(new.map(|text| Property { text, name: String::new(), start }));
    pool.extend(removed.into_iter().map(|property| property.text));
    random.shuffle(pool);
    random.shuffle(properties);
    let swapped = |word: &str| match word {
        "x" => "y".into(),
        "y" => "x".into(),
        _ => word.into(),
    };
    // Names change hands, so that a name tells nothing.
    let renames_all = random.bool();
    for (at, property) in properties.iter_mut().enumerate() {
        if renames_all {
            (property.name, property.text) = (format!("f{at}"), respelled(&property.text, swapped));
        } else if property.name.is_empty() {
            property.name = format!("f{at}_{start}");
        }
    }
}

/// Checks each run, and gives the last one.
pub fn run_with_edits(seed: u64) -> Option<Resumption> {
    let mut random = Rng::with_seed(seed);
    let mut pool = pool(&mut random);
    let all: String =
        (0..).zip(&pool).map(|(at, it)| it.replace("NAME", &format!("f{at}"))).collect();
    let trace = without_bad_events(generate::case_for(&all, seed).trace, &interpreter(&all)?);
    let (folder, mut properties, mut last) = (Folder::new(), Vec::new(), None);
    let mut story = format!("DEJAVU_SEED={seed}\n{}", csv(&trace));
    let length = Some(trace.len() / (EDITS + 1)).filter(|&length| length > 0)?;
    for start in (0..=EDITS).map(|round| round * length) {
        edit(&mut properties, &mut pool, start, &mut random);
        let (spec, trace) = (spec(&properties), &trace[..start + length]);
        if properties.is_empty() {
            break;
        }
        story += &format!("--- after event {start}\n{spec}");
        let alone = |property: &Property| {
            let mut monitor = interpreter(&self::spec(std::slice::from_ref(property))).unwrap();
            judge(&mut monitor, trace, property.start).unwrap()
        };
        let mut expected = Vec::from_iter(properties.iter().flat_map(alone));
        let in_all = expected.len();
        expected.retain(|&(number, _)| number > start as u64);
        expected.sort_by_key(|&(number, _)| number);

        if start > 0 {
            let checkpoint = folder.read("checkpoint");
            let mut monitor = Interpreter::new(plan_for(&spec, &checkpoint).into());
            let starts = HashSet::<_>::from_iter(properties.iter().map(|it| it.start));
            match monitor.restore(&checkpoint) {
                Ok(()) => {
                    assert_eq!(judge(&mut monitor, trace, start).unwrap(), expected, "{story}")
                }
                Err(SnapshotError::NewProperties(_)) if starts.contains(&start) => {}
                Err(SnapshotError::SeveralCohorts) if starts.len() > 1 => {}
                Err(error) => panic!("{error}\n{story}"),
            }
            assert!(!starts.contains(&start) || monitor.save().steps == 0, "{story}");
            let (name, spec, expected) = (story.clone(), spec.clone(), expected.clone());
            last = Some(Resumption { name, spec, trace: trace.into(), checkpoint, expected });
        }
        let run = folder.check(&spec, &csv(trace), "--allow-new-properties --allow-vacuous");
        assert_eq!(run.violations, expected, "{}\n{story}", run.messages);
        assert!(run.messages.contains(&format!("\n{in_all} errors")), "{}\n{story}", run.messages);
    }
    last
}

#[test]
fn each_property_keeps_its_history() {
    let seeds = seeds(40);
    let outcomes = seeds.clone().map(|seed| std::panic::catch_unwind(|| run_with_edits(seed)));
    let (mut failed, mut checked) = (Vec::new(), 0);
    for (seed, outcome) in seeds.clone().zip(outcomes) {
        match outcome {
            Ok(last) => checked += usize::from(last.is_some()),
            Err(_) => failed.push(seed),
        }
    }
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
    assert!(2 * checked > seeds.count());
}

//! The searches against brute force and each other, on random specs and small changes to them.

use crate::{budget_of, cases, difference, first_difference};
use dejavu_analysis::{Flaw, Subject, examples, lint};
use dejavu_oracle::{Event, generate};
use fastrand::Rng;
use itertools::Itertools;

const VALUES: usize = 2;
const MOST_TRACES: usize = 1000;
const CHANGES: [(&str, &str); 14] = [
    (" & ", " | "),
    (" | ", " & "),
    ("@ ", "P "),
    ("P ", "@ "),
    ("H ", "P "),
    ("P ", "P P "),
    ("!", ""),
    ("<=", "<"),
    ("[<=", "[>"),
    ("2]", "3]"),
    ("1]", "2]"),
    ("Z[", "S["),
    ("Exists", "exists"),
    ("forall", "Forall"),
];

fn accepted(source: &str) -> Option<Subject> {
    Subject::new(dejavu_syntax::parse(source).spec?).ok()
}

fn one_property(seed: u64) -> String {
    generate::case(seed).spec.split("prop f1").next().unwrap().into()
}

fn changed(source: &str, rng: &mut Rng) -> Option<Subject> {
    let sites = CHANGES.iter().flat_map(|&(old, new)| {
        source.match_indices(old).map(move |(at, _)| (at, at + old.len(), new))
    });
    let (start, end, new) = rng.choice(sites.collect_vec())?;
    accepted(&[&source[..start], new, &source[end..]].concat())
}

/// Every event over two values and a constant, after each of a few pauses.
fn alphabet(subject: &Subject, rng: &mut Rng) -> Vec<(String, Vec<String>, f64)> {
    let pairs = [["0", "7"], ["1.5", "2.5"], ["2.00", "1.0"], ["k", "4"], ["0.7", "0.70"]];
    let constant =
        rng.choice(["1", "2", "3"]).filter(|c| subject.spec.source.contains(&format!("({c})")));
    let values =
        rng.choice(pairs).unwrap().into_iter().chain(constant).map(String::from).collect_vec();
    let pauses = if subject.is_timed() {
        vec![0.0, rng.choice([0.5, 1.0, 2.0, 2.5]).unwrap()]
    } else {
        vec![0.0]
    };
    let heads =
        subject.spec.events.iter().map(|head| (head.name.text.as_str(), head.parameters.len()));
    let events = heads.chain([("unmentioned", 0)]).flat_map(|(name, arity)| {
        vec![values.clone(); arity]
            .into_iter()
            .multi_cartesian_product()
            .map(move |row| (name, row))
    });
    events.cartesian_product(pauses).map(|((name, row), pause)| (name.into(), row, pause)).collect()
}

fn trace<'a>(letters: impl Iterator<Item = &'a (String, Vec<String>, f64)>) -> Vec<Event> {
    let event = |now: &mut f64, (name, values, pause): &(String, Vec<String>, f64)| {
        *now += pause;
        Some(Event { name: name.clone(), values: values.clone(), time: now.to_string() })
    };
    letters.scan(0.0, event).collect()
}

/// Each difference replays, and neither any short trace nor a random longer one shows a sooner one.
#[test]
fn compare_agrees_with_brute_force() {
    let cases = cases(100);
    let (mut same, mut different, mut undecided) = (0, 0, 0);
    for seed in 0..cases {
        let (source, rng) = (&one_property(seed), &mut Rng::with_seed(seed));
        let Some((old, new)) = accepted(source).zip(changed(source, rng)) else { continue };
        let (count, shortest) = match difference(&old, &new, VALUES, &budget_of(40_000)) {
            Ok(None) => (&mut same, usize::MAX),
            Ok(Some(trace)) => (&mut different, trace.0.len()),
            Err(reached) => (&mut undecided, reached.depth + 1),
        };
        *count += 1;
        let letters = alphabet(&old, rng);
        let length = (MOST_TRACES.ilog(letters.len().max(2)) as usize).min(shortest - 1).min(5);
        let all = vec![letters.iter(); length].into_iter().multi_cartesian_product();
        let longer = (0..40).map(|_| (0..10).map(|_| rng.choice(&letters).unwrap()).collect_vec());
        for letters in all.chain(longer) {
            let trace = trace(letters.into_iter());
            let found = first_difference(&old, &new, &trace).unwrap_or(usize::MAX);
            assert!(found >= shortest, "seed {seed}\n{source}\n{}\n{trace:?}", new.spec.source);
        }
    }
    println!("{same} same, {different} different, {undecided} undecided");
    assert!(cases < 100 || same.min(different) > undecided.max(cases / 10));
}

/// `lint` only asks whether traces exist, which takes another search than finding shortest ones.
#[test]
fn lint_agrees_with_shortest_traces() {
    let (budget, mut checked) = (budget_of(10_000), 0);
    for subject in (0..cases(100) / 4).filter_map(|seed| accepted(&one_property(seed))) {
        let (source, found) = (&subject.spec.source, lint(&subject, 1, &budget));
        let has = |flaw| found.findings.iter().any(|finding| finding.flaw == flaw);
        let shown = examples(&subject, 1, &budget).remove(0);
        let (Ok(passing), Ok(failing), []) = (shown.passing, shown.failing, &*found.undecided)
        else {
            continue;
        };
        assert_eq!(has(Flaw::NeverFails), failing.is_none(), "{source}");
        assert_eq!(has(Flaw::FailsAtOnce), passing.is_none(), "{source}");
        for finding in &found.findings {
            let Flaw::SameAs(value) = finding.flaw else { continue };
            let (before, after) = (&source[..finding.span.start], &source[finding.span.end..]);
            // Without the part, a variable may be unused.
            let Some(without) = accepted(&format!("{before}{value}{after}")) else { continue };
            assert!(!matches!(difference(&subject, &without, 1, &budget), Ok(Some(_))), "{source}");
            checked += 1;
        }
    }
    assert!(checked >= cases(100) / 20);
}

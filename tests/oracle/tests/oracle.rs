//! Tests of the oracle itself.

use dejavu_oracle::corpus::{self, Answer};
use dejavu_oracle::{Case, Event, Oracle, generate, must_accept, shrink};
use dejavu_syntax::Spec;
use std::fs;

fn parse(text: &str) -> Spec {
    let parsed = dejavu_syntax::parse(text);
    parsed.spec.unwrap_or_else(|| panic!("{text}\n{:#?}", parsed.diagnostics))
}

fn events(lines: &str) -> Vec<Event> {
    lines.split(' ').map(|line| Event::from_line(line, false)).collect()
}

fn violations(oracle: &Oracle) -> Vec<usize> {
    (1..=oracle.step_count()).flat_map(|step| vec![step; oracle.violated(step).len()]).collect()
}

#[test]
fn small_cases_of_the_corpus_have_their_answers() {
    let mut checked = 0;
    for row in corpus::rows() {
        let text = fs::read_to_string(&row.spec).unwrap();
        if row.answer == Answer::BadSpec {
            assert!(!dejavu_syntax::parse(&text).spec.is_some_and(|s| must_accept(&s)), "{row:?}");
            continue;
        }
        let spec = parse(&text);
        assert!(must_accept(&spec), "{row:?}");
        let Some(path) = row.trace.as_ref().filter(|_| row.flags.is_empty()) else { continue };
        if fs::metadata(path).unwrap().len() > 4000 {
            continue;
        }
        let timed = path.to_str().unwrap().contains(".timed.");
        let lines = fs::read_to_string(path).unwrap();
        let lines = lines.lines().filter(|line| !line.is_empty());
        let trace: Vec<_> = lines.map(|line| Event::from_line(line, timed)).collect();
        let oracle = Oracle::new(&spec, &trace);
        let answer = match oracle.faults().concat().as_slice() {
            [] if timed || !oracle.needs_times() => Answer::Violations(violations(&oracle)),
            _ => Answer::BadTrace,
        };
        assert_eq!(answer, row.answer, "{row:?}");
        checked += 1;
    }
    println!("{checked} cases");
    assert!(checked >= 20);
}

#[test]
fn unguarded_orderings_range_over_all_numbers() {
    for (formula, holds) in [
        ("Exists x . x > 5 & !P p(x)", true),
        ("Exists x . Exists y . x > 1 & y > x & y < 2", true),
        ("Exists x . x >= 1 & x <= 1 & x != 1", true),
        ("Exists x . x > 1 & x < 1", false),
    ] {
        let spec = parse(&format!("prop f : {formula}"));
        assert!(!must_accept(&spec));
        assert_eq!(Oracle::new(&spec, &events("p,6")).violated(1).is_empty(), holds, "{formula}");
    }
}

#[test]
fn guards_follow_the_language() {
    for (formula, accepted) in [
        ("forall x . p(x) <-> x > 1", true),
        ("Forall x . p(x) <-> x > 1", false),
        ("Forall x . x > 1 | !@ p(x)", true),
        ("Forall x . x > 1 | @ !p(x)", false),
        ("Forall x . (p(x) | a) -> x > 1", false),
        ("Forall x . p(x) -> H (a -> x > 1)", true),
        ("Forall x . p(x) -> Forall y . P q(y) -> y < x", true),
        ("Forall x . p(x) -> @ P (Exists y . q(y) & y < x)", true),
        ("Forall x . p(x) -> P (Forall y . q(y) -> y < x)", false),
        ("Forall x . p(x) -> (Exists y . q(y) & y < x) S a", false),
    ] {
        assert_eq!(must_accept(&parse(&format!("prop f : {formula}"))), accepted, "{formula}");
    }
}

#[test]
fn only_failing_values_are_witnesses() {
    let spec = parse("prop f : Forall x . Forall y . q(x) -> P r(x, y)");
    let oracle = Oracle::new(&spec, &events("r,1,2 q,1"));
    assert!(oracle.is_witness(0, 2, &[("x", Some("1"))]));
    assert!(oracle.is_witness(0, 2, &[("x", Some("1")), ("y", None)]));
    assert!(!oracle.is_witness(0, 2, &[("x", Some("1")), ("y", Some("2"))]));
    assert!(!oracle.is_witness(0, 2, &[("x", None)]));
    assert!(!oracle.is_witness(0, 2, &[("z", Some("1"))]));
    assert!(!oracle.is_witness(0, 1, &[]));
}

#[test]
fn a_subformula_is_judged_under_an_assignment() {
    let spec = parse("pred held(x) = [p(x), q(x))\nprop f : Exists x . held(x)");
    let mut oracle = Oracle::new(&spec, &events("p,1 a q,1"));
    let mut held =
        |step, value| oracle.holds(0, &spec.written.macros[0].body, step, &[("x", value)]);
    assert!(held(2, Some("1")));
    assert!(!held(3, Some("1")) && !held(2, Some("7")) && !held(2, None));
}

#[test]
fn random_specs_are_well_formed_and_their_verdicts_vary() {
    let (mut properties, mut varying, mut refusable) = (0, 0, 0);
    for case in (0..1000).map(generate::case) {
        let spec = parse(&case.spec);
        let oracle = Oracle::new(&spec, &case.trace);
        let violated: Vec<_> = (1..=oracle.step_count()).flat_map(|i| oracle.violated(i)).collect();
        for property in 0..spec.properties.len() {
            let count = violated.iter().filter(|&&index| index == property).count();
            varying += usize::from(0 < count && count < oracle.step_count());
            properties += 1;
        }
        refusable += usize::from(!must_accept(&spec));
    }
    println!("{varying} of {properties} properties vary; {refusable} specs may be refused");
    assert!(varying * 5 > properties * 3);
    assert!((10..150).contains(&refusable));
}

#[test]
fn shrinking_keeps_only_what_fails() {
    let spec =
        "prop f : a | b\nprop g : Forall x . Forall y . r(x, y) -> (a S @ q(y))\n".to_owned();
    let fails = |case: &Case| case.spec.contains('@') && case.trace.iter().any(|e| e.name == "b");
    let small = shrink(Case { spec, trace: events("a a b a r,1,2") }, fails);
    assert_eq!((small.spec.as_str(), small.trace), ("prop g : @ true\n", events("b")));
}

//! The atoms that `store_all` names, with events fed one by one.
//!
//! `DEJAVU_CASES` sets the number of random specs.

use dejavu_driver::{Observer, Step, trace};
use dejavu_oracle::{Event, Oracle, generate};
use dejavu_planner::{Interpreter, compile};
use dejavu_runtime::Monitor;
use dejavu_store::{Recorder, Run};
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Domain, Formula, FormulaKind, Quantifier};
use rusqlite::Connection;
use std::collections::BTreeMap;
use tempfile::TempDir;

#[derive(Debug)]
struct Stored {
    property: usize,
    step: usize,
    holds: bool,
    bindings: BTreeMap<String, Option<String>>,
    atom: Option<(String, bool)>,
}

/// `None` if the spec is refused.
fn store_all(spec: &Spec, events: &[Event]) -> Option<Vec<Stored>> {
    let mut monitor = Interpreter::new(compile(spec).ok()?.into());
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("runs.db");
    let mut recorder = Recorder::start(&path, &Run { store_all: true, ..Run::new(spec) }).unwrap();
    let mut number = 0;
    for Event { name, values, time } in events {
        let index = spec.events.iter().position(|known| known.name.text == *name);
        let values = &Vec::from_iter(values.iter().map(String::as_str));
        let time = time.parse().unwrap();
        let Ok(violations) = monitor.step(index, values, time) else { continue };
        let event =
            &trace::Event { name, index, values, time, written_time: None, file: "", line: 0 };
        number += 1;
        recorder.observe(&Step { number, raw_number: number, event }, violations).unwrap();
    }
    recorder.flush().unwrap();
    let connection = Connection::open(path).unwrap();
    let query = "SELECT check_id, event_number, holds, bindings, atom, atom_holds FROM verdicts";
    let mut query = connection.prepare(query).unwrap();
    let rows = query.query_map([], |row| {
        Ok(Stored {
            property: row.get::<_, u32>(0)? as usize - 1,
            step: row.get::<_, u32>(1)? as usize,
            holds: row.get(2)?,
            bindings: serde_json::from_str(&row.get::<_, String>(3)?).unwrap(),
            atom: row.get::<_, Option<_>>(4)?.zip(row.get(5)?),
        })
    });
    Some(rows.unwrap().map(Result::unwrap).collect())
}

#[track_caller]
fn check(spec: &str, trace: &str, expected: &[&str]) {
    let spec = dejavu_syntax::parse(spec).spec.unwrap();
    let events: Vec<_> = trace.split(' ').map(|line| Event::from_line(line, false)).collect();
    let show = |Stored { step, holds, atom, .. }| match atom {
        Some((atom, value)) => format!("{step} {holds}: {atom} is {value}"),
        None => format!("{step} {holds}"),
    };
    assert_eq!(Vec::from_iter(store_all(&spec, &events).unwrap().into_iter().map(show)), expected);
}

#[test]
fn the_last_operand_needed_decides() {
    check(
        "prop a : Forall n . Forall d . call(n, d) -> (n >= 0 & n <= 10 -> d >= 0 & d <= 1)",
        "call,5,2.3e-05 call,11,1.115589 other call,-1,9 call,5,-2",
        &[
            "1 true: d <= 1 is true",
            "2 true: n <= 10 is false",
            "4 true: n >= 0 is false",
            "5 false: d >= 0 is false",
        ],
    );
}

#[test]
fn of_several_obligations_the_one_that_applies_decides() {
    check(
        "prop a : Forall x . (pay(x) -> P place(x)) & (ship(x) -> P pay(x))",
        "place,1 pay,1 ship,1",
        &["1 true: ship(x) is false", "2 true: P place(x) is true", "3 true: P pay(x) is true"],
    );
}

#[test]
fn variables_that_the_event_leaves_open_go_as_far_as_they_can() {
    check(
        "prop a : Forall old . Forall new . @ P bid(old) & bid(new) -> old < new",
        "bid,700 bid,800 bid,650",
        &[
            "1 true: @ P bid(old) is false",
            "2 true: old < new is true",
            "3 false: old < new is false",
        ],
    );
}

#[test]
fn an_event_that_matches_no_atom_is_not_held_to_its_orderings() {
    check(
        "prop a : Forall x . read(x, \"metres\") -> x < 5",
        "read,red,colour read,3,metres",
        &["1 true: read(x, \"metres\") is false", "2 true: x < 5 is true"],
    );
}

#[test]
fn the_atom_of_a_violation_is_about_the_values_that_it_reports() {
    check(
        "prop a : Forall x . Forall y . pair(x, y) | pair(y, x) -> x = 2 & y = 2",
        "pair,1,2",
        &["1 false: x = 2 is false"],
    );
}

fn find<'a>(formula: &'a Formula, text: &str) -> Option<&'a Formula> {
    let inside = || formula.operands().into_iter().find_map(|operand| find(operand, text));
    if formula.to_string() == text { Some(formula) } else { inside() }
}

/// That the atom has its value, for some values of the outer variables that are not bound.
fn claim(mut formula: &Formula, verdict: &Stored, (text, value): &(String, bool)) -> Formula {
    let atom = find(formula, text).unwrap().clone();
    let wrap = |kind| Formula { kind, span: formula.span };
    let mut claim = if *value { atom } else { wrap(FormulaKind::Not(atom.into())) };
    while let FormulaKind::Quantified { quantifier: Quantifier::Forall, variable, body, .. } =
        &formula.kind
    {
        if !verdict.bindings.contains_key(&variable.text) {
            let (quantifier, domain, variable) =
                (Quantifier::Exists, Domain::All, variable.clone());
            let kind = FormulaKind::Quantified { quantifier, domain, variable, body: claim.into() };
            claim = Formula { kind, span: formula.span };
        }
        formula = body;
    }
    claim
}

#[test]
fn the_naive_evaluator_agrees_with_every_verdict_and_atom() {
    let (mut named, mut satisfied) = (0, 0);
    for seed in 0..std::env::var("DEJAVU_CASES").map_or(120, |text| text.parse().unwrap()) {
        let case = generate::case(seed);
        let spec = dejavu_syntax::parse(&case.spec).spec.unwrap();
        let events = &case.trace[..case.trace.len().min(20)];
        let mut oracle = Oracle::new(&spec, events);
        for verdict in store_all(&spec, events).unwrap_or_default() {
            let Stored { property, step, holds, .. } = verdict;
            let context = || format!("seed {seed}: {verdict:?}\n{}\n{events:?}", case.spec);
            assert_eq!(oracle.violated(step).contains(&property), !holds, "{}", context());
            satisfied += usize::from(holds);
            let Some(atom) = &verdict.atom else { continue };
            named += usize::from(holds);
            let claim = claim(&spec.written.properties[property].formula, &verdict, atom);
            let values = verdict.bindings.iter().map(|(name, value)| (&**name, value.as_deref()));
            assert!(oracle.holds(property, &claim, step, &Vec::from_iter(values)), "{}", context());
        }
    }
    println!("{named} of {satisfied} satisfied verdicts have an atom");
    assert!(named * 100 > satisfied * 90);
}

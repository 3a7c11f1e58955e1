//! Many small checkpoints that a release wrote, for random specs and for each rule of the planner.

use crate::support::*;
use dejavu_oracle::{Case, Event, Oracle, generate};
use dejavu_planner::plan::{Layout, Relation, TableLayout};
use dejavu_planner::{Interpreter, Plan};
use dejavu_runtime::snapshot::{Persist, Snapshot};
use dejavu_runtime::{Content, End, Lifetime, Monitor, State};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write;
use std::process::Command;
use std::sync::Arc;

/// The cases of a format, each with the number of events behind its checkpoint.
pub fn cases(format: u32) -> Vec<(Resumption, usize)> {
    let path = tests_folder().join(format!("checkpoints/{format}/recorded.jsonl"));
    fs::read_to_string(path).unwrap().lines().map(case).collect()
}

fn case(line: &str) -> (Resumption, usize) {
    let fields: Value = serde_json::from_str(line).unwrap();
    let [name, spec, trace, hex] =
        ["name", "spec", "trace", "checkpoint"].map(|it| fields[it].as_str().unwrap().to_owned());
    let split = fields["split"].as_u64().unwrap() as usize;
    let trace = Vec::from_iter(trace.lines().map(|line| Event::from_line(line, true)));
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    let checkpoint = (0..hex.len()).step_by(2).map(byte).collect();
    let parsed = parse(&spec);
    let oracle = Oracle::new(&parsed, &trace);
    let violation = |step, at: usize| (step as u64, parsed.properties[at].name.text.clone());
    let at_step = |step| oracle.violated(step).into_iter().map(move |at| violation(step, at));
    let expected = (split + 1..=trace.len()).flat_map(at_step).collect();
    (Resumption { name, spec, trace, checkpoint, expected }, split)
}

fn assert_resumes((case, split): &(Resumption, usize)) {
    let Resumption { name, spec, trace, checkpoint, expected } = case;
    let mut monitor = Interpreter::new(plan_for(spec, checkpoint).into());
    monitor.restore(checkpoint).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(judge(&mut monitor, trace, *split).as_ref(), Some(expected), "{name}");

    let folder = Folder::new();
    folder.write("checkpoint", checkpoint);
    let resumed = folder.check(spec, &csv(trace), "--allow-vacuous");
    assert_eq!(&resumed.violations, expected, "{name}: {resumed:#?}");
    let in_all = judge(&mut monitor.restarted(), trace, 0).unwrap().len();
    let summary = format!("Processed {} events\n{in_all} errors detected!", trace.len());
    resumed.gives((in_all > 0).into(), &summary);
}

#[test]
fn each_resumes_with_the_verdicts_of_the_naive_evaluator() {
    [1, 2].into_iter().flat_map(cases).for_each(|case| assert_resumes(&case));
}

/// The ways in which a relation can be stored.
fn shapes(relation: &Relation) -> Vec<&'static str> {
    let layout = match relation.layout {
        Layout::Flag => "flag",
        Layout::Table(TableLayout { lifetime: None, .. }) => "table",
        Layout::Table(TableLayout { lifetime: Some(Lifetime::FromEvent(_)), .. }) => "event window",
        Layout::Table(_) => "state window",
        Layout::Extremum { end: End::Least, .. } => "minima",
        Layout::Extremum { .. } => "maxima",
        Layout::Sets { key } if key.count() > 0 => "keyed sets",
        Layout::Sets { .. } => "one set",
        Layout::SetWindow(_) => "set window",
    };
    let traits = [
        (relation.stamp.is_some(), "event numbers"),
        (relation.has_few_rows, "previous step"),
        (relation.formula.contains("/* exceptions"), "exceptions"),
        (relation.formula.contains("/* for unseen"), "default value"),
        (relation.name.starts_with("not_"), "complement"),
        (relation.columns.len() > 2, "three columns"),
    ];
    traits.into_iter().filter_map(|(has, name)| has.then_some(name)).chain([layout]).collect()
}

const SHAPE_COUNT: usize = 15;

/// The shapes of those relations in `state` without whose contents the rest gets other verdicts.
pub fn decisive_shapes(plan: &Arc<Plan>, state: &State, trace: &[Event]) -> BTreeSet<&'static str> {
    let verdicts = |state: State| {
        let (mut monitor, split) = (Interpreter::new(plan.clone()), state.steps as usize);
        monitor.load(state).unwrap();
        judge(&mut monitor, trace, split)
    };
    let right = verdicts(state.clone());
    let is_decisive = |relation: &&Relation| {
        let mut state = state.clone();
        for (_, content) in state.relations.iter_mut().filter(|it| it.0 == relation.formula) {
            match content {
                Content::Rows(rows) => rows.clear(),
                Content::TimedRows(rows) => rows.clear(),
                Content::Sets { sets, .. } => sets.clear(),
                Content::TimedSets(sets) => sets.clear(),
            }
        }
        verdicts(state) != right
    };
    let saved = plan.relations.values().filter(|relation| relation.key.is_some());
    saved.filter(is_decisive).flat_map(shapes).collect()
}

pub fn decisive_shapes_of(case: &Resumption) -> BTreeSet<&'static str> {
    let state = &Snapshot::from_bytes(&case.checkpoint).unwrap().states[0];
    decisive_shapes(&plan_for(&case.spec, &case.checkpoint).into(), state, &case.trace)
}

#[test]
fn each_shape_of_relation_decides_verdicts_in_format_1() {
    let mut counts = BTreeMap::<_, usize>::new();
    for shape in cases(1).iter().flat_map(|(case, _)| decisive_shapes_of(case)) {
        *counts.entry(shape).or_default() += 1;
    }
    println!("{counts:#?}");
    assert!(counts.len() == SHAPE_COUNT && counts.values().all(|&count| count >= 5));
}

/// Splits the trace where most shapes of relation decide later verdicts, and runs `release` that far.
fn record(release: &str, name: &str, Case { spec, trace }: Case) -> Option<String> {
    let plan = Arc::new(dejavu_planner::compile(&parse(&spec)).ok()?);
    let model = Interpreter::new(plan.clone());
    let mut trace = without_bad_events(trace, &model);
    trace.truncate(40);
    let shapes_at = |split: usize| {
        let mut monitor = model.restarted();
        judge(&mut monitor, &trace[..split], 0);
        (decisive_shapes(&plan, &monitor.save(), &trace).len(), split)
    };
    let (_, split) = (2..trace.len().saturating_sub(2)).step_by(3).map(shapes_at).max()?;
    let folder = Folder::new();
    folder.write("spec.qtl", &spec);
    folder.monitor(Command::new(release).args(["check", "spec.qtl"]), &csv(&trace[..split]), "");
    let hex: String = folder.read("checkpoint").iter().map(|it| format!("{it:02x}")).collect();
    let trace = csv(&trace);
    let line =
        json!({"name": name, "spec": spec, "trace": trace, "split": split, "checkpoint": hex});
    Some(line.to_string())
}

/// Specs for the shapes that seldom decide a verdict of a random one.
const RARE_SHAPES: [(&str, &str); 3] = [
    ("state window", "prop f : Forall x . o(x) -> P[<=9] [p(x), q(x))"),
    ("set window", "prop f : Forall x . o(x) -> P[<=6] (a & !P p(x))"),
    (
        "one set",
        "prop f : Forall x . Forall y . s(x, y) -> u(x, y) where u(x, y) := x = y | @ u(y, x) | r(x, y)",
    ),
];

/// See `README.md`.
#[test]
#[ignore = "needs the binary of a release"]
fn record_cases() {
    let [release, out] = ["DEJAVU_RELEASE", "DEJAVU_OUT"].map(|it| std::env::var(it).unwrap());
    let mut out = File::create_new(out).unwrap();
    // Keeps a case if `shape` decides a verdict in it, or any shape if that is empty.
    let mut keep = |name: String, random: Case, shape: &str| {
        let line = record(&release, &name, random)?;
        let case = case(&line);
        assert_resumes(&case);
        let is_telling = decisive_shapes_of(&case.0).iter().any(|it| it.starts_with(shape));
        is_telling.then(|| writeln!(out, "{line}").unwrap())
    };
    let seeds = seeds(400);
    let rules = planner_rules().into_iter().map(|(name, spec)| (name, spec, ""));
    let rare = RARE_SHAPES.map(|(shape, spec)| (shape.into(), spec.into(), shape));
    for (name, spec, shape) in rules.chain(rare) {
        let case = |seed| keep(format!("{name} {seed}"), generate::case_for(&spec, seed), shape);
        let wanted = seeds.clone().count().div_ceil(80);
        println!("{name}: {}", seeds.clone().take(100).filter_map(case).take(wanted).count());
    }
    seeds.for_each(|seed| _ = keep(format!("random {seed}"), generate::case(seed), ""));
}

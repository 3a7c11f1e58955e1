//! The time of one event through the typed and the C interface, beside that of the CSV path.

use crate::measure::Outcome;
use crate::table::{count, figure, heading, row, seconds};
use crate::workshop::{PROFILE, Workshop, cargo, prepare};
use anyhow::{Context, Result, ensure};
use dejavu_benchmarks::{Format, Group, Workload};
use dejavu_codegen::package::C_LIBRARY_ARGUMENTS;
use heck::ToSnakeCase;
use serde::Deserialize;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const HARNESS: &str = include_str!("../../../harness/latency.rs");

/// A line of the harness's output. Times are in nanoseconds.
#[derive(Deserialize)]
struct Figures {
    interface: String,
    violations: usize,
    mean: f64,
    median: f64,
    tail: f64,
    worst: f64,
    clock: f64,
}

pub fn run(shop: &Workshop) -> Result<()> {
    if shop.options.no_generated {
        return Ok(());
    }
    let events = shop.options.latency_events;
    let columns = ["Mean, ns", "÷ CSV", "Median, ns", "99.9%, ns", "Worst, µs", "Clock, ns"];
    let title = format!("Time per event, over {} events", count(events));
    heading(&title, &[&["Workload", "Interface"], &columns[..]].concat());
    for workload in shop.workloads(&[Group::Core]) {
        if workload.format == Format::Csv {
            rows(shop, &workload, &shop.trace(&workload, events, Format::Csv)?.0)?;
        }
    }
    Ok(())
}

fn rows(shop: &Workshop, workload: &Workload, trace: &Path) -> Result<()> {
    let [csv] = shop.race([Some(shop.generated(workload, trace)?)])?;
    shop.count_fault(csv);
    let Outcome::Done(usage, answers) = csv else {
        row(&workload.name, &["CSV".into(), seconds(csv)]);
        return Ok(());
    };
    let csv_mean = usage.seconds * 1e9 / shop.options.latency_events as f64;
    let blanks = vec!["-".to_owned(); 5];
    row(&workload.name, &[vec!["CSV".into(), figure(csv_mean)], blanks].concat());
    for Figures { interface, violations, mean, median, tail, worst, clock } in
        measure(shop, workload, trace)?
    {
        if violations != answers.count {
            shop.count_fault(Outcome::WrongAnswers);
            row("", &[interface, seconds(Outcome::WrongAnswers)]);
            continue;
        }
        let figures = [mean, mean / csv_mean, median, tail, worst / 1e3, clock].map(figure);
        row("", &[&[interface], &figures[..]].concat());
    }
    Ok(())
}

fn measure(shop: &Workshop, workload: &Workload, trace: &Path) -> Result<Vec<Figures>> {
    let mut harness = Command::new(build(shop, workload)?);
    harness.arg(trace).arg(shop.options.runs.to_string()).stderr(Stdio::inherit());
    let output = harness.output()?;
    ensure!(output.status.success(), "{harness:?}: {}", output.status);
    Ok(csv::Reader::from_reader(&output.stdout[..]).deserialize().collect::<Result<_, _>>()?)
}

/// Builds the harness as an example of the workload's crate, linked to its shared library.
fn build(shop: &Workshop, workload: &Workload) -> Result<PathBuf> {
    let (directory, target) = (shop.crate_directory(workload), shop.target());
    fs::create_dir_all(directory.join("examples"))?;
    fs::write(directory.join("examples/latency.rs"), format!("{HARNESS}\n{}", calls(workload)?))?;
    let [action, arguments @ ..] = C_LIBRARY_ARGUMENTS;
    prepare(cargo(action, &directory, &target).args(arguments))?;
    let built = target.join(PROFILE.1);
    let library = built.join(format!("{DLL_PREFIX}{}{DLL_SUFFIX}", workload.spec_name));
    let link = format!("-Clink-arg={}", library.display());
    // Only the runtime's feature, so that the C functions come from the library alone.
    let features = ["--no-default-features", "--features=dejavu-runtime/c"];
    prepare(cargo("rustc", &directory, &target).args(features).args([
        "--example=latency",
        "--",
        &link,
    ]))?;
    Ok(built.join("examples/latency"))
}

/// The part of the harness that depends on the spec.
fn calls(workload: &Workload) -> Result<String> {
    let spec = dejavu_syntax::parse(&workload.spec).spec.context("the spec has errors")?;
    let time = if workload.timed { " at time" } else { "" };
    let events = spec.events.iter().enumerate().map(|(index, event)| {
        let (name, method) = (event.name.to_string(), format!("on_{}", event.name).to_snake_case());
        let values: Vec<_> = (0..event.parameters.len()).map(|at| format!("v{at}")).collect();
        format!("    {index} {name:?} => {method}({}){time};\n", values.join(", "))
    });
    let events: String = events.collect();
    let (name, timed) = (workload.spec_name, workload.timed);
    Ok(format!(
        "calls! {{\n    {name}, {timed},\n{events}    _ \"\" => on_other_event(){time};\n}}\n"
    ))
}

//! The sections of the report. Each measures one thing and prints its tables.

use crate::answers::Answers;
use crate::measure::Outcome;
use crate::table::{Ratio, count, figure, heading, megabytes, ratio, row, seconds};
use crate::workshop::{Comparison, Workshop, home, prepare};
use crate::{latency, plot};
use anyhow::{Error, Result, ensure};
use clap::ValueEnum;
use dejavu_benchmarks::{Group, Workload};
use std::path::{self, Path};
use std::time::Instant;
use std::{fs, thread};

#[derive(Clone, Copy, ValueEnum)]
pub enum Section {
    /// Time and memory against hand-written monitors
    Speed,
    /// Peak memory on short and long streams with bounded live state
    Memory,
    /// Time per event through the typed and the C interface
    Latency,
    /// Time against MonPoly and DejaVu, if either is given
    Peers,
    /// Time on each case of a corpus
    Corpus,
    /// Time to generate and build a crate of 200 properties
    Build,
    /// What the verdict store, the report and JUnit output add to a check
    Store,
    /// Time and memory to explain the last violation of a trace
    Explanations,
    /// Time to lint each example and workload
    Lint,
    /// Time with and without an operational program
    Operational,
}

pub fn run(shop: &Workshop) -> Result<()> {
    let options = &shop.options;
    let sections = match &options.sections[..] {
        [] if options.workloads.is_empty() && options.groups.is_empty() => {
            Section::value_variants()
        }
        [] => &[Section::Speed],
        chosen => chosen,
    };
    describe_run(shop)?;
    for section in sections {
        match section {
            Section::Speed => speed(shop),
            Section::Memory => memory(shop),
            Section::Latency => latency::run(shop),
            Section::Peers => peers(shop),
            Section::Corpus => corpus(shop),
            Section::Build => build(shop),
            Section::Lint => crate::lint::section(shop),
            Section::Store => crate::store::section(shop),
            Section::Explanations => crate::explanations::run(shop),
            Section::Operational => crate::operational::run(shop),
        }?;
    }
    ensure!(shop.faults.get() == 0, "{} runs failed or gave wrong answers", shop.faults.get());
    Ok(())
}

fn describe_run(shop: &Workshop) -> Result<()> {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors.lines().find_map(|line| line.strip_prefix("model name\t: "));
    let (model, cores) =
        (model.unwrap_or(std::env::consts::ARCH), thread::available_parallelism()?);
    let (seed, runs) = (shop.options.seed, shop.options.runs);
    println!("{model}, {cores} cores. Seed {seed}, fastest run of {runs}.");
    if cfg!(debug_assertions) {
        println!("Nothing is optimised without `--release`, so these figures mean nothing.");
    }
    Ok(())
}

fn speed(shop: &Workshop) -> Result<()> {
    let workloads = shop.workloads(&[Group::Core, Group::Heavy, Group::Wide, Group::Variant]);
    for (index, &events) in shop.options.events.iter().enumerate() {
        let rows = speed_table(shop, &workloads, events)?;
        if index == 0 {
            let path = shop.options.plot.clone().unwrap_or(shop.directory.join("performance.svg"));
            fs::write(path, plot::svg(events, &rows))?;
        }
    }
    Ok(())
}

fn speed_table(
    shop: &Workshop,
    workloads: &[Workload],
    events: usize,
) -> Result<Vec<(String, Comparison)>> {
    let times = ["By hand, s", "Generated, s", "÷ by hand", "`check`, s", "÷ generated"];
    let rest = ["By hand, MB", "Generated, MB", "`check`, MB", "Violations"];
    heading(&format!("{} events", count(events)), &[&["Workload"], &times[..], &rest].concat());
    let ratios =
        |c: &Comparison| [Ratio::of(c.generated, c.by_hand), Ratio::of(c.check, c.generated)];
    let mut rows = Vec::new();
    for group in workloads.chunk_by(|a, b| a.group == b.group) {
        for workload in group {
            let all = shop.compare(workload, &shop.trace(workload, events, workload.format)?.0)?;
            let runs = [all.by_hand, all.generated, all.check];
            let ([by_hand, generated, check], [first, second]) = (runs.map(seconds), ratios(&all));
            let mut cells = vec![by_hand, generated, ratio(first), check, ratio(second)];
            cells.extend(runs.map(megabytes));
            cells.push(all.by_hand.answers().map_or("-".to_owned(), |found| count(found.count)));
            row(&workload.name, &cells);
            rows.push((workload.name.clone(), all));
        }
        let members = || rows[rows.len() - group.len()..].iter().map(|(_, all)| ratios(all));
        let mut cells = vec![String::new(); times.len() + rest.len()];
        [cells[2], cells[4]] =
            [0, 1].map(|at| ratio(Ratio::geometric_mean(members().map(|r| r[at]))));
        row(&format!("*{:?}, geometric mean*", group[0].group), &cells);
    }
    Ok(rows)
}

fn memory(shop: &Workshop) -> Result<()> {
    let columns =
        ["Workload", "Events", "Generated, s", "Generated, MB", "`check`, s", "`check`, MB"];
    heading("Endless streams", &columns);
    for workload in &shop.workloads(&[Group::Endless]) {
        for &events in &shop.options.memory_events {
            let all = shop.compare(workload, &shop.trace(workload, events, workload.format)?.0)?;
            let runs = [all.generated, all.check].map(|run| [seconds(run), megabytes(run)]);
            row(&workload.name, &[&[count(events)], runs.as_flattened()].concat());
        }
    }
    Ok(())
}

fn peers(shop: &Workshop) -> Result<()> {
    if shop.options.monpoly.is_none() && shop.options.dejavu_jar.is_none() {
        return Ok(());
    }
    let (events, mut leads) = (shop.options.peer_events, Vec::new());
    let tools = ["Generated, s", "`check`, s", "MonPoly, s", "DejaVu, s"];
    let columns = [&["Workload"], &tools[..], &["Faster peer ÷ generated"]].concat();
    heading(&format!("Other tools, {} events", count(events)), &columns);
    for workload in &shop.workloads(&[Group::Core, Group::Heavy, Group::Wide]) {
        let trace = shop.trace(workload, events, workload.format)?;
        let ours = shop.compare(workload, &trace.0)?;
        let dejavu = shop.original_dejavu(&shop.spec(workload)?, &trace.0)?;
        let peers = [shop.monpoly(workload, events)?, dejavu];
        let peers = peers.map(|run| run.checked(ours.by_hand.answers()));
        let ratios = peers.into_iter().filter_map(|run| Ratio::of(run, ours.generated));
        let lead = ratios.min_by(|a, b| a.value.total_cmp(&b.value));
        let times = [ours.generated, ours.check, peers[0], peers[1]].map(seconds);
        row(&workload.name, &[&times[..], &[ratio(lead)]].concat());
        leads.extend(lead);
    }
    if !leads.is_empty() {
        let mean = ratio(Ratio::geometric_mean(leads.into_iter().map(Some)));
        row("*Geometric mean*", &[vec![String::new(); tools.len()], vec![mean]].concat());
    }
    Ok(())
}

/// Traces shorter than this take no longer than starting the process, and share one row.
const SHORT_TRACE_BYTES: u64 = 10_000;

fn corpus(shop: &Workshop) -> Result<()> {
    let directory = shop.options.corpus.clone().unwrap_or(home().join("../tests/cases"));
    let directory = path::absolute(directory)?;
    heading("Corpus", &["Spec and trace", "`check`, s", "DejaVu, s", "DejaVu ÷ `check`"]);
    let mut table =
        csv::ReaderBuilder::new().delimiter(b'\t').from_path(directory.join("cases.tsv"))?;
    let mut short = Vec::new();
    for case in table.records() {
        let case = case?;
        let (spec, trace) = (directory.join(&case[0]), directory.join(&case[1]));
        if &case[1] == "-" || ["reject", "error"].contains(&&case[3]) {
            continue;
        }
        let expected = Some(Answers::at(case[3].split(' ').filter_map(|n| n.parse().ok())));
        let ours = corpus_case(shop, &spec, &trace, &case[2])?.checked(expected);
        shop.count_fault(ours);
        match ours.usage() {
            Some(usage) if fs::metadata(&trace)?.len() < SHORT_TRACE_BYTES => {
                short.push(usage.seconds)
            }
            _ => {
                let theirs = shop.original_dejavu(&spec, &trace)?.checked(expected);
                let cells = [seconds(ours), seconds(theirs), ratio(Ratio::of(theirs, ours))];
                row(&format!("{}, {}", &case[0], &case[1]), &cells);
            }
        }
    }
    if let Some(slowest) = short.iter().copied().reduce(f64::max) {
        let cells = [figure(slowest), "-".to_owned(), "-".to_owned()];
        row(&format!("*The slowest of {} short cases*", short.len()), &cells);
    }
    Ok(())
}

fn corpus_case(shop: &Workshop, spec: &Path, trace: &Path, flags: &str) -> Result<Outcome> {
    let mut check = shop.check(spec, trace);
    check.0.args(flags.split(' ').filter(|flag| *flag != "-"));
    Ok(shop.race([Some(check)])?[0])
}

fn build(shop: &Workshop) -> Result<()> {
    heading("A spec of 200 properties", &["Step", "CPU, s", "Elapsed, s"]);
    let (workload, target) = (Workload::named("services"), shop.directory.join("cold-target"));
    _ = fs::remove_dir_all(&target);
    let commands = shop.recipe(&workload.map_err(Error::msg)?, &target)?;
    let steps = ["`dejavu generate`", "`cargo build`, with all libraries"];
    let wanted = if shop.options.no_generated { 1 } else { steps.len() };
    for (step, mut command) in steps.into_iter().zip(commands).take(wanted) {
        let start = Instant::now();
        let usage = prepare(&mut command)?;
        row(step, &[usage.seconds, start.elapsed().as_secs_f64()].map(figure));
    }
    Ok(())
}

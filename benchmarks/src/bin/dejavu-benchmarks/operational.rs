//! What an operational program adds to a run, against the same monitor on the program's outputs.

use crate::answers::Dialect;
use crate::measure::Program;
use crate::table::{Ratio, count, heading, ratio, row, seconds};
use crate::workshop::{PROFILE, TraceFile, Workshop, cargo_build, home, prepare};
use anyhow::Result;
use fastrand::Rng;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each has a spec and a program in `operational/`.
const NAMES: [&str; 3] = ["bounds", "records", "totals"];
const SENSORS: usize = 1000;

pub fn run(shop: &Workshop) -> Result<()> {
    let events = shop.options.events[0];
    let generated = ["Generated, s", "with the program, s", "Ratio"];
    let check = ["`check`, s", "with the program, s", "Ratio"];
    let title = format!("Operational programs, {} events", count(events));
    heading(&title, &[&["Workload"], &generated[..], &check].concat());
    for name in NAMES {
        let [raw, outputs] = traces(shop, name, events)?;
        let spec = home().join("operational").join(name).with_extension("qtl");
        let program = spec.with_extension("pqtl");
        let mut check = shop.check(&spec, &raw.0);
        check.0.arg("--operational").arg(&program);
        let runs = shop.race([
            compiled(shop, &format!("{name}-alone"), &spec, None, &outputs.0)?,
            compiled(shop, name, &spec, Some(&program), &raw.0)?,
            Some(shop.check(&spec, &outputs.0)),
            Some(check),
        ])?;
        let runs = runs.map(|run| run.checked(runs[2].answers()));
        runs.into_iter().for_each(|run| shop.count_fault(run));
        let cells =
            |pair: &[_]| [seconds(pair[0]), seconds(pair[1]), ratio(Ratio::of(pair[1], pair[0]))];
        row(name, &runs.chunks(2).flat_map(cells).collect::<Vec<_>>());
    }
    Ok(())
}

fn compiled(
    shop: &Workshop,
    name: &str,
    spec: &Path,
    program: Option<&PathBuf>,
    trace: &Path,
) -> Result<Option<Program>> {
    if shop.options.no_generated {
        return Ok(None);
    }
    let (out, target) = (shop.directory.join("crates").join(name), shop.directory.join("target"));
    let mut generate = Command::new(&shop.dejavu);
    generate.arg("generate").arg(spec).args(["--name", name, "--out"]).arg(&out);
    prepare(generate.args(program.iter().flat_map(|path| [Path::new("--operational"), path])))?;
    prepare(&mut cargo_build(&out, &target))?;
    let mut command = Command::new(target.join(PROFILE.1).join(name));
    command.arg(trace);
    Ok(Some(Program(command, Dialect::DejaVu)))
}

/// A raw trace, and what the workload's program makes of it, computed here without the program.
fn traces(shop: &Workshop, name: &str, events: usize) -> Result<[TraceFile; 2]> {
    let files = ["raw.csv", "outputs.csv"].map(|file| TraceFile(shop.directory.join(file)));
    let mut raw = BufWriter::new(File::create(&files[0].0)?);
    let mut outputs = BufWriter::new(File::create(&files[1].0)?);
    let mut rng = Rng::with_seed(shop.options.seed);
    let (mut is_armed, mut totals, mut highest) = ([false; SENSORS], [0; SENSORS], 0);
    for _ in 0..events {
        let (at, level) = (rng.usize(..SENSORS), rng.u32(..1000));
        let sensor = format!("sensor-{at}");
        let switch = match is_armed[at] {
            true => (rng.u8(..20) == 0).then_some("disarm"),
            false => (rng.u8(..20) != 0).then_some("arm"),
        };
        if let Some(switch) = switch {
            is_armed[at] ^= true;
            totals[at] = if is_armed[at] { totals[at] } else { 0 };
            writeln!(raw, "{switch},{sensor}")?;
            writeln!(outputs, "{switch},{sensor}")?;
            continue;
        }
        totals[at] += level;
        writeln!(raw, "reading,{sensor},{level}")?;
        match name {
            "bounds" => writeln!(outputs, "reading,{sensor},{level},{}", level > 990),
            "records" => writeln!(outputs, "fast,{sensor},{}", level > highest),
            _ => writeln!(outputs, "total,{sensor},{},{}", totals[at], totals[at] > 50000),
        }?;
        highest = highest.max(level);
    }
    raw.flush()?;
    outputs.flush()?;
    Ok(files)
}

//! Builds the programs and writes the traces, under `target/benchmarks`.

use crate::Options;
use crate::answers::Dialect;
use crate::measure::{self, Outcome, Program, Usage};
use anyhow::{Context, Result, ensure};
use dejavu_benchmarks::{Format, Group, Workload, catalog};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// Programs are optimised if the suite is, so that a debug build is a quick way to try it out.
pub const PROFILE: (&str, &str) =
    if cfg!(debug_assertions) { ("dev", "debug") } else { ("release", "release") };

pub struct Workshop {
    pub options: Options,
    pub directory: PathBuf,
    /// How many runs of this project's programs failed or gave wrong answers.
    pub faults: Cell<usize>,
    pub dejavu: PathBuf,
    by_hand: PathBuf,
    built: RefCell<BTreeSet<&'static str>>,
}

/// The outcomes of this project's programs on one trace.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub by_hand: Outcome,
    pub generated: Outcome,
    pub check: Outcome,
}

/// A trace file, which is removed after use because it may take a gigabyte.
pub struct TraceFile(pub PathBuf);

impl Drop for TraceFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

pub fn home() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs a step of preparation, whose output is no part of the report.
pub fn prepare(command: &mut Command) -> Result<Usage> {
    let (status, usage) = measure::run(command.stdout(io::stderr()))?;
    ensure!(status.success(), "{command:?}: {status}");
    Ok(usage)
}

pub fn cargo_build(directory: &Path, target: &Path) -> Command {
    cargo("build", directory, target)
}

pub fn cargo(action: &str, directory: &Path, target: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([action, "--quiet", "--profile", PROFILE.0, "--target-dir"]).arg(target);
    cargo.current_dir(directory);
    cargo
}

impl Workshop {
    pub fn new(options: Options) -> Result<Self> {
        let suite = env::current_exe()?;
        let target = suite.ancestors().nth(2).context("the suite runs from cargo's target")?;
        let build = |package, name| {
            prepare(cargo_build(home(), target).args(["--package", package, "--bin", name]))?;
            anyhow::Ok(suite.with_file_name(name))
        };
        let by_hand = build("dejavu-benchmarks", "by-hand")?;
        let dejavu = match &options.dejavu {
            Some(path) => path::absolute(path)?,
            None => build("dejavu", "dejavu")?,
        };
        let directory = target.join("benchmarks");
        fs::create_dir_all(&directory)?;
        Ok(Self {
            options,
            directory,
            faults: Cell::new(0),
            dejavu,
            by_hand,
            built: <_>::default(),
        })
    }

    /// The workloads that the options pick or, if they pick none, those of the given groups.
    pub fn workloads(&self, default: &[Group]) -> Vec<Workload> {
        let Options { workloads, groups, .. } = &self.options;
        let groups = if workloads.is_empty() && groups.is_empty() { default } else { groups };
        let is_named = |name: &str| workloads.iter().any(|workload| workload.name == name);
        catalog().into_iter().filter(|w| groups.contains(&w.group) || is_named(&w.name)).collect()
    }

    pub fn spec(&self, workload: &Workload) -> Result<PathBuf> {
        let path = self.directory.join(format!("{}.qtl", workload.spec_name));
        fs::write(&path, &workload.spec)?;
        Ok(path)
    }

    /// Another process writes it, because a child's peak memory is at least its parent's size.
    pub fn trace(&self, workload: &Workload, events: usize, format: Format) -> Result<TraceFile> {
        let mut command = Command::new(env::current_exe()?);
        let (events, seed) = (events.to_string(), self.options.seed.to_string());
        command.args(["trace", &workload.name, &events, "--seed", &seed]);
        let mut path = self.directory.join(workload.file_name());
        if format == Format::MonPoly {
            command.arg("--monpoly");
            path.set_extension("log");
        }
        ensure!(command.stdout(File::create(&path)?).status()?.success(), "{command:?} failed");
        Ok(TraceFile(path))
    }

    pub fn crate_directory(&self, workload: &Workload) -> PathBuf {
        self.directory.join("crates").join(workload.spec_name)
    }

    /// One target directory for all crates, so that the libraries are built once.
    pub fn target(&self) -> PathBuf {
        self.directory.join("target")
    }

    /// The commands that generate a workload's crate and that build it in `target`.
    pub fn recipe(&self, workload: &Workload, target: &Path) -> Result<[Command; 2]> {
        let out = self.crate_directory(workload);
        let mut generate = Command::new(&self.dejavu);
        generate.arg("generate").arg(self.spec(workload)?).arg("--out").arg(&out);
        generate.args(["--name", workload.spec_name]);
        Ok([generate, cargo_build(&out, target)])
    }

    pub fn check(&self, spec: &Path, trace: &Path) -> Program {
        let mut command = Command::new(&self.dejavu);
        command.arg("check").arg(spec).arg(trace);
        Program(command, Dialect::DejaVu)
    }

    pub fn generated(&self, workload: &Workload, trace: &Path) -> Result<Program> {
        let target = self.target();
        if self.built.borrow_mut().insert(workload.spec_name) {
            for mut command in self.recipe(workload, &target)? {
                prepare(&mut command)?;
            }
        }
        let mut command = Command::new(target.join(PROFILE.1).join(workload.spec_name));
        command.arg(trace);
        Ok(Program(command, Dialect::DejaVu))
    }

    pub fn compare(&self, workload: &Workload, trace: &Path) -> Result<Comparison> {
        eprintln!("{}", workload.name);
        let mut by_hand = Command::new(&self.by_hand);
        by_hand.arg(&workload.name).arg(trace);
        let generated = (!self.options.no_generated).then(|| self.generated(workload, trace));
        let [by_hand, generated, check] = self.race([
            Some(Program(by_hand, Dialect::ByHand)),
            generated.transpose()?,
            Some(self.check(&self.spec(workload)?, trace)),
        ])?;
        let [generated, check] = [generated, check].map(|run| run.checked(by_hand.answers()));
        [by_hand, generated, check].into_iter().for_each(|outcome| self.count_fault(outcome));
        Ok(Comparison { by_hand, generated, check })
    }

    pub fn count_fault(&self, outcome: Outcome) {
        if matches!(outcome, Outcome::Failed | Outcome::WrongAnswers) {
            self.faults.update(|count| count + 1);
        }
    }
}

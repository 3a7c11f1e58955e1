//! What the commands that analyse a spec have in common.

use super::common::{load, print, protect, write};
use dejavu_analysis::{Budget, Subject, Trace};
use dejavu_codegen::Report;
use dejavu_driver::{Status, printable};
use dejavu_syntax::Spec;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Limits {
    /// Answer "undecided" after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    time_limit: Duration,

    /// Answer "undecided" where a search needs more gates, diagram nodes or states than this
    #[arg(long, value_name = "N", default_value_t = 2_000_000)]
    size_limit: usize,
}

#[derive(clap::Args)]
pub struct Scope {
    /// Cover traces with up to K distinct values of each kind, besides the spec's constants
    #[arg(long, value_name = "K", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    values: u16,

    #[command(flatten)]
    pub limits: Limits,
}

#[derive(clap::Args)]
pub struct Counterexample {
    /// Write the shortest counterexample to this file, as a trace for `dejavu check`
    #[arg(long = "counterexample", value_name = "FILE")]
    path: Option<PathBuf>,
}

impl Limits {
    pub fn budget(&self) -> Budget {
        Budget::new(self.time_limit, self.size_limit)
    }
}

impl Scope {
    pub fn values(&self) -> usize {
        self.values.into()
    }

    /// The traces that an answer is about.
    pub fn traces(&self) -> String {
        format!("traces of any length over {}", counted(self.values(), "value"))
    }
}

impl Counterexample {
    pub fn protect<const N: usize>(&self, inputs: [&Path; N]) -> Result<(), Report> {
        self.path.as_ref().map_or(Ok(()), |path| protect(inputs, path))
    }

    pub fn save(&self, trace: &Trace, is_timed: bool) -> Result<(), Report> {
        let Some(path) = &self.path else { return Ok(()) };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let promises_times = name.contains(".timed.");
        write(path, "file", &trace.csv(is_timed || promises_times))?;
        let flag = if is_timed && !promises_times { ", to check with --timed" } else { "" };
        say(&format!("Wrote {}{flag}", path.display()))
    }
}

pub fn subject(path: &Path) -> Result<Subject, Report> {
    subject_of(load(path)?.spec, path)
}

pub fn subject_of(spec: Spec, path: &Path) -> Result<Subject, Report> {
    let source = spec.source.clone();
    Subject::new(spec).map_err(|errors| Report::new(errors, path, &source))
}

/// A definite "no" counts for more than an open question.
pub fn status(is_refuted: bool, is_undecided: bool) -> Status {
    match (is_refuted, is_undecided) {
        (true, _) => Status::Violated,
        (false, true) => Status::Undecided,
        (false, false) => Status::Passed,
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn say(line: &str) -> Result<(), Report> {
    print(&format!("{}\n", printable(line)))
}

pub fn say_trace(trace: &Trace, is_timed: bool) -> Result<(), Report> {
    trace.csv(is_timed).lines().try_for_each(|row| say(&format!("    {row}")))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.ok_or("expected a number of seconds, such as 10 or 0.5")
}

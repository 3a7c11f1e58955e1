//! The subcommands, one to a file.

mod analysis;
mod automaton;
mod build;
mod check;
pub mod classic;
mod compare;
mod estimate;
mod explain;
mod generate;
mod lint;
mod operational;
mod outputs;
mod plan;
mod prove;
mod records;
mod report;
mod resuming;

pub use outputs::supersede_rejected;

use clap::Subcommand;
use dejavu_codegen::{Report, SpecFile};
use dejavu_driver::Status;
use dejavu_syntax::Diagnostic;
use std::io::Write;
use std::path::Path;

type Outcome = Result<Status, Report>;

#[derive(Subcommand)]
pub enum Command {
    /// Check a trace against a spec
    Check(check::Check),
    /// Say why a property is violated, or why it holds at an event
    Explain(explain::Explain),
    /// Write a spec's monitor as a Rust crate
    Generate(generate::Generate),
    /// Compile a spec's monitor into a program, with cargo
    Build(build::Build),
    /// Show what a spec's monitor stores, and what it does at each event
    Plan(plan::Plan),
    /// Write a stored run as one web page
    Report(report::WriteReport),
    /// Find properties that never fail or that others imply, and parts that make no difference
    Lint(lint::Lint),
    /// Find out whether two specs give the same verdicts
    Compare(compare::Compare),
    /// Find out whether a property holds wherever others have held so far
    Prove(prove::Prove),
    /// Print a property's minimal state graph, for Graphviz
    Automaton(automaton::Automaton),
    /// Compute how likely each property is to be violated by a Markov chain's events
    Estimate(estimate::Estimate),
    #[command(skip)]
    Classic(classic::Classic),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Check(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Lint(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Prove(command) => command.run(),
            Self::Automaton(command) => command.run(),
            Self::Estimate(command) => command.run(),
            Self::Classic(command) => command.run(),
        }
    }
}

/// Prints to standard error, in colour where that is wanted.
pub fn show(report: &Report) {
    _ = anstream::stderr().write_all(report.render(true).as_bytes());
}

/// Tells the user, on standard error, what a command did.
fn note(message: &str) {
    _ = writeln!(anstream::stderr(), "{}", dejavu_driver::printable(message));
}

/// Compiles a spec, and shows its warnings.
fn load(path: &Path) -> Result<SpecFile, Report> {
    SpecFile::load(path).inspect(|file| show(&file.warnings))
}

/// Refuses to write `output` over a file that the command reads.
fn protect<'a>(inputs: impl IntoIterator<Item = &'a Path>, output: &Path) -> Result<(), Report> {
    if inputs.into_iter().any(|input| is_same_file(input, output)) {
        let error =
            Diagnostic::error("the output would overwrite an input").hint("rename one of them");
        return Err(Report::about(output, error));
    }
    Ok(())
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    // Opening a pipe to compare it could block, or take its data.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// The outcome of writing to standard output. A reader that has stopped listening is no fault.
fn written(result: std::io::Result<()>) -> Result<(), Report> {
    match result {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Report::io("write the answer", Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

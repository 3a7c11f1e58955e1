//! The subcommands, one to a file.

mod analysis;
mod automaton;
mod build;
mod check;
pub mod classic;
mod common;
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

pub use common::show;
pub use outputs::supersede_rejected;

use clap::Subcommand;
use common::Outcome;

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

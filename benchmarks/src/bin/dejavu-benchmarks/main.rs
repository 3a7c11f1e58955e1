//! Times hand-written monitors, generated ones, `dejavu check` and other tools side by side.

mod answers;
mod explanations;
mod latency;
mod lint;
mod measure;
mod operational;
mod peers;
mod plot;
mod sections;
mod store;
mod table;
mod workshop;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use dejavu_benchmarks::{Format, Group, Workload};
use sections::Section;
use std::io;
use std::path::PathBuf;
use workshop::Workshop;

/// Runs the benchmarks and prints Markdown tables
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Prints a workload's trace
    Trace {
        #[arg(value_parser = Workload::named)]
        workload: Workload,
        events: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// In MonPoly's log format
        #[arg(long)]
        monpoly: bool,
    },
    /// Prints a workload's spec
    Spec {
        #[arg(value_parser = Workload::named)]
        workload: Workload,
    },
}

#[derive(Args)]
struct Options {
    /// Only these workloads
    #[arg(value_parser = Workload::named)]
    workloads: Vec<Workload>,
    /// Only these groups of workloads
    #[arg(long, value_delimiter = ',')]
    groups: Vec<Group>,
    /// Only these sections [default: all, or `speed` if workloads are named]
    #[arg(long, value_delimiter = ',')]
    sections: Vec<Section>,
    /// The trace lengths for `speed`. `explanations` takes the first
    #[arg(long, value_delimiter = ',', default_value = "1000000,10000000")]
    events: Vec<usize>,
    /// The trace lengths for `memory`
    #[arg(long, value_delimiter = ',', default_value = "1000000,20000000")]
    memory_events: Vec<usize>,
    /// The trace length for `latency`
    #[arg(long, default_value_t = 1_000_000)]
    latency_events: usize,
    /// The trace length for `peers`
    #[arg(long, default_value_t = 100_000)]
    peer_events: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many times to run each program, keeping the fastest. Other tools run once
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The CPU seconds after which a run is stopped
    #[arg(long, default_value_t = 60)]
    time_limit: u64,
    /// The megabytes that a run may allocate
    #[arg(long, default_value_t = 4096)]
    memory_limit: u64,
    /// Leave out generated monitors, which take time to build
    #[arg(long)]
    no_generated: bool,
    /// The `dejavu` command to time [default: build this checkout's]
    #[arg(long, value_name = "PATH")]
    dejavu: Option<PathBuf>,
    /// MonPoly's executable
    #[arg(long, value_name = "PATH")]
    monpoly: Option<PathBuf>,
    /// DejaVu's jar, with its libraries inside. Needs `java` and `scalac`
    #[arg(long, value_name = "PATH")]
    dejavu_jar: Option<PathBuf>,
    /// The directory with the `cases.tsv` for `corpus` [default: tests/cases]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Where `speed` writes its plot [default: target/benchmarks/performance.svg]
    #[arg(long, value_name = "PATH")]
    plot: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { command, options } = Arguments::parse();
    match command {
        Some(Command::Trace { mut workload, events, seed, monpoly }) => {
            if monpoly {
                workload.format = Format::MonPoly;
            }
            workload.write_trace(events, seed, io::stdout().lock())?;
        }
        Some(Command::Spec { workload }) => print!("{}", workload.spec),
        None => sections::run(&Workshop::new(options)?)?,
    }
    Ok(())
}

//! Runs a monitor over a trace: readers, options and output.
//!
//! [`main`] is the whole of a generated binary, and [`run`] the whole of `dejavu check`. [`Check`]
//! is the same with a first phase, an observer or other outputs. [`trace`] only reads.

#![deny(unsafe_code)]

mod check;
mod checkpoint;
mod conclusion;
mod coverage;
mod error;
mod escape;
mod files;
mod judge;
mod ledger;
mod memory;
mod name_map;
mod observer;
mod options;
mod output;
mod progress;
mod relations;
mod results;
mod session;
mod signals;
mod status;
mod summary;
mod summary_text;
pub mod trace;

pub use check::{Check, NO_PROPERTY, Outcome};
pub use error::Error;
pub use escape::printable;
pub use files::refuse_checkpoint;
pub use ledger::{Ledger, Loss, Rejection, Reporter};
pub use memory::Allocator;
pub use observer::{Observer, Step};
pub use options::{Format, InputFormat, Mode, OnBadEvent, Options, TraceOptions};
pub use output::{push_event, push_headline};
pub use relations::{Changes, profile};
pub use results::ResultFile;
pub use status::Status;
pub use summary::{EventCount, Scope, Summary};

use clap::Parser;
use dejavu_runtime::Monitor;
use dejavu_runtime::phase::Phase;
use std::process::ExitCode;

/// Checks a trace as a command does: writes to standard output and standard error, and ends in
/// good order on Ctrl-C, SIGTERM and SIGHUP.
pub fn run(monitor: &mut impl Monitor, options: &Options) -> Status {
    Check::new(options).handle_signals().run(monitor).report()
}

/// Parses the command line and checks the trace that it names.
pub fn main(mut monitor: impl Monitor) -> ExitCode {
    with_arguments(|options| run(&mut monitor, options))
}

/// Like [`main`], with each event going through `phase` first.
pub fn main_with(mut phase: impl Phase, mut monitor: impl Monitor) -> ExitCode {
    with_arguments(|options| {
        Check::new(options).phase(&mut phase).handle_signals().run(&mut monitor).report()
    })
}

/// Checks a trace against the QTL spec that this monitor was generated from
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
}

fn with_arguments(run: impl FnOnce(&Options) -> Status) -> ExitCode {
    match Arguments::try_parse() {
        Ok(arguments) => run(&arguments.options).into(),
        Err(message) => {
            _ = message.print();
            if message.use_stderr() { Status::Error.into() } else { ExitCode::SUCCESS }
        }
    }
}

//! The `dejavu` command, as a function, so that other front ends can offer the same one.

mod commands;

use clap::Parser;
use commands::{Command, classic};
pub use dejavu_driver::Status;
use std::ffi::OsString;

/// Checks traces against QTL specs, and compiles specs into Rust monitors
#[derive(Parser)]
#[command(name = "dejavu", bin_name = "dejavu", version)]
#[command(override_usage = format!("dejavu <COMMAND>\n       {}", classic::USAGE))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

/// Runs the command on the process's standard streams. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Status {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    match parse(&arguments) {
        Ok(command) => command.run().unwrap_or_else(|report| {
            commands::show(&report);
            Status::Error
        }),
        Err(message) => {
            _ = message.print();
            commands::supersede_rejected(&arguments, &message);
            if message.use_stderr() { Status::Error } else { Status::Passed }
        }
    }
}

fn parse(arguments: &[OsString]) -> Result<Command, clap::Error> {
    if classic::is_meant::<Command>(arguments) {
        classic::Classic::parse(arguments).map(Command::Classic)
    } else {
        Arguments::try_parse_from(arguments).map(|arguments| arguments.command)
    }
}

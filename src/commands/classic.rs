//! DejaVu's own command line.

use super::check::Check;
use super::common::{Outcome, protect, write};
use clap::{Args, FromArgMatches, Parser, Subcommand};
use dejavu_codegen::dot;
use dejavu_driver::Mode;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const USAGE: &str = "dejavu <SPEC> <TRACE> [BITS [debug|profile]] [OPTIONS]";

/// `check`, and the two files that DejaVu leaves in the current directory.
pub struct Classic(Check);

/// What comes before the options.
#[derive(Parser)]
#[command(override_usage = USAGE)]
struct Positionals {
    spec: PathBuf,
    trace: PathBuf,
    /// Has no effect, since a monitor takes any number of values.
    bits: Option<u32>,
    #[arg(ignore_case = true)]
    mode: Option<Mode>,
}

/// Whether the first argument is a spec, and neither a subcommand nor a misspelling of one.
pub fn is_meant<Command: Subcommand>(arguments: &[OsString]) -> bool {
    arguments.get(1).is_some_and(|first| {
        let word = first.to_string_lossy();
        let is_path = word.contains(['.', '/', '\\']) || Path::new(first).is_file();
        is_path && !is_option(first) && !Command::has_subcommand(&word)
    })
}

fn is_option(argument: &OsString) -> bool {
    matches!(argument.as_encoded_bytes(), [b'-', _, ..])
}

impl Classic {
    pub fn parse(arguments: &[OsString]) -> Result<Self, clap::Error> {
        let count = arguments.iter().position(is_option).unwrap_or(arguments.len());
        let (positionals, options) = arguments.split_at(count);
        let mode = Positionals::try_parse_from(positionals)?.mode;
        let command = Check::augment_args(clap::Command::new("dejavu")).override_usage(USAGE);
        let matches = command.try_get_matches_from(positionals.iter().take(3).chain(options))?;
        let mut check = Check::from_arg_matches(&matches)?;
        check.options.mode = check.options.mode.or(mode);
        check.options.result_file.get_or_insert("dejavu-results".into());
        Ok(Self(check))
    }

    pub fn run(self) -> Outcome {
        let (Self(check), drawing) = (self, Path::new("ast.dot"));
        check.run_after(|file| {
            protect(check.inputs(), drawing)?;
            write(drawing, "drawing", &dot::render(&file.spec))
        })
    }
}

//! The command line that `dejavu check` and generated binaries share.

use clap::{Args, ValueEnum};
use std::path::PathBuf;
use std::time::Duration;

/// What to read and what to write.
#[derive(Args, Clone, Debug, Default)]
pub struct Options {
    #[command(flatten)]
    pub trace: TraceOptions,

    /// How to write violations
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,

    /// Write the event number of each violation to this file
    #[arg(long, value_name = "PATH", help_heading = "Output")]
    pub result_file: Option<PathBuf>,

    /// Print only the summary
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,

    /// Also show what the monitor stores
    #[arg(long, value_enum, help_heading = "Output")]
    pub mode: Option<Mode>,

    /// Stop after the first event that violates a property
    #[arg(long, help_heading = "Running")]
    pub fail_fast: bool,

    /// Stop if the process outgrows this size, such as 500M or 2G
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Running")]
    pub max_memory: Option<u64>,

    /// Resume from this file if it exists; save to it at intervals and at the end
    #[arg(long, value_name = "FILE", help_heading = "Running")]
    pub checkpoint: Option<PathBuf>,

    /// The time between checkpoints [default: 10, or more for a large state]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "checkpoint")]
    #[arg(help_heading = "Running")]
    pub checkpoint_interval: Option<Duration>,

    /// If the trace is not the checkpoint's, read it as the events that follow
    #[arg(long, requires = "checkpoint", help_heading = "Running")]
    pub allow_new_trace: bool,

    /// Start the properties that are new or changed since the checkpoint afresh
    #[arg(long, requires = "checkpoint", help_heading = "Running")]
    pub allow_new_properties: bool,
}

impl Options {
    /// The defaults, for these files.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { trace: TraceOptions::new(paths), ..Self::default() }
    }
}

/// Where a trace is and how to read it.
#[derive(Args, Clone, Debug, Default)]
pub struct TraceOptions {
    /// The files of the trace, in order, or - for standard input
    #[arg(value_name = "TRACE", required = true)]
    pub paths: Vec<PathBuf>,

    /// The trace's format [default: jsonl if the name or the content says so, otherwise csv]
    #[arg(long, value_enum, value_name = "FORMAT", help_heading = "Reading")]
    pub input: Option<InputFormat>,

    /// Each event ends with its time, as in a file whose name contains ".timed."
    #[arg(long, help_heading = "Reading")]
    pub timed: bool,

    /// The character between fields, or "tab" [default: comma, semicolon or tab]
    #[arg(long, value_name = "CHAR", value_parser = separator, help_heading = "Reading")]
    pub separator: Option<u8>,

    /// Ignore the first N lines of each file
    #[arg(long, value_name = "N", default_value_t, help_heading = "Reading")]
    pub skip_rows: u64,

    /// The encoding of files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    pub encoding: Option<String>,

    /// Match event names whatever their case, spaces, `_`, `-`, `.` and Unicode form
    #[arg(long, help_heading = "Reading")]
    pub ignore_case: bool,

    /// Read a CSV field such as 1,5 as 1.5
    #[arg(long, help_heading = "Reading")]
    pub decimal_comma: bool,

    /// The column or JSON field that has the event's name [default: event]
    #[arg(long, value_name = "FIELD", help_heading = "Reading")]
    pub name_field: Option<String>,

    /// The column or JSON field that has the event's time [default: time]
    #[arg(long, value_name = "FIELD", help_heading = "Reading")]
    pub time_field: Option<String>,

    /// Take a parameter from a field of another name, such as user=actor.id
    #[arg(long = "field", value_name = "PARAMETER=FIELD", value_parser = pair)]
    #[arg(help_heading = "Reading")]
    pub fields: Vec<(String, String)>,

    /// Read a date and time that has no offset as UTC
    #[arg(long, help_heading = "Reading")]
    pub assume_utc: bool,

    /// Count a time that goes backwards as no time passing
    #[arg(long, help_heading = "Reading")]
    pub allow_clock_reset: bool,

    /// What to do at an event that cannot be read or judged
    #[arg(long, value_enum, default_value_t, value_name = "ACTION", help_heading = "Running")]
    pub on_bad_event: OnBadEvent,

    /// Let a trace that exercises no property pass
    #[arg(long, help_heading = "Running")]
    pub allow_vacuous: bool,

    /// Wait for the last file to grow, and follow it across rotation
    #[arg(long, short, help_heading = "Running")]
    pub follow: bool,
}

impl TraceOptions {
    /// The defaults, for these files.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(crate) fn name_field(&self) -> &str {
        self.name_field.as_deref().unwrap_or("event")
    }

    pub(crate) fn time_field(&self) -> &str {
        self.time_field.as_deref().unwrap_or("time")
    }

    /// The field that has the value of `parameter`.
    pub(crate) fn field<'a>(&'a self, parameter: &'a str) -> &'a str {
        let renamed = self.fields.iter().rfind(|(name, _)| name == parameter);
        renamed.map_or(parameter, |(_, field)| field)
    }
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFormat {
    Csv,
    #[value(alias = "ndjson")]
    Jsonl,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One object per violation; all else goes to standard error
    Json,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Each step's changes to the stored relations
    Debug,
    /// Size and time per relation, as CSV after the summary
    Profile,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnBadEvent {
    /// Report it and end with status 2
    #[default]
    Stop,
    /// Report it, go on, and still end with status 2
    Skip,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("expected `tab` or one ASCII character other than a quote"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds")
}

/// Bytes, or with K, M, G or T, powers of 1024.
fn size(text: &str) -> Result<u64, &'static str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].to_ascii_uppercase();
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
    match (number.trim().parse::<f64>(), ["", "K", "M", "G", "T"].iter().position(|&it| it == unit))
    {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * 1024f64.powi(power as i32)) as u64)
        }
        _ => Err("expected a size such as 500M or 2G"),
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (parameter, field) = text.split_once('=').ok_or("expected PARAMETER=FIELD")?;
    Ok((parameter.into(), field.into()))
}

//! The files of `--store`, `--report` and `--junit`. None may overwrite another file of the
//! command, and none may go on showing an earlier result.

use super::common::{is_same_file, protect};
use dejavu_codegen::Report;
use dejavu_store::StandIn;
use dejavu_syntax::Diagnostic;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

#[derive(clap::Args)]
pub struct Outputs {
    /// Add the run and its violations to this SQLite database
    #[arg(long, value_name = "FILE.db", help_heading = "Keeping results")]
    pub store: Option<PathBuf>,

    /// Also store satisfied verdicts, and the atom that decided each verdict
    #[arg(
        long,
        requires = "store",
        conflicts_with = "checkpoint",
        help_heading = "Keeping results"
    )]
    pub store_all: bool,

    /// Write a report on the run as one web page
    #[arg(long, value_name = "FILE.html", help_heading = "Keeping results")]
    pub report: Option<PathBuf>,

    /// Write JUnit XML, with a test case for each property
    #[arg(long, value_name = "FILE.xml", help_heading = "Keeping results")]
    pub junit: Option<PathBuf>,
}

impl Outputs {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.store, &self.report, &self.junit].into_iter().filter_map(Option::as_deref)
    }

    /// Fails unless each file is its own, and none of those that the command reads or also writes.
    pub fn protect(&self, read: &[&Path], written: &[&Path]) -> Result<(), Report> {
        let mut others = [read, written].concat();
        for output in self.files() {
            protect(read.iter().copied(), output)?;
            if is_among(output, &others) {
                let error = Diagnostic::error("this file is named for two purposes");
                return Err(Report::about(output, error.hint("rename one of them")));
            }
            dejavu_driver::refuse_checkpoint(output)
                .map_err(Report::io("write the file", output))?;
            others.push(output);
        }
        self.report.iter().chain(&self.junit).try_for_each(|path| protect_database(path))
    }

    /// Says that the check has not finished, which is what a kill then leaves. This also finds out
    /// now, and not after a long run, if a file cannot be written.
    pub fn claim(&self, spec_file: &Path) -> Result<(), Report> {
        let pages = self.pages(&StandIn { subject: spec_file, error: None });
        let mut files = pages.filter(|(path, _)| !is_special(path));
        files.try_for_each(|(path, text)| {
            fs::write(path, text).map_err(Report::io("create the file", path))
        })
    }

    /// Puts `stand_in` in the place of earlier results, as far as that can do no harm. The command
    /// may be wrong in any way, and `others` are the other files that it names.
    pub fn supersede(&self, stand_in: &StandIn<'_>, others: &[&Path]) {
        let is_free = |path: &Path| !is_among(path, others);
        let is_store = |path: &Path| is_among(path, &Vec::from_iter(self.store.as_deref()));
        // The command has its own error to report, or will find these again.
        for (path, text) in self.pages(stand_in) {
            if is_free(path) && !is_store(path) && (!path.exists() || is_result(path)) {
                _ = fs::write(path, text);
            }
        }
        let store = self.store.as_deref().filter(|path| is_free(path) && is_database(path));
        if let Some(path) = store.filter(|_| stand_in.error.is_some()) {
            _ = stand_in.record(path);
        }
    }

    fn pages(&self, stand_in: &StandIn<'_>) -> impl Iterator<Item = (&Path, String)> + use<'_> {
        let page = self.report.as_deref().map(|path| (path, stand_in.page()));
        page.into_iter().chain(self.junit.as_deref().map(|path| (path, stand_in.xml())))
    }
}

/// Supersedes the results that a command line names, although it was rejected.
pub fn supersede_rejected(arguments: &[OsString], rejection: &clap::Error) {
    let mut outputs = Outputs { store: None, store_all: false, report: None, junit: None };
    let words = arguments.iter().flat_map(|argument| {
        match argument.to_str().filter(|it| it.starts_with("--")).and_then(|it| it.split_once('='))
        {
            Some((option, value)) => vec![Path::new(option), Path::new(value)],
            None => vec![Path::new(argument)],
        }
    });
    let (mut words, mut others) = (words.peekable(), Vec::new());
    while let Some(word) = words.next() {
        let output = match word.to_str() {
            Some("--store") => &mut outputs.store,
            Some("--report") => &mut outputs.report,
            Some("--junit") => &mut outputs.junit,
            _ => {
                others.push(word);
                continue;
            }
        };
        // A mistyped command should leave no new file behind.
        *output = words.next_if(|path| path.is_file()).map(PathBuf::from).or(output.take());
    }
    if rejection.use_stderr() {
        let stand_in =
            StandIn { subject: Path::new("dejavu"), error: Some(&rejection.to_string()) };
        outputs.supersede(&stand_in, &others);
    }
}

/// Refuses to write `output` over a database, as `--report runs.db` would.
pub fn protect_database(output: &Path) -> Result<(), Report> {
    if is_database(output) {
        let error = Diagnostic::error("the output would overwrite a database");
        return Err(Report::about(output, error.hint("name another file")));
    }
    Ok(())
}

/// Whether a file is a page or XML. In `--report spec.qtl a.csv b.csv`, the spec is not.
pub fn is_result(path: &Path) -> bool {
    let is_named_so = path.extension().is_some_and(|it| it == "html" || it == "xml");
    let is_markup = [&b"<!doctype html"[..], b"<?xml"].iter().any(|it| starts_with(path, it));
    path.is_file() && (is_named_so || is_markup) && !is_database(path)
}

fn is_database(path: &Path) -> bool {
    starts_with(path, b"SQLite format 3\0")
}

fn starts_with(path: &Path, prefix: &[u8]) -> bool {
    let mut start = vec![0; prefix.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == prefix
}

/// Opening a pipe twice would tell its reader too early that all has been written.
fn is_special(path: &Path) -> bool {
    path.exists() && !path.is_file() && !path.is_dir()
}

fn is_among(path: &Path, others: &[&Path]) -> bool {
    others.iter().any(|other| is_same_file(other, path) || location(other) == location(path))
}

/// Where a file is, or will be.
fn location(path: &Path) -> PathBuf {
    let resolve = || {
        let path = path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    resolve().unwrap_or_else(|| path.into())
}

//! What `dejavu check` keeps of a run: `--store`, `--report` and `--junit`.

use super::{Outcome, note, protect};
use dejavu_codegen::Report;
use dejavu_driver::{Check, Observer, Options, Step, Summary};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use dejavu_store::{Ending, Explainer, Junit, Recorder, Run};
use dejavu_syntax::{Diagnostic, Spec};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};
use tempfile::TempDir;

#[derive(clap::Args)]
pub struct RecordOptions {
    /// Add the run and its violations to this SQLite database
    #[arg(long, value_name = "FILE.db", help_heading = "Keeping results")]
    store: Option<PathBuf>,

    /// Also store satisfied verdicts, and the atom that decided each verdict
    #[arg(
        long,
        requires = "store",
        conflicts_with = "checkpoint",
        help_heading = "Keeping results"
    )]
    store_all: bool,

    /// Write a report on the run as one web page
    #[arg(long, value_name = "FILE.html", help_heading = "Keeping results")]
    report: Option<PathBuf>,

    /// Write JUnit XML, with a test case for each property
    #[arg(long, value_name = "FILE.xml", help_heading = "Keeping results")]
    junit: Option<PathBuf>,
}

/// The records of a run in progress.
pub struct Records<'a> {
    wanted: &'a RecordOptions,
    spec: &'a Spec,
    options: &'a Options,
    observers: Observers,
    out: WatchedOutput,
    /// Where the store is, if only the report needs one.
    _scratch: Option<TempDir>,
}

struct Observers {
    store: Option<(Recorder, Explainer)>,
    junit: Option<Junit>,
}

impl RecordOptions {
    /// Fails now, and not after a long run, if a file cannot be written.
    pub fn open<'a>(
        &'a self,
        spec: &'a Spec,
        spec_file: &Path,
        options: &'a Options,
    ) -> Result<Records<'a>, Report> {
        self.protect_other_files(spec_file, options)?;
        let scratch =
            (self.store.is_none() && self.report.is_some()).then(TempDir::new).transpose();
        let scratch = scratch.map_err(Report::io("make a directory", &std::env::temp_dir()))?;
        self.create_outputs(false)?;
        let (traces, store_all) = (&options.trace.paths, self.store_all);
        let run = Run { spec, spec_file: Some(spec_file), traces, store_all };
        let path = self.store.clone().or_else(|| Some(scratch.as_ref()?.path().join("run.db")));
        let recorder =
            path.map(|path| Recorder::start(&path, &run)).transpose().map_err(failure)?;
        // What an earlier run wrote must not pass for the result of one that gets killed.
        self.create_outputs(true)?;
        let observers = Observers {
            store: recorder.map(|recorder| (recorder, Explainer::new(spec))),
            junit: self.junit.as_ref().map(|_| Junit::new(spec, spec_file)),
        };
        let out = WatchedOutput { is_closed: false };
        Ok(Records { wanted: self, spec, options, observers, out, _scratch: scratch })
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.store, &self.report, &self.junit].into_iter().flatten()
    }

    fn create_outputs(&self, truncate: bool) -> Result<(), Report> {
        for path in self.report.iter().chain(&self.junit).filter(|path| !is_special(path)) {
            protect_database(path)?;
            let created = File::options().write(true).create(true).truncate(truncate).open(path);
            created.map_err(Report::io("create the file", path))?;
        }
        Ok(())
    }

    fn protect_other_files(&self, spec_file: &Path, options: &Options) -> Result<(), Report> {
        let traces = options.trace.paths.iter().map(PathBuf::as_path);
        let traces = traces.map(|path| if path == "-" { Path::new("/dev/stdin") } else { path });
        let written = [&options.checkpoint, &options.result_file].into_iter().flatten();
        let mut others: Vec<_> =
            traces.chain([spec_file]).chain(written.map(PathBuf::as_path)).collect();
        for output in self.files() {
            protect(others.iter().copied(), output)?;
            if others.iter().any(|other| location(other) == location(output)) {
                let error = Diagnostic::error("this file is named for two purposes");
                return Err(Report::about(output, error.hint("rename one of them")));
            }
            others.push(output);
        }
        Ok(())
    }
}

/// Refuses to write `output` over a database, as `--report runs.db` would.
pub fn protect_database(output: &Path) -> Result<(), Report> {
    let mut start = [0; 16];
    let is_read =
        output.is_file() && File::open(output).and_then(|mut it| it.read_exact(&mut start)).is_ok();
    if is_read && &start == b"SQLite format 3\0" {
        let error = Diagnostic::error("the output would overwrite a database");
        return Err(Report::about(output, error.hint("name another file")));
    }
    Ok(())
}

/// Opening a pipe twice would tell its reader too early that all has been written.
fn is_special(path: &Path) -> bool {
    path.exists() && !path.is_file() && !path.is_dir()
}

/// Where a file is, or will be.
fn location(path: &Path) -> PathBuf {
    let resolve = || {
        let path = path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    resolve().unwrap_or_else(|| path.into())
}

impl Records<'_> {
    /// Leaves `check` as it is if there is nothing to keep.
    pub fn watch<'a>(&'a mut self, check: Check<'a>) -> Check<'a> {
        match self.observers {
            Observers { store: None, junit: None } => check,
            _ => check.observer(&mut self.observers).output(&mut self.out),
        }
    }

    /// Prints the run's error, if it has one, and completes the files.
    pub fn close(mut self, outcome: dejavu_driver::Outcome) -> Outcome {
        let ending = match Ending::of(&outcome, self.options) {
            Ending::Finished if self.out.is_closed => Ending::Stopped,
            ending => ending,
        };
        let summary = outcome.summary.clone();
        let status = outcome.report();
        let junit = self.close_junit(&summary, &ending);
        self.close_store(&summary, &ending).and(junit).map(|()| status)
    }

    fn close_junit(&self, summary: &Summary, ending: &Ending) -> Result<(), Report> {
        let (Some(junit), Some(path)) = (&self.observers.junit, &self.wanted.junit) else {
            return Ok(());
        };
        fs::write(path, junit.xml(summary, ending))
            .map_err(Report::io("write the JUnit file", path))
    }

    fn close_store(&mut self, summary: &Summary, ending: &Ending) -> Result<(), Report> {
        let Some((recorder, explainer)) = &mut self.observers.store else { return Ok(()) };
        recorder.finish(summary, ending).map_err(failure)?;
        if let Err(error) = recorder.explain(self.spec, explainer) {
            note(&format!("warning: {error}"));
        }
        let Some(path) = &self.wanted.report else { return Ok(()) };
        let page = recorder.report().map_err(failure)?;
        fs::write(path, page).map_err(Report::io("write the report", path))
    }
}

pub fn failure(error: dejavu_store::Error) -> Report {
    Report::about(error.path(), Diagnostic::error(error.cause()))
}

impl Observer for Observers {
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError> {
        self.junit.iter_mut().try_for_each(|junit| junit.observe(step, violations))?;
        let Some((recorder, explainer)) = &mut self.store else { return Ok(()) };
        recorder.observe(step, violations)?;
        explainer.observe(step, violations)
    }

    fn flush(&mut self) -> Result<(), PhaseError> {
        self.store.iter_mut().try_for_each(|(recorder, _)| recorder.flush())
    }
}

/// Standard output. When its reader goes away, the run stops short with no error.
struct WatchedOutput {
    is_closed: bool,
}

impl Write for WatchedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
        self.is_closed |= written.is_err();
        written.map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! What `dejavu check` keeps of a run: `--store`, `--report` and `--junit`.

use super::common::{Outcome, note, write};
use super::outputs::Outputs;
use dejavu_codegen::Report;
use dejavu_driver::{Check, Error, Observer, Options, Step};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use dejavu_store::{Ending, Junit, Recorder, Run};
use dejavu_syntax::{Diagnostic, Spec};
use std::path::Path;
use tempfile::TempDir;

/// The records of a run in progress.
pub struct Records<'a> {
    outputs: &'a Outputs,
    options: &'a Options,
    store: Option<Recorder>,
    junit: Option<Junit>,
    /// Where the store is, if only the report needs one.
    scratch: Option<TempDir>,
}

impl<'a> Records<'a> {
    pub fn open(
        outputs: &'a Outputs,
        spec: &Spec,
        spec_file: &Path,
        options: &'a Options,
    ) -> Result<Self, Report> {
        let scratch =
            (outputs.store.is_none() && outputs.report.is_some()).then(TempDir::new).transpose();
        let scratch = scratch.map_err(Report::io("make a directory", &std::env::temp_dir()))?;
        let (traces, store_all) = (&options.trace.paths, outputs.store_all);
        let run = Run { spec, spec_file: Some(spec_file), traces, store_all };
        let path = outputs.store.clone().or_else(|| Some(scratch.as_ref()?.path().join("run.db")));
        let recorder =
            path.map(|path| Recorder::start(&path, &run)).transpose().map_err(failure)?;
        let resumes = options.checkpoint.as_deref().is_some_and(Path::exists);
        let store = recorder.map(|recorder| recorder.explaining(spec, !resumes));
        let junit = outputs.junit.as_ref().map(|_| Junit::new(spec, spec_file));
        Ok(Self { outputs, options, store, junit, scratch })
    }

    /// Leaves `check` as it is if there is nothing to keep.
    pub fn watch<'c>(&'c mut self, check: Check<'c>) -> Check<'c> {
        if self.store.is_none() && self.junit.is_none() { check } else { check.observer(self) }
    }

    /// Prints the run's error, if it has one, and completes the files.
    pub fn close(mut self, outcome: dejavu_driver::Outcome) -> Outcome {
        let (summary, ending) = (outcome.summary.clone(), Ending::of(&outcome, self.options));
        self.store.iter_mut().for_each(|recorder| recorder.cover(&outcome));
        let status = outcome.report();
        if let Some(recorder) = &mut self.store {
            if let Some(error) = recorder.finish(&summary, &ending).map_err(failure)? {
                note(&format!("warning: {error}"));
            }
            if let Some(path) = &self.outputs.report {
                write(path, "report", &recorder.report().map_err(failure)?)?;
            }
        }
        if let Some((junit, path)) = self.junit.as_ref().zip(self.outputs.junit.as_ref()) {
            write(path, "JUnit file", &junit.xml(&summary, &ending))?;
        }
        Ok(status)
    }
}

pub fn failure(error: dejavu_store::Error) -> Report {
    Report::about(error.path(), Diagnostic::error(error.cause()))
}

impl Observer for Records<'_> {
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError> {
        self.junit.iter_mut().try_for_each(|junit| junit.observe(step, violations))?;
        self.store.iter_mut().try_for_each(|recorder| recorder.observe(step, violations))
    }

    fn flush(&mut self) -> Result<(), PhaseError> {
        self.store.iter_mut().try_for_each(|recorder| recorder.flush())
    }

    fn sync(&mut self) -> Result<(), PhaseError> {
        let mut kept = self.store.iter_mut().filter(|_| self.scratch.is_none());
        kept.try_for_each(|recorder| recorder.sync())
    }

    fn unjudged(&mut self, reason: &Error) -> Result<(), PhaseError> {
        self.junit.iter_mut().try_for_each(|junit| junit.unjudged(reason))?;
        self.store.iter_mut().try_for_each(|recorder| recorder.unjudged(reason))
    }
}

//! A run in a verdict store, which may last for many calls.

use dejavu_driver::{Error, Observer, Step, Summary};
use dejavu_runtime::Violation;
use dejavu_store::{Ending, Explainer, Recorder, Run};
use dejavu_syntax::Spec;
use std::path::Path;

pub struct Store {
    spec: Spec,
    recorder: Recorder,
    explainer: Explainer,
}

impl Store {
    pub fn open(path: &Path, run: &Run<'_>) -> Result<Self, Error> {
        let recorder = Recorder::start(path, run).map_err(Error::new)?;
        Ok(Self { spec: run.spec.clone(), recorder, explainer: Explainer::new(run.spec) })
    }

    #[inline(never)]
    pub fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), Error> {
        let recorded = self.recorder.observe(step, violations);
        recorded.and_then(|()| self.explainer.observe(step, violations)).map_err(Error::new)
    }

    pub fn unjudged(&mut self, reason: &Error) -> Result<(), Error> {
        self.recorder.unjudged(reason).map_err(Error::new)
    }

    pub fn commit(&mut self) -> Result<(), Error> {
        self.recorder.flush().map_err(Error::new)
    }

    /// Returns a warning if the violations could not be explained.
    pub fn finish(&mut self, summary: &Summary, ending: &Ending) -> Result<Option<String>, Error> {
        self.recorder.finish(summary, ending).map_err(Error::new)?;
        let explained = self.recorder.explain(&self.spec, &mut self.explainer);
        Ok(explained.err().map(|error| format!("warning: {error}\n")))
    }
}

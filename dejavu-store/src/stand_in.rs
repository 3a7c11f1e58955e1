//! What takes the place of a result, so that an earlier one cannot pass for it.

use crate::error::{Error, Result};
use crate::recorder::PROGRAM;
use crate::{database, junit, show};
use askama::Template;
use std::path::Path;

/// A check that has no result: it failed outside its run, or it has not finished.
#[derive(Template)]
#[template(path = "stand-in.html")]
pub struct StandIn<'a> {
    /// The spec's file, or else whatever the page would have been about.
    pub subject: &'a Path,
    /// `None` while the check is under way.
    pub error: Option<&'a str>,
}

const UNFINISHED: &str = "The check did not finish: it is still going, or it was killed.";

impl StandIn<'_> {
    pub fn page(&self) -> String {
        self.to_string()
    }

    pub fn xml(&self) -> String {
        junit::failure(self.subject, self.error.unwrap_or(UNFINISHED))
    }

    /// Adds a run with this error, and no property, to the store at `path`.
    pub fn record(&self, path: &Path) -> Result<(), Error> {
        let record = || -> Result<usize> {
            let insert = "INSERT INTO runs (spec_file, spec, traces, stores_all, program, status,
                          error, ended_at)
                          VALUES (?, '', '[]', 0, ?, 'error', ?, strftime('%Y-%m-%dT%H:%M:%fZ'))";
            let values = (self.subject.to_string_lossy(), PROGRAM, self.error);
            Ok(database::open_or_create(path)?.execute(insert, values)?)
        };
        record().map(drop).map_err(|cause| cause.at(path))
    }
}

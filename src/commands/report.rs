//! `dejavu report`

use super::Outcome;
use super::records::{failure, protect_database};
use dejavu_codegen::Report;
use dejavu_driver::Status;
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct WriteReport {
    /// The database that `dejavu check --store` wrote
    #[arg(value_name = "FILE.db")]
    store: PathBuf,

    /// The HTML file to write
    #[arg(long, short, value_name = "FILE.html")]
    out: PathBuf,

    /// The run's number in the store [default: the latest]
    #[arg(long, value_name = "N")]
    run: Option<i64>,
}

impl WriteReport {
    pub fn run(self) -> Outcome {
        protect_database(&self.out)?;
        let page = dejavu_store::report(&self.store, self.run).map_err(failure)?;
        fs::write(&self.out, page).map_err(Report::io("write the report", &self.out))?;
        Ok(Status::Passed)
    }
}

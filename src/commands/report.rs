//! `dejavu report`

use super::common::{Outcome, protect, write};
use super::outputs::{is_result, protect_database};
use super::records::failure;
use dejavu_codegen::Report;
use dejavu_driver::Status;
use dejavu_store::StandIn;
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
        protect([&*self.store], &self.out)?;
        let page = dejavu_store::report(&self.store, self.run).map_err(failure);
        let page = page.inspect_err(|error| self.supersede(error))?;
        write(&self.out, "report", &page)?;
        Ok(Status::Passed)
    }

    /// An earlier page must not pass for the one that was asked for.
    fn supersede(&self, error: &Report) {
        if is_result(&self.out) {
            let stand_in = StandIn { subject: &self.store, error: Some(&error.to_string()) };
            _ = fs::write(&self.out, stand_in.page());
        }
    }
}

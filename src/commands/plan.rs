//! `dejavu plan`

use super::common::{Outcome, load, written};
use dejavu_driver::Status;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Plan {
    /// The QTL file
    spec: PathBuf,
}

impl Plan {
    pub fn run(self) -> Outcome {
        let description = load(&self.spec)?.plan.describe();
        written(writeln!(io::stdout(), "{}", description.trim_end()))?;
        Ok(Status::Passed)
    }
}

//! `dejavu plan`

use super::common::{Outcome, load, print_to};
use dejavu_driver::Status;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Plan {
    /// The QTL file
    spec: PathBuf,
}

impl Plan {
    pub fn run(self) -> Outcome {
        let description = load(&self.spec)?.plan.describe();
        print_to(std::io::stdout(), &format!("{}\n", description.trim_end()))?;
        Ok(Status::Passed)
    }
}

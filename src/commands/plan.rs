//! `dejavu plan`

use super::{Outcome, load};
use dejavu_codegen::Report;
use dejavu_driver::Status;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Plan {
    /// The QTL file
    spec: PathBuf,
}

impl Plan {
    pub fn run(self) -> Outcome {
        let description = load(&self.spec)?.plan.describe();
        match writeln!(io::stdout(), "{}", description.trim_end()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Report::io("write the plan", Path::new("standard output"))(error))
            }
            _ => Ok(Status::Passed),
        }
    }
}

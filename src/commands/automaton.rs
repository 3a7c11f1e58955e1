//! `dejavu automaton`

use super::analysis::{Scope, subject};
use super::common::{Outcome, note, print, property};
use dejavu_analysis::automaton;
use dejavu_driver::Status;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Automaton {
    /// The QTL file
    spec: PathBuf,

    /// The property to draw
    #[arg(long, value_name = "PROPERTY")]
    property: String,

    #[command(flatten)]
    scope: Scope,
}

impl Automaton {
    pub fn run(self) -> Outcome {
        let subject = subject(&self.spec)?;
        let property = property(&subject.spec, &self.spec, &self.property)?;
        match automaton(&subject, property, self.scope.values(), &self.scope.limits.budget()) {
            Ok(graph) => print(&graph).map(|()| Status::Passed),
            Err(undecided) => {
                note(&format!(
                    "{}: {undecided}; fewer --values give a smaller graph",
                    self.property
                ));
                Ok(Status::Undecided)
            }
        }
    }
}

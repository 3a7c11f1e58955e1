//! `dejavu check`

use super::operational::Operational;
use super::records::RecordOptions;
use super::{Outcome, load, protect};
use dejavu_codegen::{Interpreter, SpecFile};
use dejavu_driver::Options;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Check {
    /// The QTL file
    pub spec: PathBuf,

    #[command(flatten)]
    operational: Operational,

    #[command(flatten)]
    pub options: Options,

    #[command(flatten)]
    records: RecordOptions,
}

impl Check {
    pub fn run(self) -> Outcome {
        self.run_file(load(&self.spec)?)
    }

    pub fn run_file(&self, file: SpecFile) -> Outcome {
        if let Some(results) = &self.options.result_file {
            protect([self.spec.as_path()], results)?;
        }
        self.operational.protect(self.records.files().chain(&self.options.result_file))?;
        let mut phase = self.operational.phase(&file)?;
        let mut records = self.records.open(&file.spec, &self.spec, &self.options)?;
        let check = records.watch(dejavu_driver::Check::new(&self.options).handle_signals());
        let check = phase.iter_mut().fold(check, |check, phase| check.phase(phase));
        let outcome = check.run(&mut Interpreter::new(Arc::new(file.plan)));
        records.close(outcome)
    }
}

//! `dejavu check`

use super::common::{Outcome, protect};
use super::operational::Operational;
use super::outputs::Outputs;
use super::records::Records;
use super::resuming;
use dejavu_codegen::{Report, SpecFile};
use dejavu_driver::Options;
use dejavu_planner::Interpreter;
use dejavu_store::StandIn;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Check {
    /// The QTL file
    spec: PathBuf,

    #[command(flatten)]
    operational: Operational,

    #[command(flatten)]
    pub options: Options,

    #[command(flatten)]
    outputs: Outputs,
}

impl Check {
    pub fn run(self) -> Outcome {
        self.run_after(|_| Ok(()))
    }

    /// Gives the compiled spec to `prepare` first.
    pub fn run_after(&self, prepare: impl FnOnce(&SpecFile) -> Result<(), Report>) -> Outcome {
        let (subject, others) = (&self.spec, [self.inputs(), self.written()].concat());
        self.outputs.supersede(&StandIn { subject, error: None }, &others);
        self.check(prepare).inspect_err(|error| {
            self.outputs.supersede(&StandIn { subject, error: Some(&error.to_string()) }, &others);
        })
    }

    fn check(&self, prepare: impl FnOnce(&SpecFile) -> Result<(), Report>) -> Outcome {
        let file = resuming::load_for(&self.spec, self.options.checkpoint.as_deref())?;
        prepare(&file)?;
        if let Some(results) = &self.options.result_file {
            protect([self.spec.as_path()], results)?;
        }
        self.operational.protect(&self.options.result_file)?;
        self.outputs.protect(&self.inputs(), &self.written())?;
        let mut phase = self.operational.phase(&file)?;
        self.outputs.claim(&self.spec)?;
        let mut records = Records::open(&self.outputs, &file.spec, &self.spec, &self.options)?;
        let check = records.watch(dejavu_driver::Check::new(&self.options).handle_signals());
        let check = phase.iter_mut().fold(check, |check, phase| check.phase(phase));
        let outcome = check.run(&mut Interpreter::new(Arc::new(file.plan)));
        records.close(outcome)
    }

    pub fn inputs(&self) -> Vec<&Path> {
        let traces = self.options.trace.paths.iter().map(PathBuf::as_path);
        let traces = traces.map(|path| if path == "-" { Path::new("/dev/stdin") } else { path });
        traces.chain([&*self.spec]).chain(self.operational.path()).collect()
    }

    /// The files that the driver writes.
    fn written(&self) -> Vec<&Path> {
        let Options { checkpoint, result_file, .. } = &self.options;
        [checkpoint, result_file].into_iter().filter_map(Option::as_deref).collect()
    }
}

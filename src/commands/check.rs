//! `dejavu check`

use super::{Outcome, load, protect};
use dejavu_codegen::{Interpreter, Plan};
use dejavu_driver::Options;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Check {
    /// The QTL file
    pub spec: PathBuf,

    #[command(flatten)]
    pub options: Options,
}

impl Check {
    pub fn run(self) -> Outcome {
        self.run_plan(load(&self.spec)?.plan)
    }

    pub fn run_plan(&self, plan: Plan) -> Outcome {
        if let Some(results) = &self.options.result_file {
            protect([self.spec.as_path()], results)?;
        }
        Ok(dejavu_driver::run(&mut Interpreter::new(Arc::new(plan)), &self.options))
    }
}

//! Plans a spec so that its monitor can take up a checkpoint.

use super::load;
use dejavu_codegen::{Report, SpecFile};
use std::path::Path;

#[derive(clap::Args)]
pub struct Resuming {}

impl Resuming {
    pub fn load(&self, spec: &Path) -> Result<SpecFile, Report> {
        load(spec)
    }
}

//! Plans a spec so that its monitor can take up a checkpoint.

use super::common::load;
use dejavu_codegen::{Report, SpecFile};
use dejavu_planner::plan_for_snapshot;
use dejavu_runtime::snapshot::Snapshot;
use dejavu_syntax::Diagnostic;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Resuming {
    /// Store the properties' history as this checkpoint does, so that the monitor can resume it
    #[arg(long, value_name = "FILE")]
    for_checkpoint: Option<PathBuf>,
}

impl Resuming {
    /// Fails if the monitor could not resume the checkpoint, even with `--allow-new-properties`.
    pub fn load(&self, spec: &Path) -> Result<SpecFile, Report> {
        let file = load_for(spec, self.for_checkpoint.as_deref())?;
        let Some(path) = &self.for_checkpoint else { return Ok(file) };
        let bytes = fs::read(path).map_err(Report::io("read the checkpoint", path))?;
        Snapshot::from_bytes(&bytes)
            .and_then(|snapshot| snapshot.origins(&file.plan.signature, &file.plan.storage))
            .map_err(|cause| Report::about(path, Diagnostic::error(cause.to_string())))?;
        Ok(file)
    }
}

/// Whoever loads the checkpoint says what is wrong with one that cannot be read here.
pub fn load_for(spec: &Path, checkpoint: Option<&Path>) -> Result<SpecFile, Report> {
    let mut file = load(spec)?;
    if let Some(Ok(checkpoint)) = checkpoint.filter(|path| path.is_file()).map(File::open) {
        file.plan = plan_for_snapshot(checkpoint, &file.spec, file.plan);
    }
    Ok(file)
}

//! `--operational`, for the commands that take it.

use super::common::{protect, show};
use dejavu_codegen::package::{Package, PackageName, Workspace};
use dejavu_codegen::{Report, SpecFile};
use dejavu_operational::{Interpreter, Program, ProgramFile};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Operational {
    /// Give each event to this program first, and judge what it outputs
    #[arg(long, value_name = "FILE.pqtl")]
    operational: Option<PathBuf>,
}

impl Operational {
    pub fn phase(&self, spec: &SpecFile) -> Result<Option<Interpreter>, Report> {
        Ok(self.load(spec)?.map(|program| Interpreter::new(program.into())))
    }

    pub fn package(
        &self,
        spec: &SpecFile,
        name: &PackageName,
        workspace: Workspace,
    ) -> Result<Package, Report> {
        let package = spec.package(name, workspace);
        Ok(match self.load(spec)? {
            Some(program) => program.add_to(package),
            None => package,
        })
    }

    pub fn path(&self) -> Option<&Path> {
        self.operational.as_deref()
    }

    /// Refuses to write any of `outputs` over the program.
    pub fn protect<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Report> {
        outputs.into_iter().try_for_each(|output| protect(self.path(), output))
    }

    /// Compiles the program, if there is one, and shows its warnings.
    fn load(&self, spec: &SpecFile) -> Result<Option<Program>, Report> {
        let Some(path) = &self.operational else { return Ok(None) };
        let ProgramFile { program, warnings } = ProgramFile::load(path, &spec.spec)?;
        show(&warnings);
        Ok(Some(program))
    }
}

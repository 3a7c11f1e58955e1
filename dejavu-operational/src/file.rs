//! From a program's file to a generated package, or to a module for a build script.

use crate::limits::source_too_long;
use crate::{Compiled, Program, compile, emit};
use dejavu_codegen::package::{Package, read_source, write_module};
use dejavu_codegen::{Report, SpecFile};
use dejavu_syntax::Spec;
use std::path::Path;

/// A `.pqtl` file that compiled.
pub struct ProgramFile {
    pub program: Program,
    pub warnings: Report,
}

impl ProgramFile {
    pub fn load(path: &Path, spec: &Spec) -> Result<Self, Report> {
        let source = read_source(path, "operational program", source_too_long)?;
        let Compiled { program, diagnostics } = compile(&source, spec);
        let report = Report::new(diagnostics, path, &source);
        match program {
            Some(program) => Ok(Self { program, warnings: report }),
            None => Err(report),
        }
    }
}

impl Program {
    /// Puts this program in front of the monitor of `package`.
    pub fn add_to(&self, package: Package) -> Package {
        package.with_operational(&self.source, emit(self))
    }
}

/// Like [`dejavu_codegen::compile_spec`], for a module that has `Operational` beside `Monitor`.
///
/// ```no_run
/// fn main() -> Result<(), dejavu_codegen::Report> {
///     dejavu_operational::compile_spec("quota.qtl", "quota.pqtl")
/// }
/// ```
pub fn compile_spec(spec: impl AsRef<Path>, program: impl AsRef<Path>) -> Result<(), Report> {
    let program = program.as_ref();
    println!("cargo::rerun-if-changed={}", program.display());
    write_module(spec.as_ref(), |SpecFile { spec, .. }| {
        let ProgramFile { program, warnings } = ProgramFile::load(program, spec)?;
        warnings.tell_cargo();
        Ok(vec![("operational", emit(&program))])
    })
}

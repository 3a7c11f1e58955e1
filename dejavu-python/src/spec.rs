//! A spec that compiled.

use crate::backend::Backend;
use crate::errors::{BuildError, LinkError, spec_error};
use crate::grouping;
use crate::library::{Compiled, Library};
use dejavu_codegen::package::{C_LIBRARY_ARGUMENTS, PackageName, Workspace};
use dejavu_codegen::{Report, SpecFile};
use dejavu_planner::{Interpreter, plan_for_snapshot};
use dejavu_runtime::{Monitor, Signature};
use pyo3::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What diagnostics call a spec that has no file.
const UNNAMED: &str = "<spec>";

#[pyclass(frozen, module = "pydejavu._native")]
pub struct Spec {
    pub file: SpecFile,
    pub path: Option<PathBuf>,
    /// The spec in compiled form, if it came from there.
    library: Option<Arc<Library>>,
}

#[pymethods]
impl Spec {
    #[new]
    fn new(source: &str) -> PyResult<Self> {
        Self::accepted(source)?.unambiguous()
    }

    /// The spec of a pickle, planned as it was for the pickle's snapshot.
    #[staticmethod]
    fn resumed(source: &str, snapshot: &[u8]) -> PyResult<Self> {
        let mut spec = Self::accepted(source)?;
        spec.file.plan = plan_for_snapshot(snapshot, &spec.file.spec, spec.file.plan);
        Ok(spec)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        let file = SpecFile::load(&path).map_err(spec_error)?;
        Self { file, path: Some(path), library: None }.unambiguous()
    }

    #[staticmethod]
    fn link(path: PathBuf, prefix: &str) -> PyResult<Self> {
        let library = Library::load(&path, prefix).map_err(|error| {
            let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
            LinkError::new_err(format!("cannot load {}: {error}{cause}", path.display()))
        })?;
        let spec = Self::accepted(&library.source)?;
        Ok(Self { library: Some(Arc::new(library)), ..spec })
    }

    #[getter]
    fn source(&self) -> &str {
        &self.file.spec.source
    }

    #[getter]
    fn warnings(&self) -> String {
        self.file.warnings.to_string()
    }

    #[getter]
    fn dot(&self) -> String {
        dejavu_codegen::dot::render(&self.file.spec)
    }

    /// Writes the monitor as a Rust crate.
    fn generate(&self, directory: PathBuf) -> PyResult<()> {
        let package =
            self.file.package(&PackageName::after_file(Path::new("monitor")), Workspace::Own);
        let written = package.update(&directory).and_then(|update| update.apply());
        written.map_err(|report| BuildError::new_err(report.to_string()))
    }
}

impl Spec {
    /// A spec that has been monitored before, so that its grouping is settled.
    fn accepted(source: &str) -> PyResult<Self> {
        let file = SpecFile::compile(Path::new(UNNAMED), source).map_err(spec_error)?;
        Ok(Self { file, path: None, library: None })
    }

    fn unambiguous(self) -> PyResult<Self> {
        let (spec, path) = (&self.file.spec, self.path.as_deref().unwrap_or(Path::new(UNNAMED)));
        match grouping::ambiguities(spec) {
            errors if errors.is_empty() => Ok(self),
            errors => Err(spec_error(Report::new(errors, path, &spec.source))),
        }
    }

    /// Only the interpreter can show its relations, which a monitor that `inspects` needs.
    pub fn start(&self, inspects: bool) -> (Backend, Signature) {
        let interpreter = Interpreter::new(Arc::new(self.file.plan.clone()));
        let signature = interpreter.signature();
        let backend = match self.library.clone().filter(|_| !inspects) {
            Some(library) => {
                Backend::Compiled(Compiled::new(library, signature.time_bound.is_some()))
            }
            None => Backend::Interpreted(Box::new(interpreter)),
        };
        (backend, signature)
    }
}

/// What to tell cargo so that it builds a generated crate's libraries.
#[pyfunction]
pub fn library_arguments() -> Vec<&'static str> {
    C_LIBRARY_ARGUMENTS.into()
}

//! A spec that compiled.

use crate::errors::{BuildError, spec_error};
use crate::grouping;
use dejavu_codegen::package::{PackageName, Workspace};
use dejavu_codegen::{Interpreter, Report, SpecFile};
use dejavu_syntax::Parsed;
use pyo3::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What diagnostics call a spec that has no file.
const UNNAMED: &str = "<spec>";

#[pyclass(frozen, module = "pydejavu._native")]
pub struct Spec {
    pub file: SpecFile,
    #[pyo3(get)]
    pub path: PathBuf,
}

#[pymethods]
impl Spec {
    #[new]
    fn new(source: &str) -> PyResult<Self> {
        let report = |diagnostics| Report::new(diagnostics, Path::new(UNNAMED), source);
        let Parsed { spec, diagnostics } = dejavu_syntax::parse(source);
        let Some(spec) = spec else { return Err(spec_error(report(diagnostics))) };
        let plan = dejavu_codegen::compile(&spec).map_err(report).map_err(spec_error)?;
        Self::unambiguous(SpecFile { spec, plan, warnings: report(diagnostics) }, UNNAMED.into())
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Self::unambiguous(SpecFile::load(&path).map_err(spec_error)?, path)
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
    fn unambiguous(file: SpecFile, path: PathBuf) -> PyResult<Self> {
        match grouping::ambiguities(&file.spec) {
            errors if errors.is_empty() => Ok(Self { file, path }),
            errors => Err(spec_error(Report::new(errors, &path, &file.spec.source))),
        }
    }

    pub fn interpreter(&self) -> Interpreter {
        Interpreter::new(Arc::new(self.file.plan.clone()))
    }
}

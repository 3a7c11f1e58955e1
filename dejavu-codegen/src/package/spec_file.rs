//! Reads a spec from a file and compiles it.

use super::{Package, PackageName, Report, Workspace};
use dejavu_planner::Plan;
use dejavu_syntax::limits::{MAX_SOURCE_BYTES, source_too_long};
use dejavu_syntax::{Diagnostic, Parsed, Spec};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A spec file that compiled.
pub struct SpecFile {
    pub spec: Spec,
    pub plan: Plan,
    pub warnings: Report,
}

impl SpecFile {
    pub fn load(path: &Path) -> Result<Self, Report> {
        Self::compile(path, &read_source(path, "spec", source_too_long)?)
    }

    /// Diagnostics say that `source` is in the file `path`.
    pub fn compile(path: &Path, source: &str) -> Result<Self, Report> {
        let report = |diagnostics| Report::new(diagnostics, path, source);
        let Parsed { spec, diagnostics } = dejavu_syntax::parse(source);
        let Some(spec) = spec else { return Err(report(diagnostics)) };
        match dejavu_planner::compile(&spec) {
            Ok(plan) => Ok(Self { spec, plan, warnings: report(diagnostics) }),
            Err(errors) => Err(report([errors, diagnostics].concat())),
        }
    }

    pub fn package(&self, name: &PackageName, workspace: Workspace) -> Package {
        Package::new(&self.spec, &self.plan, name, workspace)
    }
}

/// The text of a source file, which messages call "the `noun`".
pub fn read_source(
    path: &Path,
    noun: &str,
    too_long: fn() -> Diagnostic,
) -> Result<String, Report> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(Report::io(&format!("read the {noun}"), path))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(Report::about(path, too_long()));
    }
    let (source, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = source.lines().take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        let message = format!("line {line} of the {noun} is not valid {}", encoding.name());
        return Err(Report::about(path, Diagnostic::error(message).hint("save the file as UTF-8")));
    }
    Ok(source.into_owned())
}

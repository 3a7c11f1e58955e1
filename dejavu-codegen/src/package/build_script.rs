//! Compiles a spec from a `build.rs`.

use super::{Report, SpecFile};
use dejavu_syntax::Diagnostic;
use std::path::Path;
use std::{env, fs};

/// Compiles `NAME.qtl` to `NAME.rs` in `OUT_DIR`. Call it from `build.rs`:
///
/// ```no_run
/// fn main() -> Result<(), dejavu_codegen::Report> {
///     dejavu_codegen::compile_spec("locks.qtl")
/// }
/// ```
///
/// The package needs `dejavu-runtime` as a dependency, from the same source as this crate, and gets
/// `locks::Monitor` with `mod locks { include!(concat!(env!("OUT_DIR"), "/locks.rs")); }`.
pub fn compile_spec(path: impl AsRef<Path>) -> Result<(), Report> {
    write_module(path.as_ref(), |_| Ok(Vec::new()))
}

/// Like [`compile_spec`]. `more` gives the names and texts of modules to export with the monitor.
pub fn write_module(
    path: &Path,
    more: impl FnOnce(&SpecFile) -> Result<Vec<(&'static str, String)>, Report>,
) -> Result<(), Report> {
    let Some(directory) = env::var_os("OUT_DIR") else {
        let error = Diagnostic::error("`OUT_DIR` is not set").hint("call this from `build.rs`");
        return Err(Report::about(path, error));
    };
    println!("cargo::rerun-if-changed={}", path.display());
    let spec = SpecFile::load(path)?;
    spec.warnings.tell_cargo();
    let parts = [("generated", crate::emit::monitor(&spec.plan))].into_iter().chain(more(&spec)?);
    // `include!` allows no inner attributes, except within a module.
    let wrap = |(name, code)| {
        format!("pub use self::{name}::*;\n\n#[allow(dead_code)]\nmod {name} {{\n{code}}}\n")
    };
    let module: String = parts.map(wrap).collect();
    let file =
        Path::new(&directory).join(path.file_name().unwrap_or_default()).with_extension("rs");
    if fs::read_to_string(&file).is_ok_and(|old| old == module) {
        return Ok(());
    }
    fs::write(&file, module).map_err(Report::io("write the monitor", &file))
}

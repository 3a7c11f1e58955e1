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
    let path = path.as_ref();
    let Some(directory) = env::var_os("OUT_DIR") else {
        let error = Diagnostic::error("`OUT_DIR` is not set").hint("call this from `build.rs`");
        return Err(Report::about(path, error));
    };
    println!("cargo::rerun-if-changed={}", path.display());
    let SpecFile { plan, warnings, .. } = SpecFile::load(path)?;
    warnings.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
    // `include!` allows no inner attributes, except within a module.
    let module = format!(
        "pub use self::generated::*;\n\n#[allow(dead_code)]\nmod generated {{\n{}}}\n",
        crate::emit::monitor(&plan)
    );
    let file =
        Path::new(&directory).join(path.file_name().unwrap_or_default()).with_extension("rs");
    if fs::read_to_string(&file).is_ok_and(|old| old == module) {
        return Ok(());
    }
    fs::write(&file, module).map_err(Report::io("write the monitor", &file))
}

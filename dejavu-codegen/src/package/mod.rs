//! From a spec file to files on disk: a standalone Cargo package, or a module for a build script.

mod build_script;
mod c_interface;
mod contents;
mod directory;
mod manifest;
mod marker;
mod name;
mod report;
mod sources;
mod spec_file;

pub use build_script::{compile_spec, write_module};
pub use c_interface::C_LIBRARY_ARGUMENTS;
pub use contents::{EXTRAS, Form, Package, Workspace};
pub use directory::{Change, Update};
pub use name::PackageName;
pub use report::Report;
pub use spec_file::{SpecFile, read_source};

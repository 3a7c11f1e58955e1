//! `pydejavu._native`: all that the Python package does for each event.
//!
//! An event comes from a program (`methods`, `feed`) or a file (`run`), goes through its handler
//! (`phase`, `handler`), and enters the driver's ledger (`state`, `backend`).

mod backend;
mod chunks;
mod engine;
mod errors;
mod feed;
mod findings;
mod grouping;
mod handler;
mod library;
mod methods;
mod phase;
mod run;
mod spec;
mod state;
mod value;
mod violation;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Makes the command's `--max-memory` hold within an event.
#[global_allocator]
static ALLOCATOR: dejavu_driver::Allocator = dejavu_driver::Allocator;

/// Runs the `dejavu` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| dejavu::run(arguments).into())
}

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        chunks::Chunks,
        command,
        engine::Engine,
        findings::{Run, Verdict},
        handler::{Handler, cast},
        run::Reading,
        spec::{Spec, library_arguments},
        value::format_value,
        violation::{Violation, Violations},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

//! `pydejavu._native`: all that the Python package does for each event.
//!
//! An event comes from a program (`feed`) or a file (`run`), goes through its handler (`phase`,
//! `handler`), and is judged and counted (`backend`, `ledger`). `engine` holds them together.

mod backend;
mod chunks;
mod engine;
mod errors;
mod feed;
mod grouping;
mod handler;
mod ledger;
mod library;
mod phase;
mod run;
mod spec;
mod store;
mod value;
mod verdict;

use pyo3::prelude::*;
use std::ffi::OsString;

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
        handler::{Handler, cast},
        run::Reading,
        spec::{Spec, library_arguments},
        value::format_value,
        verdict::{Run, Verdict, Violation, Violations},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

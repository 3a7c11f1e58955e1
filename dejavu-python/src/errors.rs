//! Turns errors into the exceptions of `pydejavu.errors`.

use dejavu_codegen::Report;
use dejavu_driver::Error;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(pydejavu.errors, BuildError);
import_exception!(pydejavu.errors, CastError);
import_exception!(pydejavu.errors, DejaVuError);
import_exception!(pydejavu.errors, EventError);
import_exception!(pydejavu.errors, LinkError);
import_exception!(pydejavu.errors, SpecError);
import_exception!(pydejavu.errors, TraceError);

/// An error of the driver, or an exception on its way through the driver.
pub struct Failure(pub Error);

pub type Fallible<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(Error::new(error))
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let details = (error.to_string(), error.file().map(str::to_owned), error.line());
        let is_bad_event = error.is_bad_event();
        match error.into_cause().downcast::<PyErr>() {
            Ok(raised) => *raised,
            Err(_) if is_bad_event => EventError::new_err(details),
            Err(_) if details.1.is_some() => TraceError::new_err(details),
            Err(_) => DejaVuError::new_err(details.0),
        }
    }
}

pub fn bad_event(cause: impl Into<String>) -> Failure {
    Error::bad_event(cause.into()).into()
}

pub fn spec_error(report: Report) -> PyErr {
    let messages = report.diagnostics().iter().map(|diagnostic| diagnostic.message.clone());
    SpecError::new_err((report.to_string(), messages.collect::<Vec<_>>()))
}

/// Makes `error` say how far a batch or a run got.
pub fn with_progress(error: PyErr, note: &str, done: u64, results: &Bound<'_, PyAny>) -> PyErr {
    let py = results.py();
    // An exception that takes no attributes still has to propagate.
    _ = py.import("pydejavu.errors").and_then(|errors| {
        errors.call_method1("record_progress", (error.value(py), note, done, results))
    });
    error
}

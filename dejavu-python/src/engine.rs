//! A monitor behind its handlers.

use crate::errors::Failure;
use crate::handler::Handler;
use crate::spec::Spec;
use crate::state::State;
use crate::value::Floats;
use dejavu_driver::{Error, ResultFile};
use dejavu_runtime::Signature;
use dejavu_runtime::pipeline::EventIndex;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PySet, PyString};
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[pyclass(frozen, module = "pydejavu._native")]
pub struct Engine {
    /// Never held while Python runs, so handlers and other threads may use the monitor.
    pub state: Arc<Mutex<State>>,
    pub spec: Py<Spec>,
    pub signature: Arc<Signature>,
    pub index: EventIndex,
    /// By event name. The Python side adds to them at any time.
    pub handlers: Py<PyDict>,
    pub parsers: Py<PyDict>,
    pub handler_floats: Floats,
    /// Names that the spec lacks and that are no near misses: from handlers, and from the program.
    pub checked_names: [Py<PySet>; 2],
}

impl Engine {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the result file, and to `sys.stdout` and `sys.stderr`, where notebooks see it.
    pub fn flush(&self, py: Python<'_>) -> PyResult<()> {
        let (flushed, texts) = {
            let output = &mut self.lock().output;
            let texts = [take(&mut output.printed), take(&mut output.warnings)];
            (output.results.iter_mut().try_for_each(ResultFile::flush), texts)
        };
        for (stream, text) in ["stdout", "stderr"].iter().zip(&texts).filter(|it| !it.1.is_empty())
        {
            let stream = py.import(intern!(py, "sys"))?.getattr(stream)?;
            if !stream.is_none() {
                stream.call_method1(intern!(py, "write"), (String::from_utf8_lossy(text),))?;
            }
        }
        Ok(flushed.map_err(|error| Failure(Error::new(error)))?)
    }

    pub fn flushing<T>(&self, py: Python<'_>, result: Result<T, impl Into<PyErr>>) -> PyResult<T> {
        let flushed = self.flush(py);
        result.map_err(Into::into).and_then(|value| flushed.map(|()| value))
    }

    pub fn handler<'py>(
        &self,
        name: &Bound<'py, PyString>,
    ) -> PyResult<Option<Bound<'py, Handler>>> {
        let handler = self.handlers.bind(name.py()).get_item(name)?;
        Ok(handler.map(|handler| handler.cast_into_exact()).transpose()?)
    }

    /// What to expect in a trace: the spec's events at their indexes, as handlers take them, and
    /// then the other events that have handlers.
    pub fn input_signature(&self, py: Python<'_>) -> PyResult<Signature> {
        let mut signature = Signature::clone(&self.signature);
        for handler in self.handlers.bind(py).values() {
            let input = handler.cast::<Handler>()?.get().input.clone();
            match self.index.get(&input.name) {
                Some(index) => signature.events[index] = input,
                None if input.name.starts_with('#') => {}
                None => signature.events.push(input),
            }
        }
        Ok(signature)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // The thread that commits to the store may keep the state a moment longer.
        self.lock().output.results = None;
    }
}

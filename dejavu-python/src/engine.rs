//! A monitor behind its handlers, as Python holds it.

use crate::chunks::Chunks;
use crate::errors::{Failure, Fallible};
use crate::feed;
use crate::handler::Handler;
use crate::ledger::Ledger;
use crate::run::{self, Reading, Reporting};
use crate::spec::Spec;
use crate::store::Store;
use crate::value::{Floats, time_object};
use crate::verdict::{Run, Verdict, no_property};
use dejavu_runtime::phase::EventIndex;
use dejavu_runtime::{EventSignature, Signature, Text};
use dejavu_store::Ending;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit, intern};
use std::fs::File;
use std::mem::take;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

/// How long verdicts wait for the store. A transaction for each event would be far slower.
const COMMIT_INTERVAL: Duration = Duration::from_millis(100);

#[pyclass(frozen, module = "pydejavu._native")]
pub struct Engine {
    /// Never held while Python runs, so handlers and other threads may use the monitor.
    ledger: Arc<Mutex<Ledger>>,
    spec: Py<Spec>,
    pub signature: Arc<Signature>,
    pub index: EventIndex,
    /// By event name. The Python side adds to them at any time.
    pub handlers: Py<PyDict>,
    pub parsers: Py<PyDict>,
    pub handler_floats: Floats,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        spec: Py<Spec>,
        handlers: Py<PyDict>,
        parsers: Py<PyDict>,
        truncate_floats: bool,
        inspects: bool,
    ) -> Self {
        let (monitor, signature) = spec.get().start(inspects);
        let ledger = Arc::new(Mutex::new(Ledger::new(monitor, &signature)));
        let (index, signature) = (EventIndex::new(&signature), Arc::new(signature));
        let handler_floats = if truncate_floats { Floats::Truncated } else { Floats::Exact };
        Self { ledger, spec, signature, index, handlers, parsers, handler_floats }
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.handlers)?;
        visit.call(&self.parsers)
    }

    fn print_violations(&self) {
        self.lock().prints_violations = true;
    }

    fn start_debugging(&self, py: Python<'_>) -> PyResult<()> {
        self.lock().start_debugging();
        self.flush(py)
    }

    fn start_profile(&self, path: Option<PathBuf>) {
        self.lock().start_profile(path);
    }

    fn open_store(&self, path: PathBuf, store_all: bool, traces: Vec<PathBuf>) -> PyResult<()> {
        let (Spec { file, path: spec_file, .. }, mut ledger) = (self.spec.get(), self.lock());
        if ledger.store.is_some() {
            return Err(PyValueError::new_err("this monitor has a store already"));
        }
        if store_all && ledger.journal.events() > 0 {
            return Err(PyValueError::new_err("store_all needs a monitor that has seen no event"));
        }
        let (spec, spec_file) = (&file.spec, spec_file.as_deref());
        let store =
            Store::open(&path, &dejavu_store::Run { spec, spec_file, traces: &traces, store_all });
        ledger.finished_at = None;
        let opened = store.map(|store| ledger.store = Some(store));
        drop(ledger);
        opened.map_err(Failure)?;
        let ledger = Arc::downgrade(&self.ledger);
        thread::Builder::new().spawn(move || keep_committing(&ledger))?;
        Ok(())
    }

    fn close_store(&self) {
        self.lock().store = None;
    }

    fn append_results_to(&self, path: PathBuf) -> PyResult<()> {
        let file = File::options().create(true).append(true).open(path)?;
        self.lock().results = Some(file);
        Ok(())
    }

    fn step(
        &self,
        name: &Bound<'_, PyString>,
        values: &Bound<'_, PyTuple>,
        time: &Bound<'_, PyAny>,
    ) -> PyResult<Verdict> {
        self.flushing(name.py(), feed::step(self, name, values, time))
    }

    #[pyo3(signature = (event, time=None))]
    fn process_event<'py>(
        &self,
        event: &Bound<'py, PyAny>,
        time: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        self.flushing(event.py(), feed::process_event(self, event, time))
    }

    fn process_events<'py>(&self, events: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let results = self.flushing(events.py(), feed::process_events(self, events))?;
        let committed = self.lock().commit();
        Ok(committed.map(|()| results).map_err(Failure)?)
    }

    fn run(
        &self,
        reading: &Bound<'_, Reading>,
        fail_fast: bool,
        keeps_violations: bool,
        on_violation: Option<Py<PyAny>>,
    ) -> PyResult<Run> {
        let (py, reporting) =
            (reading.py(), Reporting { fail_fast, keeps_violations, on_violation });
        self.flushing(py, run::run(py, self, &reading.get().trace, &reporting))
    }

    /// Reads a trace as this monitor would, without judging it.
    fn read(&self, py: Python<'_>, path: PathBuf, size: usize, as_text: bool) -> PyResult<Chunks> {
        Chunks::start(path, size, as_text, self.input_signature(py)?)
    }

    fn last_eval(&self, property: &str) -> PyResult<bool> {
        let holds = self.lock().verdicts.holds(property);
        holds.ok_or_else(|| no_property(&self.signature, property))
    }

    #[getter]
    fn properties(&self) -> Vec<&str> {
        self.signature.properties.iter().map(Text::as_str).collect()
    }

    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let time = self.lock().time;
        time.map(|time| time_object(py, time)).transpose()
    }

    #[getter]
    fn events(&self) -> u64 {
        self.lock().journal.events()
    }

    #[getter]
    fn counts(&self) -> Vec<(String, u64)> {
        self.lock().journal.summary().properties
    }

    /// Whether events were judged, and the spec mentions none of them.
    #[getter]
    fn is_vacuous(&self) -> bool {
        let summary = self.lock().journal.summary();
        summary.events > 0 && summary.is_vacuous()
    }

    fn print_summary(&self, py: Python<'_>) -> PyResult<()> {
        self.lock().print_summary();
        self.flush(py)
    }

    #[pyo3(signature = (status, error=""))]
    fn finish(&self, py: Python<'_>, status: &str, error: &str) -> PyResult<()> {
        let ending = match status {
            "finished" => Ending::Finished,
            "stopped" => Ending::Stopped,
            _ => Ending::Error(error.into()),
        };
        let finished = py.detach(|| self.lock().finish(&ending));
        self.flushing(py, finished.map_err(Failure))
    }

    fn save(&self) -> Fallible<(Vec<u8>, String)> {
        Ok(self.lock().save()?)
    }

    fn load(&self, snapshot: &[u8], saved: &str) -> Fallible<()> {
        Ok(self.lock().load(&self.signature, snapshot, saved)?)
    }
}

impl Engine {
    pub fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn flush(&self, py: Python<'_>) -> PyResult<()> {
        let mut ledger = self.lock();
        let flushed = ledger.flush();
        let (printed, warnings) = (take(&mut ledger.printed), take(&mut ledger.warnings));
        drop(ledger);
        print(py, "stdout", &printed)?;
        print(py, "stderr", &warnings)?;
        Ok(flushed.map_err(Failure)?)
    }

    fn flushing<T>(&self, py: Python<'_>, result: Result<T, impl Into<PyErr>>) -> PyResult<T> {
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

    pub fn event_signature(&self, name: &str) -> Option<&EventSignature> {
        self.index.get(name).map(|index| &self.signature.events[index])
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

/// Ends with the store. What fails here stays pending, and the next commit reports it.
fn keep_committing(ledger: &Weak<Mutex<Ledger>>) {
    let commit = || Some(ledger.upgrade()?.lock().ok()?.store.as_mut()?.commit());
    while commit().is_some() {
        thread::sleep(COMMIT_INTERVAL);
    }
}

/// Writes to `sys.stdout` or `sys.stderr`, where notebooks see it.
pub fn print(py: Python<'_>, stream: &str, text: &[u8]) -> PyResult<()> {
    if !text.is_empty() {
        let stream = py.import(intern!(py, "sys"))?.getattr(stream)?;
        if !stream.is_none() {
            stream.call_method1(intern!(py, "write"), (String::from_utf8_lossy(text),))?;
        }
    }
    Ok(())
}

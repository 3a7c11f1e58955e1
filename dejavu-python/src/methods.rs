//! What Python can ask of an engine.

use crate::chunks::Chunks;
use crate::engine::Engine;
use crate::errors::{Failure, Fallible};
use crate::feed::Transcript;
use crate::findings::{Findings, Run, Verdict, property_index};
use crate::phase::Arrival;
use crate::run::{self, Reading};
use crate::spec::Spec;
use crate::state::{Input, Output, State};
use crate::value::{Few, Floats, Values, time_object, time_text};
use dejavu_driver::{Changes, Error, Ledger, Observer, ResultFile};
use dejavu_runtime::pipeline::EventIndex;
use dejavu_runtime::{Monitor, Text};
use dejavu_store::{Ending, Recorder};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyList, PySet, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// How long verdicts wait for the store. A transaction for each event would be far slower.
const COMMIT_INTERVAL: Duration = Duration::from_millis(100);

#[derive(FromPyObject)]
struct Settings {
    mode: Option<String>,
    statistics: bool,
    truncate_floats: bool,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        spec: Py<Spec>,
        handlers: Py<PyDict>,
        parsers: Py<PyDict>,
        settings: Settings,
        profile_file: Option<PathBuf>,
        saved: Option<(PyBackedBytes, String)>,
    ) -> Fallible<Self> {
        let [debugs, has_profile] = ["debug", "profile"].map(|it| settings.mode == Some(it.into()));
        let (monitor, signature) = spec.get().start(debugs || has_profile);
        let prints_violations = settings.statistics;
        let mut state = State {
            ledger: Ledger::new(&signature, monitor, None),
            output: Output { prints_violations, has_profile, profile_file, ..Output::default() },
            input: Input::default(),
        };
        saved.iter().try_for_each(|(snapshot, saved)| state.load(snapshot, saved))?;
        match state.ledger.stepper.monitor.interpreter() {
            Some(monitor) if has_profile => monitor.start_profile(),
            Some(monitor) if debugs => {
                let (changes, relations) = Changes::new(monitor);
                (state.output.changes, state.output.printed) = (Some(changes), relations.into());
            }
            _ => {}
        }
        let engine = Self {
            state: Arc::new(Mutex::new(state)),
            spec,
            index: EventIndex::new(&signature),
            signature: Arc::new(signature),
            handlers,
            parsers,
            handler_floats: if settings.truncate_floats {
                Floats::Truncated
            } else {
                Floats::Exact
            },
            checked_names: [PySet::empty(py)?.into(), PySet::empty(py)?.into()],
        };
        Ok(engine.flush(py).map(|()| engine)?)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.handlers)?;
        visit.call(&self.parsers)
    }

    fn open_store(&self, path: PathBuf, store_all: bool, traces: Vec<PathBuf>) -> Fallible<()> {
        let (Spec { file, path: spec_file, .. }, mut state) = (self.spec.get(), self.lock());
        if state.ledger.observer.is_some() {
            return Err(PyValueError::new_err("this monitor has a store already").into());
        }
        if store_all && state.ledger.stepper.events > 0 {
            let message = "store_all needs a monitor that has seen no event";
            return Err(PyValueError::new_err(message).into());
        }
        let (spec, spec_file) = (&file.spec, spec_file.as_deref());
        let run = dejavu_store::Run { spec, spec_file, traces: &traces, store_all };
        let store = Recorder::start(&path, &run).map_err(Error::new)?.explaining(spec, false);
        (state.ledger.observer, state.output.finished_at) = (Some(store.into()), None);
        // The thread ends with the store. What fails in it stays pending, for the next commit.
        let state = Arc::downgrade(&self.state);
        let commit = move || Some(state.upgrade()?.lock().ok()?.ledger.observer.as_mut()?.flush());
        let keep_committing =
            || std::iter::from_fn(commit).for_each(|_| thread::sleep(COMMIT_INTERVAL));
        Ok(thread::Builder::new().spawn(keep_committing).map(drop).map_err(Error::new)?)
    }

    fn close_store(&self) {
        self.lock().ledger.observer = None;
    }

    fn open_results(&self, path: PathBuf, earlier: &[u8]) -> Fallible<()> {
        let results = ResultFile::starting_with(&path, earlier).map_err(Error::new)?;
        self.lock().output.results = Some(results);
        Ok(())
    }

    fn release_results(&self) {
        self.lock().output.results.iter_mut().for_each(ResultFile::release);
    }

    fn step(
        &self,
        name: &Bound<'_, PyString>,
        values: &Bound<'_, PyTuple>,
        time: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Verdict> {
        let (py, mut findings) = (name.py(), Findings::new(&self.signature, true));
        let (values, time) = (Few::from_iter(values), time_text(time)?);
        let judged = Arrival::at(py, self, time.as_deref(), &mut findings)
            .and_then(|mut arrival| arrival.dispatch(name, Values::Objects(&values)));
        self.flushing(py, judged.map(|_| Verdict { signature: self.signature.clone(), findings }))
    }

    fn process_event<'py>(
        &self,
        event: &Bound<'py, PyAny>,
        time: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        self.flushing(event.py(), Transcript::new(self).process(event, time))
    }

    fn process_events<'py>(&self, events: &Bound<'py, PyAny>) -> Fallible<Bound<'py, PyList>> {
        let results = self.flushing(events.py(), Transcript::new(self).process_all(events))?;
        self.lock().ledger.flush()?;
        Ok(results)
    }

    fn run(
        &self,
        reading: &Bound<'_, Reading>,
        fail_fast: bool,
        keeps_violations: bool,
        on_violation: Option<Py<PyAny>>,
    ) -> PyResult<Run> {
        let reporting = run::Reporting { fail_fast, keeps_violations, on_violation };
        self.flushing(reading.py(), run::run(reading.py(), self, &reading.get().trace, &reporting))
    }

    /// Reads a trace as this monitor would, without judging it.
    fn read(&self, py: Python<'_>, path: PathBuf, size: usize, as_text: bool) -> PyResult<Chunks> {
        Chunks::start(path, size, as_text, self.input_signature(py)?)
    }

    fn last_eval(&self, property: &str) -> PyResult<bool> {
        let index = property_index(&self.signature, property)?;
        Ok(!self.lock().ledger.stepper.verdicts.violated().contains(&index))
    }

    #[getter]
    fn properties(&self) -> Vec<&str> {
        self.signature.properties.iter().map(Text::as_str).collect()
    }

    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let time = self.lock().input.time;
        time.map(|time| time_object(py, time)).transpose()
    }

    #[getter]
    fn events(&self) -> u64 {
        self.lock().ledger.stepper.events
    }

    #[getter]
    fn counts(&self) -> Vec<(String, u64)> {
        self.lock().ledger.summary().properties
    }

    /// Whether events were judged, and none exercised a property.
    #[getter]
    fn is_vacuous(&self) -> bool {
        let summary = self.lock().ledger.summary();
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
        self.flushing(py, py.detach(|| self.lock().finish(&ending)).map_err(Failure))
    }

    fn save(&self) -> Fallible<(Vec<u8>, String)> {
        Ok(self.lock().save()?)
    }
}

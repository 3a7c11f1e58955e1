//! A monitor behind its handlers.

use crate::chunks::Chunks;
use crate::errors::{Fallible, bad_event};
use crate::handler::{Handler, Values};
use crate::ledger::{Backend, Ledger, Sink};
use crate::spec::Spec;
use crate::value::{Few, Floats, borrowed, text, texts, time_object};
use crate::verdict::{Run, Verdict, no_property};
use crate::{feed, run};
use dejavu_driver::trace::Event;
use dejavu_runtime::phase::EventIndex;
use dejavu_runtime::{EventSignature, Signature, Text, Time};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit, intern};
use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// An event with nothing filled in.
pub const BLANK: Event<'_> = Event {
    name: "",
    index: None,
    values: &[],
    time: Time::ZERO,
    written_time: None,
    file: "",
    line: 0,
};

/// When and where an event of the input came. Its name and values are not used.
pub struct Origin<'a> {
    pub event: &'a Event<'a>,
    pub position: u64,
}

#[pyclass(frozen, module = "pydejavu._native")]
pub struct Engine {
    /// Never held while Python runs, so handlers and other threads may use the monitor.
    ledger: Mutex<Ledger>,
    pub signature: Arc<Signature>,
    pub index: EventIndex,
    /// By event name. The Python side adds to them at any time.
    pub handlers: Py<PyDict>,
    pub parsers: Py<PyDict>,
    handler_floats: Floats,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        source: &Bound<'_, PyAny>,
        handlers: Py<PyDict>,
        parsers: Py<PyDict>,
        truncate_floats: bool,
    ) -> PyResult<Self> {
        let monitor: Box<dyn Backend> = Box::new(source.cast::<Spec>()?.get().interpreter());
        let signature = Arc::new(monitor.signature());
        let (ledger, index) = (Mutex::new(Ledger::new(monitor)), EventIndex::new(&signature));
        let handler_floats = if truncate_floats { Floats::Truncated } else { Floats::Exact };
        Ok(Self { ledger, signature, index, handlers, parsers, handler_floats })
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

    fn start_profile(&self, path: PathBuf) {
        let mut ledger = self.lock();
        ledger.monitor.start_profile();
        ledger.profile = Some(path);
    }

    fn append_results_to(&self, path: PathBuf) -> PyResult<()> {
        self.lock().results = Some(File::options().create(true).append(true).open(path)?);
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
        self.flushing(events.py(), feed::process_events(self, events))
    }

    fn run(
        &self,
        py: Python<'_>,
        arguments: Vec<OsString>,
        fail_fast: bool,
        on_violation: Option<Py<PyAny>>,
    ) -> PyResult<Run> {
        let options = run::trace_options(arguments)?;
        self.flushing(py, run::run(py, self, &options, fail_fast, on_violation))
    }

    /// Reads a trace as this monitor would, without judging it.
    fn read(&self, py: Python<'_>, path: PathBuf, size: usize, as_text: bool) -> PyResult<Chunks> {
        Chunks::start(path, size, as_text, self.input_signature(py)?.events)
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

    /// Brings the files up to date.
    fn finish(&self) -> Fallible<()> {
        Ok(self.lock().write_profile()?)
    }

    fn save(&self) -> Fallible<(Vec<u8>, String)> {
        Ok(self.lock().save()?)
    }

    fn load(&self, snapshot: &[u8], saved: &str) -> Fallible<()> {
        Ok(self.lock().load(snapshot, saved)?)
    }
}

impl Engine {
    pub fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn flush(&self, py: Python<'_>) -> PyResult<()> {
        let mut ledger = self.lock();
        let (flushed, printed) = (ledger.flush(), std::mem::take(&mut ledger.printed));
        drop(ledger);
        print(py, "stdout", &printed)?;
        Ok(flushed.map_err(crate::errors::Failure)?)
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

    /// Calls `handler`, and judges what it returns or yields.
    pub fn handle(
        &self,
        handler: &Bound<'_, Handler>,
        values: Values<'_, '_>,
        origin: &Origin<'_>,
        sink: &mut impl Sink,
    ) -> Fallible<()> {
        let (py, handler) = (handler.py(), handler.get());
        let output = handler.call(py, values)?;
        let is_plain =
            output.is_exact_instance_of::<PyTuple>() || output.is_exact_instance_of::<PyList>();
        if !is_plain && let Ok(outputs) = output.cast::<PyIterator>() {
            return outputs
                .clone()
                .try_for_each(|output| self.emit(handler, &output?, origin, sink));
        }
        self.emit(handler, &output, origin, sink)
    }

    fn emit(
        &self,
        handler: &Handler,
        output: &Bound<'_, PyAny>,
        origin: &Origin<'_>,
        sink: &mut impl Sink,
    ) -> Fallible<()> {
        let items: Few<_> = if let Ok(tuple) = output.cast::<PyTuple>() {
            tuple.iter().collect()
        } else if let Ok(list) = output.cast::<PyList>() {
            list.iter().collect()
        } else if output.is_none() {
            return Ok(());
        } else {
            Few::new()
        };
        let Some(name) = items.first().and_then(|name| name.cast::<PyString>().ok()) else {
            return Err(not_an_event(handler, output).into());
        };
        let values = texts(items[1..].iter().cloned(), self.handler_floats)?;
        self.judge(output.py(), name.to_str()?, &borrowed(&values), origin, sink)
    }

    /// Judges an event that has no handler.
    pub fn pass(
        &self,
        py: Python<'_>,
        name: &str,
        values: Values<'_, '_>,
        origin: &Origin<'_>,
        sink: &mut impl Sink,
    ) -> Fallible<()> {
        let values = match values {
            Values::Texts(texts) => return self.judge(py, name, texts, origin, sink),
            Values::Objects(objects) => texts(objects.iter().cloned(), Floats::Exact)?,
            Values::Named(named) => self.by_parameter(name, named)?,
        };
        self.judge(py, name, &borrowed(&values), origin, sink)
    }

    fn by_parameter(&self, name: &str, named: &Bound<'_, PyDict>) -> Fallible<Few<Text>> {
        let Some(event) = self.event_signature(name) else {
            return Ok(texts(named.values(), Floats::Exact)?);
        };
        let mut values = Few::new();
        for parameter in &event.parameters {
            let value = named.get_item(parameter.as_str())?;
            values.extend(value.map(|value| text(&value, Floats::Exact)).transpose()?);
        }
        if values.len() != event.parameters.len() || values.len() != named.len() {
            let (parameters, keys) = (event.parameters.join(", "), named.keys());
            return Err(bad_event(format!(
                "the spec has `{name}({parameters})`, but `args` has the keys {keys}"
            )));
        }
        Ok(values)
    }

    fn judge(
        &self,
        py: Python<'_>,
        name: &str,
        values: &[&str],
        origin: &Origin<'_>,
        sink: &mut impl Sink,
    ) -> Fallible<()> {
        let event = Event { name, values, index: self.index.get(name), ..*origin.event };
        if let Some((bound, line)) = &self.signature.time_bound
            && event.written_time.is_none()
            && !crate::ledger::is_control(name)
        {
            return Err(bad_event(format!(
                "this event has no time, but the spec has the time bound `{bound}` on its line {line}"
            )));
        }
        let mut ledger = self.lock();
        ledger.judge(&event, origin.position, sink)?;
        if !ledger.printed.is_empty() {
            // At once, to keep its order with what handlers print.
            let printed = std::mem::take(&mut ledger.printed);
            drop(ledger);
            print(py, "stdout", &printed)?;
        }
        Ok(())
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

#[cold]
fn not_an_event(handler: &Handler, output: &Bound<'_, PyAny>) -> PyErr {
    PyTypeError::new_err(format!(
        "the handler of `{}` gave {output:?}, but an event is a list or tuple that starts with its \
         name; return None for no event, and yield to give several",
        handler.input.name
    ))
}

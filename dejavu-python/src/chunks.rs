//! PyDejaVu's bulk readers. The driver pushes events and Python pulls them, so a thread reads.

use crate::errors::Failure;
use crate::value::{borrowed, event_dict};
use dejavu_driver::trace::{Consumer, Control, Event, Flow, Trace};
use dejavu_driver::{Error, TraceOptions};
use dejavu_runtime::{Signature, Text};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// How long Ctrl-C may wait while no input comes.
const PATIENCE: Duration = Duration::from_millis(50);

struct Row {
    name: Text,
    values: Vec<Text>,
    time: Option<Text>,
}

type Chunk = Result<Vec<Row>, Error>;

/// An iterator over lists of events.
#[pyclass(frozen, module = "pydejavu._native")]
pub struct Chunks {
    receiver: Mutex<Receiver<Chunk>>,
    as_text: bool,
}

#[pymethods]
impl Chunks {
    /// Reads without knowing which events to expect.
    #[new]
    fn new(path: PathBuf, size: usize, as_text: bool) -> PyResult<Self> {
        Self::start(path, size, as_text, Signature::new(&[], &[], None, 0))
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyList>>> {
        let receive =
            || self.receiver.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(PATIENCE);
        let rows = loop {
            match py.detach(receive) {
                Ok(chunk) => break chunk.map_err(Failure)?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            }
        };
        let timed_row = py.import("pydejavu._readers")?.getattr("TimedRow")?;
        let events = rows.iter().map(|row| match &row.time {
            _ if !self.as_text => {
                let name = PyString::new(py, &row.name);
                Ok(event_dict(&name, &borrowed(&row.values), row.time.as_deref())?.into_any())
            }
            Some(_) => timed_row.call1((row.csv(),)),
            None => Ok(PyString::new(py, &row.csv()).into_any()),
        });
        PyList::new(py, events.collect::<PyResult<Vec<_>>>()?).map(Some)
    }
}

impl Chunks {
    pub fn start(
        path: PathBuf,
        size: usize,
        as_text: bool,
        signature: Signature,
    ) -> PyResult<Self> {
        if size == 0 {
            return Err(PyValueError::new_err("chunk_size must be at least 1"));
        }
        let (sender, receiver) = sync_channel(0);
        std::thread::Builder::new().spawn(move || {
            let (options, mut chunker) =
                (TraceOptions::new([path]), Chunker { rows: Vec::new(), size, sender });
            let read =
                Trace::open(&options, &signature).and_then(|mut trace| trace.read(&mut chunker));
            chunker.send();
            _ = read.map_err(|error| chunker.sender.send(Err(error)));
        })?;
        Ok(Self { receiver: Mutex::new(receiver), as_text })
    }
}

struct Chunker {
    rows: Vec<Row>,
    size: usize,
    sender: SyncSender<Chunk>,
}

impl Chunker {
    fn push(&mut self, row: Row) -> Result<Flow, Error> {
        self.rows.push(row);
        Ok(if self.rows.len() < self.size { Flow::Continue } else { self.send() })
    }

    fn send(&mut self) -> Flow {
        let rows = std::mem::take(&mut self.rows);
        if rows.is_empty() || self.sender.send(Ok(rows)).is_ok() {
            Flow::Continue
        } else {
            Flow::Stop
        }
    }
}

impl Consumer for Chunker {
    fn event(&mut self, event: &Event<'_>) -> Result<Flow, Error> {
        let values = event.values.iter().map(|&value| value.into()).collect();
        self.push(Row { name: event.name.into(), values, time: event.written_time.map(Text::from) })
    }

    fn control(&mut self, control: Control) -> Result<Flow, Error> {
        self.push(Row { name: control.name().into(), values: Vec::new(), time: None })
    }
}

impl Row {
    fn csv(&self) -> String {
        let mut row = String::new();
        for field in [&self.name].into_iter().chain(&self.values).chain(&self.time) {
            if field.contains([',', '"', '\n', '\r']) || field.trim_ascii() != field.as_str() {
                row.extend(["\"", &field.replace('"', "\"\""), "\","]);
            } else {
                row.extend([field, ","]);
            }
        }
        row.pop();
        row
    }
}

//! What Python gets back: violations, the verdict on one event, and the result of a run.

use crate::errors::DejaVuError;
use crate::ledger::Sink;
use crate::value::{Few, time_object};
use dejavu_driver::trace::Event;
use dejavu_driver::{Step, Summary, push_event};
use dejavu_runtime::{Signature, Time};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyIterator, PyList, PySlice, PyTuple, PyType};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A property that is false after an event.
#[pyclass(frozen, eq, hash, module = "pydejavu")]
#[derive(Serialize, Deserialize, PartialEq, Hash)]
pub struct Violation {
    #[pyo3(get)]
    property: String,
    /// Counts the events that reached the spec, from 1.
    #[pyo3(get)]
    number: u64,
    /// Counts the events of the input, from 1.
    #[pyo3(get)]
    position: u64,
    #[pyo3(get)]
    event: String,
    values: Vec<String>,
    ticks: Option<i128>,
    place: Option<(String, u64)>,
    bindings: Vec<(String, Option<String>)>,
}

#[pymethods]
impl Violation {
    /// Only for unpickling.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map_err(damaged)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((serde_json::to_string(self).map_err(damaged)?,))
    }

    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.values)
    }

    /// The values for which the property fails. `None` is any value that the trace has not shown.
    #[getter]
    fn bindings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.bindings.iter().map(|(variable, value)| (variable, value)).into_py_dict(py)
    }

    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let time = self.ticks.and_then(|ticks| Time::from_ticks(ticks).ok());
        time.map(|time| time_object(py, time)).transpose()
    }

    #[getter]
    fn file(&self) -> Option<&str> {
        self.place.as_ref().map(|place| place.0.as_str())
    }

    #[getter]
    fn line(&self) -> Option<u64> {
        self.place.as_ref().map(|place| place.1)
    }

    fn __str__(&self) -> String {
        let values: Few<_> = self.values.iter().map(String::as_str).collect();
        let mut event = Vec::new();
        push_event(
            &mut event,
            &Event { name: &self.event, values: &values, ..crate::phase::BLANK },
        );
        let event = String::from_utf8_lossy(&event);
        format!("{} violated on event {}: {event}", self.property, self.number)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<Violation: {} with {}>", self.__str__(), self.bindings(py)?))
    }
}

fn damaged(cause: impl std::fmt::Display) -> PyErr {
    DejaVuError::new_err(format!("the violation is damaged: {cause}"))
}

/// Violations in order. They are packed, and become objects only when they are read.
#[pyclass(frozen, sequence, module = "pydejavu")]
#[derive(Default)]
pub struct Violations {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

/// Copies text whole, where `postcard::to_extend` goes a byte at a time.
struct Appender<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Appender<'_> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Violations {
    /// Writes the fields of a [`Violation`], in their order.
    fn push(&mut self, step: &Step<'_>, violation: &dejavu_runtime::Violation) {
        let Step { number, raw_number, event } = *step;
        let ticks = event.written_time.map(|_| event.time.ticks());
        let place = (!event.file.is_empty()).then_some((event.file, event.line));
        let bindings = violation.bindings.iter();
        let bindings: Few<_> = bindings.map(|it| (&*it.variable, it.value.as_deref())).collect();
        let (property, bindings) = (&*violation.property, &bindings[..]);
        let fields =
            (property, number, raw_number, event.name, event.values, ticks, place, bindings);
        self.starts.push(self.bytes.len());
        postcard::serialize_with_flavor(&fields, Appender(&mut self.bytes))
            .expect("a vector takes any plain data");
    }

    fn get(&self, index: usize) -> PyResult<Violation> {
        let start =
            self.starts.get(index).ok_or_else(|| PyIndexError::new_err("no such violation"))?;
        postcard::from_bytes(&self.bytes[*start..]).map_err(damaged)
    }

    pub fn unpacked(&self, from: usize) -> PyResult<Vec<Violation>> {
        (from..self.starts.len()).map(|index| self.get(index)).collect()
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }
}

#[pymethods]
impl Violations {
    fn __len__(&self) -> usize {
        self.starts.len()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, length) = (index.py(), self.starts.len().cast_signed());
        if let Ok(slice) = index.cast::<PySlice>() {
            let slice = slice.indices(length)?;
            let indexes =
                (0..slice.slicelength.cast_signed()).map(|at| slice.start + at * slice.step);
            let violations = indexes.map(|index| self.get(index.cast_unsigned()));
            return violations.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py);
        }
        let index: isize = index.extract()?;
        self.get(if index < 0 { index + length } else { index }.cast_unsigned())?
            .into_bound_py_any(py)
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        let builtins = this.py().import("builtins")?;
        let indexes = builtins.call_method1("range", (this.get().starts.len(),))?;
        builtins.call_method1("map", (this.getattr("__getitem__")?, indexes))?.try_iter()
    }

    /// Compares as a list does.
    fn __eq__(&self, other: &Bound<'_, PyAny>) -> PyResult<bool> {
        PyList::new(other.py(), self.unpacked(0)?)?.eq(other)
    }

    /// Pickles as a list.
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Vec<Violation>,))> {
        Ok((py.get_type::<PyList>(), (self.unpacked(0)?,)))
    }

    fn __repr__(&self) -> String {
        format!("<{} violations>", self.starts.len())
    }
}

/// What one call has found.
pub struct Findings {
    pub events: u64,
    /// For each property.
    counts: Vec<u64>,
    pub violations: Violations,
    pub keeps_violations: bool,
}

impl Findings {
    pub fn new(signature: &Signature) -> Self {
        let counts = vec![0; signature.properties.len()];
        Self { events: 0, counts, violations: Violations::default(), keeps_violations: true }
    }

    pub fn has_violations(&self) -> bool {
        self.counts.iter().any(|&count| count > 0)
    }
}

impl Sink for Findings {
    #[inline]
    fn judged(&mut self, step: &Step<'_>, violations: &[dejavu_runtime::Violation]) {
        self.events += 1;
        for violation in violations {
            self.counts[violation.index] += 1;
            if self.keeps_violations {
                self.violations.push(step, violation);
            }
        }
    }
}

/// What the spec says about one event of the input. It is true if no property was violated.
#[pyclass(frozen, module = "pydejavu")]
pub struct Verdict {
    pub signature: Arc<Signature>,
    pub findings: Findings,
}

#[pymethods]
impl Verdict {
    #[getter]
    fn violations(&self) -> PyResult<Vec<Violation>> {
        self.findings.violations.unpacked(0)
    }

    /// Whether nothing reached the spec.
    #[getter]
    fn skipped(&self) -> bool {
        self.findings.events == 0
    }

    fn __bool__(&self) -> bool {
        !self.findings.has_violations()
    }

    fn __getitem__(&self, property: &str) -> PyResult<bool> {
        let index = self.signature.properties.iter().position(|name| name == property);
        Ok(self.findings.counts[index.ok_or_else(|| no_property(&self.signature, property))?] == 0)
    }

    fn __repr__(&self) -> PyResult<String> {
        let violations: Vec<_> = self.violations()?.iter().map(Violation::__str__).collect();
        Ok(match violations.is_empty() {
            true if self.skipped() => "<Verdict: skipped>".into(),
            true => "<Verdict: all properties hold>".into(),
            false => format!("<Verdict: {}>", violations.join("; ")),
        })
    }
}

pub fn no_property(signature: &Signature, name: &str) -> PyErr {
    let known = signature.properties.join(", ");
    PyKeyError::new_err(format!("the spec has no property `{name}`, only: {known}"))
}

/// What one call of `Monitor.run` found. It is true if it `passed`.
#[pyclass(frozen, get_all, module = "pydejavu")]
pub struct Run {
    /// How many events reached the spec.
    events: u64,
    bad_events: u64,
    /// How often each property was violated.
    counts: Py<PyDict>,
    violations: Py<PyAny>,
    passed: bool,
    /// The places at which input may have been lost.
    gaps: u64,
    /// The properties none of whose events the monitor has had.
    unexercised: Vec<String>,
}

impl Run {
    /// `summary` covers the monitor's whole life, and the rest only this call.
    pub fn of(
        py: Python<'_>,
        summary: &Summary,
        findings: Findings,
        [bad_events, gaps]: [u64; 2],
        is_conclusive: bool,
    ) -> PyResult<Self> {
        let passed = is_conclusive && bad_events + gaps == 0 && !findings.has_violations();
        let counts = summary.properties.iter().map(|(name, _)| name).zip(findings.counts);
        let (counts, violations) =
            (counts.into_py_dict(py)?.unbind(), findings.violations.into_py_any(py)?);
        let unexercised = summary.unexercised().into_iter().map(String::from);
        let (events, unexercised) = (findings.events, unexercised.collect());
        Ok(Self { events, bad_events, counts, violations, passed, gaps, unexercised })
    }
}

#[pymethods]
impl Run {
    /// Only for unpickling.
    #[new]
    #[pyo3(signature = (events, bad_events, counts, violations, passed, gaps=0, unexercised=vec![]))]
    fn new(
        events: u64,
        bad_events: u64,
        counts: Py<PyDict>,
        violations: Py<PyAny>,
        passed: bool,
        gaps: u64,
        unexercised: Vec<String>,
    ) -> Self {
        Self { events, bad_events, counts, violations, passed, gaps, unexercised }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { events, bad_events, counts, violations, passed, gaps, unexercised } = self;
        (events, bad_events, counts, violations, passed, gaps, unexercised).into_pyobject(py)
    }

    fn __bool__(&self) -> bool {
        self.passed
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let is_violated = self.counts.bind(py).iter().any(|(_, it)| it.is_truthy().unwrap_or(true));
        let note = if self.passed || is_violated { "" } else { ", not passed" };
        format!("<Run: {} events, violations {}{note}>", self.events, self.counts)
    }
}

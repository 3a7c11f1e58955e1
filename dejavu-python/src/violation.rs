//! Violations as Python gets them.

use crate::errors::DejaVuError;
use crate::value::{Few, time_object};
use dejavu_driver::trace::Event;
use dejavu_driver::{Step, push_event};
use dejavu_runtime::Time;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyIterator, PyList, PyRange, PyTuple, PyType};
use serde::{Deserialize, Serialize};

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

    pub fn __str__(&self) -> String {
        let values: Few<_> = self.values.iter().map(String::as_str).collect();
        let mut event = Vec::new();
        push_event(&mut event, &Event { name: &self.event, values: &values, ..Event::default() });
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

impl Violations {
    /// Writes the fields of a [`Violation`], in their order.
    pub fn push(&mut self, step: &Step<'_>, violation: &dejavu_runtime::Violation) {
        let (Step { raw_number, event, .. }, number) = (*step, violation.number);
        let ticks = event.written_time.map(|_| event.time.ticks());
        let place = (!event.file.is_empty()).then_some((event.file, event.line));
        let bindings = violation.bindings.iter();
        let bindings: Few<_> = bindings.map(|it| (&*it.variable, it.value.as_deref())).collect();
        let (property, bindings) = (&*violation.property, &bindings[..]);
        let fields =
            (property, number, raw_number, event.name, event.values, ticks, place, bindings);
        self.starts.push(self.bytes.len());
        postcard::to_io(&fields, &mut self.bytes).expect("a vector takes any plain data");
    }

    fn get(&self, index: usize) -> PyResult<Violation> {
        postcard::from_bytes(&self.bytes[self.starts[index]..]).map_err(damaged)
    }

    fn indexes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyRange>> {
        PyRange::new(py, 0, self.count().cast_signed())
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
        // A range knows what Python means by a negative index or a slice.
        let (py, chosen) = (index.py(), self.indexes(index.py())?.get_item(index)?);
        let Ok(indexes) = chosen.try_iter() else {
            return self.get(chosen.extract()?)?.into_bound_py_any(py);
        };
        indexes
            .map(|at| self.get(at?.extract()?))
            .collect::<PyResult<Vec<_>>>()?
            .into_bound_py_any(py)
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        let (builtins, indexes) = (this.py().import("builtins")?, this.get().indexes(this.py())?);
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

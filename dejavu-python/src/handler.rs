//! Casts an event's values to a handler's annotations, and calls it.

use crate::errors::{CastError, Fallible, bad_event};
use crate::value::{Few, Values};
use dejavu_driver::Error;
use dejavu_runtime::{EventSignature, Value};
use pyo3::exceptions::{PyArithmeticError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

/// The casts that need no call into Python for well-formed text.
#[derive(Clone, Copy)]
enum Kind {
    Unannotated,
    Bool,
    Int,
    Float,
    Str,
    Other,
}

struct Cast {
    kind: Kind,
    /// A type or another callable, or `None` where there is no annotation.
    target: Py<PyAny>,
}

impl Cast {
    fn new(target: Bound<'_, PyAny>) -> Self {
        let py = target.py();
        let kinds = [
            (py.get_type::<PyBool>(), Kind::Bool),
            (py.get_type::<PyInt>(), Kind::Int),
            (py.get_type::<PyFloat>(), Kind::Float),
            (py.get_type::<PyString>(), Kind::Str),
        ];
        let other = if target.is_none() { Kind::Unannotated } else { Kind::Other };
        let kind = kinds.iter().find(|(class, _)| class.is(&target)).map_or(other, |found| found.1);
        Self { kind, target: target.unbind() }
    }

    #[inline]
    fn text<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
        let boolean = |truth| PyBool::new(py, truth).to_owned().into_any();
        let string = || PyString::new(py, text).into_any();
        let quick = match self.kind {
            Kind::Unannotated => {
                Some(Value::canonical(text).parse().map_or_else(|_| string(), boolean))
            }
            Kind::Bool => Some(boolean(truth(text)?)),
            Kind::Int => text.parse::<i64>().ok().map(|number| PyInt::new(py, number).into_any()),
            Kind::Float => text.parse().ok().map(|number| PyFloat::new(py, number).into_any()),
            Kind::Str => Some(string()),
            Kind::Other => None,
        };
        quick.map_or_else(|| self.call(&string()), Ok)
    }

    fn object<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        match (self.kind, value.cast_exact::<PyString>()) {
            (Kind::Other, _) => self.call(value),
            (_, Ok(text)) => self.text(value.py(), text.to_str()?),
            (Kind::Unannotated, _) => Ok(value.clone()),
            _ if value.get_type().is(&self.target) => Ok(value.clone()),
            (Kind::Bool, _) => self.text(value.py(), value.str()?.to_str()?),
            _ => self.call(value),
        }
    }

    fn call<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = value.py();
        self.target.bind(py).call1((value,)).map_err(|cause| {
            let is_about_value = cause.is_instance_of::<PyValueError>(py)
                || cause.is_instance_of::<PyTypeError>(py)
                || cause.is_instance_of::<PyArithmeticError>(py);
            if !is_about_value || cause.is_instance_of::<CastError>(py) {
                return cause;
            }
            let target = self.target.bind(py);
            let name = target.getattr("__name__").unwrap_or_else(|_| target.clone());
            let error = CastError::new_err(format!("Failed to cast {value:?} into {name}"));
            error.set_cause(py, Some(cause));
            error
        })
    }
}

fn truth(text: &str) -> PyResult<bool> {
    const WORDS: [[&str; 5]; 2] = [["false", "f", "no", "n", "0"], ["true", "t", "yes", "y", "1"]];
    let is_among = |words: &[&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    WORDS.iter().position(is_among).map(|row| row == 1).ok_or_else(|| {
        let words = WORDS.concat().join(", ");
        CastError::new_err(format!("Failed to cast {text:?} into bool, which is one of {words}"))
    })
}

/// Casts `value` as a parameter whose annotation is `target` would.
#[pyfunction]
pub fn cast<'py>(
    value: &Bound<'py, PyAny>,
    target: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    Cast::new(target).object(value)
}

/// A function, with what its signature says.
#[pyclass(frozen, module = "pydejavu._native")]
pub struct Handler {
    #[pyo3(get)]
    function: Py<PyAny>,
    /// The event, and the parameters that have no default.
    pub input: EventSignature,
    /// For each parameter, with those of `input` first.
    casts: Vec<(String, Cast)>,
    takes_any_keyword: bool,
}

#[pymethods]
impl Handler {
    #[new]
    fn new(
        event: &str,
        function: Py<PyAny>,
        parameters: Vec<(String, Bound<'_, PyAny>)>,
        required: usize,
        takes_any_keyword: bool,
    ) -> Self {
        let names: Vec<_> = parameters.iter().take(required).map(|(name, _)| &**name).collect();
        let input = EventSignature::new(event, &names);
        let casts = parameters.into_iter().map(|(name, target)| (name, Cast::new(target)));
        Self { function, input, casts: casts.collect(), takes_any_keyword }
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.function)?;
        self.casts.iter().try_for_each(|(_, cast)| visit.call(&cast.target))
    }
}

impl Handler {
    pub fn call<'py>(
        &self,
        py: Python<'py>,
        values: Values<'_, 'py>,
    ) -> Fallible<Bound<'py, PyAny>> {
        let function = self.function.bind(py);
        let arguments = match values {
            Values::Texts(texts) => self.positional(py, texts, |cast, text| cast.text(py, text))?,
            Values::Objects(objects) => self.positional(py, objects, Cast::object)?,
            Values::Named(named) => return Ok(function.call((), Some(&self.keywords(named)?))?),
        };
        Ok(function.call1(arguments)?)
    }

    fn positional<'py, T>(
        &self,
        py: Python<'py>,
        values: &[T],
        convert: impl Fn(&Cast, &T) -> PyResult<Bound<'py, PyAny>>,
    ) -> Fallible<Bound<'py, PyTuple>> {
        self.check_count(values.len())?;
        let mut arguments = Few::new();
        for ((name, cast), value) in self.casts.iter().zip(values) {
            arguments.push(convert(cast, value).map_err(|error| self.uncast(py, name, error))?);
        }
        Ok(PyTuple::new(py, &arguments)?)
    }

    fn keywords<'py>(&self, named: &Bound<'py, PyDict>) -> Fallible<Bound<'py, PyDict>> {
        if !self.takes_any_keyword {
            self.check_count(named.len())?;
        }
        let keywords = named.copy()?;
        for (name, cast) in &self.casts {
            if let Some(value) = named.get_item(name)? {
                let value =
                    cast.object(&value).map_err(|error| self.uncast(named.py(), name, error));
                keywords.set_item(name, value?)?;
            }
        }
        Ok(keywords)
    }

    fn check_count(&self, given: usize) -> Fallible<()> {
        let (name, expected) = (&self.input.name, self.input.parameters.len());
        if given == expected {
            return Ok(());
        }
        Err(bad_event(format!(
            "Event '{name}' expects {expected} argument(s), but {given} were given."
        )))
    }

    /// A failed cast is the event's fault, so a run may skip it.
    #[cold]
    fn uncast(&self, py: Python<'_>, parameter: &str, error: PyErr) -> Error {
        if !error.is_instance_of::<CastError>(py) {
            return Error::new(error);
        }
        let (cause, event) = (error.value(py), &self.input.name);
        let placed = CastError::new_err(format!("{cause}, for `{parameter}` of `{event}`"));
        placed.set_cause(py, error.cause(py));
        Error::bad_event(placed)
    }
}

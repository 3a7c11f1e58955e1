//! Python objects as the values and times of events.

use crate::errors::{Fallible, bad_event};
use dejavu_runtime::{Text, Time};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};
use pyo3::{IntoPyObjectExt, intern};
use smallvec::SmallVec;
use std::fmt::Write;

/// The values of one event, which are rarely many.
pub type Few<T> = SmallVec<[T; 6]>;

/// The values of an event, before its handler.
#[derive(Clone, Copy)]
pub enum Values<'a, 'py> {
    Texts(&'a [&'a str]),
    Objects(&'a [Bound<'py, PyAny>]),
    Named(&'a Bound<'py, PyDict>),
}

/// Gives `then` the values in the `args` of a dict event, or of a parser's result.
pub fn with_values<'py, T>(
    args: Option<Bound<'py, PyAny>>,
    then: impl FnOnce(Values<'_, 'py>) -> Fallible<T>,
) -> Fallible<T> {
    let Some(args) = args.filter(|args| !args.is_none()) else { return then(Values::Objects(&[])) };
    let objects: Few<_> = if let Ok(list) = args.cast::<PyList>() {
        list.iter().collect()
    } else if let Ok(named) = args.cast::<PyDict>() {
        return then(Values::Named(named));
    } else if args.is_instance_of::<PyString>() || args.is_instance_of::<PyBytes>() {
        return Err(bad_event(format!("`args` is {args:?}, but must be a list of values")));
    } else {
        args.try_iter()?.collect::<PyResult<_>>()?
    };
    then(Values::Objects(&objects))
}

pub fn event_dict<'py>(
    name: &Bound<'py, PyString>,
    values: &[&str],
    time: Option<&str>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, event) = (name.py(), PyDict::new(name.py()));
    event.set_item(intern!(py, "name"), name)?;
    event.set_item(intern!(py, "args"), PyList::new(py, values)?)?;
    time.map_or(Ok(()), |time| event.set_item(intern!(py, "time"), time))?;
    Ok(event)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Floats {
    Exact,
    Truncated,
}

#[inline]
pub fn text(value: &Bound<'_, PyAny>, floats: Floats) -> PyResult<Text> {
    if let Ok(text) = value.cast_exact::<PyString>() {
        Ok(text.to_str()?.into())
    } else if let Ok(truth) = value.cast_exact::<PyBool>() {
        Ok(Text::const_new(if truth.is_true() { "true" } else { "false" }))
    } else if value.is_exact_instance_of::<PyInt>()
        && let Ok(number) = value.extract::<i64>()
    {
        Ok(itoa::Buffer::new().format(number).into())
    } else if let Ok(number) = value.cast::<PyFloat>()
        && number.value().is_finite()
    {
        Ok(float_text(number.value(), floats))
    } else {
        Ok(value.str()?.to_str()?.into())
    }
}

fn float_text(number: f64, floats: Floats) -> Text {
    let mut text = Text::default();
    // Adding zero takes the sign from -0.0.
    _ = match floats {
        Floats::Exact => write!(text, "{}", number + 0.0),
        Floats::Truncated => write!(text, "{:.0}", number.trunc() + 0.0),
    };
    text
}

#[inline(always)]
pub fn texts<'py>(
    values: impl IntoIterator<Item = Bound<'py, PyAny>>,
    floats: Floats,
) -> PyResult<Few<Text>> {
    let mut texts = Few::new();
    for value in values {
        texts.push(text(&value, floats)?);
    }
    Ok(texts)
}

#[inline(always)]
pub fn borrowed(texts: &[Text]) -> Few<&str> {
    let mut values = Few::new();
    texts.iter().for_each(|text| values.push(text.as_str()));
    values
}

/// The text that the monitor sees for a value.
#[pyfunction]
pub fn format_value(value: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(text(value, Floats::Exact)?.into())
}

pub fn time_text(time: Option<Bound<'_, PyAny>>) -> PyResult<Option<Text>> {
    time.filter(|time| !time.is_none()).map(|time| text(&time, Floats::Exact)).transpose()
}

/// An `int` for a whole time, and otherwise a `float`.
pub fn time_object(py: Python<'_>, time: Time) -> PyResult<Bound<'_, PyAny>> {
    let unit = Time::from(1).ticks();
    match (time.ticks() / unit, time.ticks() % unit) {
        (whole, 0) => whole.into_bound_py_any(py),
        _ => py.get_type::<PyFloat>().call1((time.to_string(),)),
    }
}

//! Python objects as the values and times of events.

use dejavu_runtime::{Text, Time};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};
use smallvec::SmallVec;
use std::fmt::Write;

/// The values of one event, which are rarely many.
pub type Few<T> = SmallVec<[T; 6]>;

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

/// An `int` for a whole time, and otherwise a `float`.
pub fn time_object(py: Python<'_>, time: Time) -> PyResult<Bound<'_, PyAny>> {
    let unit = Time::from(1).ticks();
    match (time.ticks() / unit, time.ticks() % unit) {
        (whole, 0) => whole.into_bound_py_any(py),
        _ => py.get_type::<PyFloat>().call1((time.to_string(),)),
    }
}

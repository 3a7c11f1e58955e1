//! The first phase: from an event of the input to the events that the spec judges.

use crate::engine::{Engine, print};
use crate::errors::{Fallible, bad_event};
use crate::handler::{Handler, Values};
use crate::ledger::{Sink, is_control};
use crate::value::{Few, Floats, borrowed, text, texts};
use dejavu_driver::trace::Event;
use dejavu_runtime::{Text, Time};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyString, PyTuple};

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

impl Engine {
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
        if let Ok(tuple) = output.cast::<PyTuple>() {
            self.emit_items(tuple.iter(), || not_an_event(handler, output), origin, sink)
        } else if let Ok(list) = output.cast::<PyList>() {
            self.emit_items(list.iter(), || not_an_event(handler, output), origin, sink)
        } else if output.is_none() {
            Ok(())
        } else {
            Err(not_an_event(handler, output).into())
        }
    }

    #[inline]
    fn emit_items<'py>(
        &self,
        mut items: impl Iterator<Item = Bound<'py, PyAny>>,
        nameless: impl FnOnce() -> PyErr,
        origin: &Origin<'_>,
        sink: &mut impl Sink,
    ) -> Fallible<()> {
        let name = items.next().and_then(|name| name.cast_into::<PyString>().ok());
        let name = name.ok_or_else(nameless)?;
        let values = texts(items, self.handler_floats)?;
        self.judge(name.py(), name.to_str()?, &borrowed(&values), origin, sink)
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
            && !is_control(name)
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

#[cold]
fn not_an_event(handler: &Handler, output: &Bound<'_, PyAny>) -> PyErr {
    PyTypeError::new_err(format!(
        "the handler of `{}` gave {output:?}, but an event is a list or tuple that starts with its \
         name; return None for no event, and yield to give several",
        handler.input.name
    ))
}

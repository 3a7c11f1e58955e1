//! The first phase: from an event of the input to the events that the spec judges.

use crate::engine::Engine;
use crate::errors::{Fallible, bad_event};
use crate::findings::Findings;
use crate::handler::Handler;
use crate::state::is_control;
use crate::value::{Few, Floats, Values, borrowed, text, texts, with_values};
use dejavu_driver::trace::{Event, check_name, parse_time, split_row, unpadded};
use dejavu_runtime::{EventSignature, Text};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyString, PyTuple};

/// How many names are remembered as checked, so that memory stays flat.
const CHECKED_NAMES: usize = 1000;

/// Where an event's name comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Handler,
    Program,
    /// Its reader has checked the name.
    Trace,
}

/// An event of the input on its way to the spec.
pub struct Arrival<'a, 'py> {
    py: Python<'py>,
    engine: &'a Engine,
    /// When and where it came. Its name and values are not used.
    origin: Event<'a>,
    position: u64,
    findings: &'a mut Findings,
}

impl<'a, 'py> Arrival<'a, 'py> {
    pub fn new(
        py: Python<'py>,
        engine: &'a Engine,
        origin: Event<'a>,
        findings: &'a mut Findings,
    ) -> Self {
        Self { py, engine, origin, position: engine.lock().input.arrive(&origin), findings }
    }

    /// An event from the program. It takes a position even if its time is bad.
    pub fn at(
        py: Python<'py>,
        engine: &'a Engine,
        written_time: Option<&'a str>,
        findings: &'a mut Findings,
    ) -> Fallible<Self> {
        let (time, mut origin) = (written_time.map(parse_time).transpose(), Event::default());
        if let Ok(Some(time)) = time {
            (origin.time, origin.written_time) = (time, written_time);
        }
        let arrival = Self::new(py, engine, origin, findings);
        Ok(time.map(|_| arrival)?)
    }

    /// Returns whether the event had a handler.
    pub fn dispatch(
        &mut self,
        name: &Bound<'py, PyString>,
        values: Values<'_, 'py>,
    ) -> Fallible<bool> {
        if let Some(handler) = self.engine.handler(name)? {
            return self.handle(handler.get(), values).map(|()| true);
        }
        let name = name.to_str()?;
        let owned = match values {
            Values::Texts(texts) => return self.judge(name, texts, Source::Trace).map(|()| false),
            Values::Objects(objects) => texts(objects.iter().cloned(), Floats::Exact)?,
            Values::Named(named) => self.by_parameter(name, named)?,
        };
        self.judge(name, &borrowed(&owned), Source::Program).map(|()| false)
    }

    /// Gives `event` to its parser, and returns the text that the parser made.
    pub fn parse(
        &mut self,
        parser: &Bound<'py, PyAny>,
        event: &Bound<'py, PyDict>,
    ) -> Fallible<Bound<'py, PyString>> {
        let parsed = parser.call1((event,))?;
        let parts =
            parsed.extract::<[Bound<'py, PyAny>; 3]>().ok().and_then(|[name, args, row]| {
                Some((name.cast_into::<PyString>().ok()?, args, row.cast_into::<PyString>().ok()?))
            });
        let Some((name, args, row)) = parts else {
            let message = format!("a parser returns (name, args, text), not {parsed:?}");
            return Err(PyTypeError::new_err(message).into());
        };
        match self.engine.handler(&name)? {
            Some(handler) => with_values(Some(args), |values| self.handle(handler.get(), values))?,
            None => self.judge_row(&split_row(row.to_str()?)?)?,
        }
        Ok(row)
    }

    /// Calls `handler`, and judges what it returns or yields.
    pub fn handle(&mut self, handler: &Handler, values: Values<'_, 'py>) -> Fallible<()> {
        let output = handler.call(self.py, values)?;
        let is_plain =
            output.is_exact_instance_of::<PyTuple>() || output.is_exact_instance_of::<PyList>();
        if !is_plain && let Ok(outputs) = output.cast::<PyIterator>() {
            return outputs.clone().try_for_each(|output| self.emit(handler, &output?));
        }
        self.emit(handler, &output)
    }

    fn emit(&mut self, handler: &Handler, output: &Bound<'_, PyAny>) -> Fallible<()> {
        let emitted = if let Ok(tuple) = output.cast::<PyTuple>() {
            self.emit_items(tuple.iter())?
        } else if let Ok(list) = output.cast::<PyList>() {
            self.emit_items(list.iter())?
        } else {
            output.is_none()
        };
        emitted.then_some(()).ok_or_else(|| {
            PyTypeError::new_err(format!(
                "the handler of `{}` gave {output:?}, but an event is a list or tuple that starts \
                 with its name; return None for no event, and yield to give several",
                handler.input.name
            ))
            .into()
        })
    }

    /// Returns whether the items start with a name.
    #[inline]
    fn emit_items<'b>(
        &mut self,
        mut items: impl Iterator<Item = Bound<'b, PyAny>>,
    ) -> Fallible<bool> {
        let Some(Ok(name)) = items.next().map(Bound::cast_into::<PyString>) else {
            return Ok(false);
        };
        let values = texts(items, self.engine.handler_floats)?;
        self.judge(name.to_str()?, &borrowed(&values), Source::Handler).map(|()| true)
    }

    /// Judges a name and its values, which may be padded.
    pub fn judge_row(&mut self, fields: &[Text]) -> Fallible<()> {
        let arity = self.declared(&fields[0]).map_or(0, |event| event.parameters.len());
        self.judge(&fields[0], unpadded(&borrowed(&fields[1..]), arity), Source::Program)
    }

    fn declared(&self, name: &str) -> Option<&EventSignature> {
        self.engine.index.get(name).map(|index| &self.engine.signature.events[index])
    }

    fn by_parameter(&self, name: &str, named: &Bound<'_, PyDict>) -> Fallible<Few<Text>> {
        let Some(event) = self.declared(name) else {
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

    fn judge(&mut self, name: &str, values: &[&str], source: Source) -> Fallible<()> {
        let (engine, is_control) = (self.engine, is_control(name));
        let event = Event { name, values, index: engine.index.get(name), ..self.origin };
        if event.index.is_none() && source != Source::Trace {
            self.refuse_near_miss(name, source)?;
        }
        if let Some((bound, line)) = &engine.signature.time_bound
            && event.written_time.is_none()
            && !is_control
        {
            return Err(bad_event(format!(
                "this event has no time, but the spec has the time bound `{bound}` on its line {line}"
            )));
        }
        let mut state = engine.lock();
        state.judge(&event, self.position, self.findings)?;
        let has_printed = !state.output.printed.is_empty();
        drop(state);
        if let Some(lines) = &mut self.findings.lines {
            lines.extend(["\n", name]);
            values.iter().for_each(|value| lines.extend([",", value]));
        }
        // At once, to keep its order with what handlers print.
        Ok(if has_printed { engine.flush(self.py) } else { Ok(()) }?)
    }

    /// What a handler gives is for the spec alone, so it may resemble the name of a handler.
    fn refuse_near_miss(&self, name: &str, source: Source) -> Fallible<()> {
        let checked = self.engine.checked_names[source as usize].bind(self.py);
        if !is_control(name) && !checked.contains(name)? {
            match source {
                Source::Handler => check_name(name, &self.engine.signature.events)?,
                _ => check_name(name, &self.engine.input_signature(self.py)?.events)?,
            }
            if checked.len() < CHECKED_NAMES {
                checked.add(name)?;
            }
        }
        Ok(())
    }
}

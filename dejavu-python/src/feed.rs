//! Events that a program supplies: by `step`, or as PyDejaVu's dicts and strings.

use crate::engine::Engine;
use crate::errors::{Fallible, bad_event, with_progress};
use crate::handler::Values;
use crate::ledger::{Control, Sink, is_control};
use crate::phase::{BLANK, Origin};
use crate::value::{Few, Floats, borrowed, text};
use crate::verdict::{Findings, Verdict};
use dejavu_driver::Step;
use dejavu_driver::trace::{Event, parse_time, split_row, unpadded};
use dejavu_runtime::{Signature, Text, Violation};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString, PyTuple};

/// How many events of a batch pass between two looks for Ctrl-C.
const SIGNAL_INTERVAL: usize = 4096;

pub fn step(
    engine: &Engine,
    name: &Bound<'_, PyString>,
    values: &Bound<'_, PyTuple>,
    time: &Bound<'_, PyAny>,
) -> Fallible<Verdict> {
    let mut findings = Findings::new(&engine.signature);
    let values: Few<_> = values.iter().collect();
    arrive(engine, time_text(Some(time))?.as_deref(), |origin| {
        dispatch(engine, name, Values::Objects(&values), origin, &mut findings)
    })?;
    Ok(Verdict { signature: engine.signature.clone(), findings })
}

pub fn process_events<'py>(
    engine: &Engine,
    events: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyList>> {
    if events.is_instance_of::<PyString>() || events.is_instance_of::<PyDict>() {
        return Err(PyTypeError::new_err("process_events takes a list of events, not one event"));
    }
    let (py, mut transcript) = (events.py(), Transcript::default());
    let results = PyList::empty(py);
    for (done, event) in events.try_iter()?.enumerate() {
        let processed = event.and_then(|event| {
            if done % SIGNAL_INTERVAL == 0 {
                py.check_signals()?;
            }
            results.append(transcript.process(engine, &event, None)?)
        });
        if let Err(error) = processed {
            let note =
                format!("at event {} of the batch; the {done} before it were processed", done + 1);
            return Err(with_progress(error, &note, done as u64, &results));
        }
    }
    Ok(results)
}

pub fn process_event<'py>(
    engine: &Engine,
    event: &Bound<'py, PyAny>,
    time: Option<Bound<'py, PyAny>>,
) -> Fallible<Bound<'py, PyDict>> {
    Transcript::default().process(engine, event, time)
}

fn time_text(time: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Text>> {
    time.filter(|time| !time.is_none()).map(|time| text(time, Floats::Exact)).transpose()
}

/// Counts an event of the input, and gives `then` its origin.
fn arrive<T>(
    engine: &Engine,
    written_time: Option<&str>,
    then: impl FnOnce(&Origin<'_>) -> Fallible<T>,
) -> Fallible<T> {
    let time = written_time.map(parse_time).transpose();
    let position = engine.lock().arrive(time.as_ref().ok().copied().flatten());
    let time = time?.unwrap_or_default();
    then(&Origin { event: &Event { time, written_time, ..BLANK }, position })
}

fn dispatch(
    engine: &Engine,
    name: &Bound<'_, PyString>,
    values: Values<'_, '_>,
    origin: &Origin<'_>,
    sink: &mut impl Sink,
) -> Fallible<()> {
    match engine.handler(name)? {
        Some(handler) => engine.handle(&handler, values, origin, sink),
        None => engine.pass(name.py(), name.to_str()?, values, origin, sink),
    }
}

/// Gives `then` the values in the `args` of a dict event, or of a parser's result.
fn with_values<'py, T>(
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

/// Gives `event` to its parser, and returns the text that the parser made.
pub fn parse<'py>(
    engine: &Engine,
    parser: &Bound<'py, PyAny>,
    event: &Bound<'py, PyDict>,
    origin: &Origin<'_>,
    sink: &mut impl Sink,
) -> Fallible<Bound<'py, PyString>> {
    let parsed = parser.call1((event,))?;
    let parts = parsed.extract::<[Bound<'py, PyAny>; 3]>().ok().and_then(|[name, args, row]| {
        Some((name.cast_into::<PyString>().ok()?, args, row.cast_into::<PyString>().ok()?))
    });
    let Some((name, args, row)) = parts else {
        let message = format!("a parser returns (name, args, text), not {parsed:?}");
        return Err(PyTypeError::new_err(message).into());
    };
    if let Some(handler) = engine.handler(&name)? {
        with_values(Some(args), |values| engine.handle(&handler, values, origin, sink))?;
    } else {
        let fields = split_row(row.to_str()?)?;
        let (name, values) = (&fields[0], borrowed(&fields[1..]));
        let values = Values::Texts(unpadded(&values, spec_arity(engine, name)));
        engine.pass(parser.py(), name, values, origin, sink)?;
    }
    Ok(row)
}

fn spec_arity(engine: &Engine, name: &str) -> usize {
    engine.event_signature(name).map_or(0, |event| event.parameters.len())
}

/// What one event of the input turned into, for PyDejaVu's result dict.
#[derive(Default)]
struct Transcript {
    /// A line for each event.
    lines: String,
    events: usize,
    violated: Vec<usize>,
    /// The last control event, if no other kind of event came.
    control: Option<Control>,
    /// Whether the event had no handler, and so is its own result.
    is_unchanged: bool,
    scratch: String,
}

impl Sink for Transcript {
    fn judged(&mut self, step: &Step<'_>, violations: &[Violation]) {
        self.add_line(step.event);
        self.violated.extend(violations.iter().map(|violation| violation.index));
        self.control = None;
    }

    fn controlled(&mut self, control: Control, event: &Event<'_>) {
        self.control = (self.events == 0 || self.control.is_some()).then_some(control);
        self.add_line(event);
    }
}

impl Transcript {
    fn add_line(&mut self, event: &Event<'_>) {
        self.lines.extend((self.events > 0).then_some('\n'));
        self.lines.push_str(event.name);
        event.values.iter().for_each(|value| self.lines.extend([",", value]));
        self.events += 1;
    }

    fn process<'py>(
        &mut self,
        engine: &Engine,
        event: &Bound<'py, PyAny>,
        time: Option<Bound<'py, PyAny>>,
    ) -> Fallible<Bound<'py, PyDict>> {
        self.lines.clear();
        self.violated.clear();
        (self.events, self.control, self.is_unchanged) = (0, None, false);
        let original = if let Ok(event) = event.cast::<PyDict>() {
            self.dict_event(engine, event, time)?
        } else if let Ok(row) = event.cast::<PyString>() {
            self.string_event(engine, row, time)?;
            row.clone()
        } else {
            return Err(bad_event(format!("an event is a dict or a string, not {event:?}")));
        };
        Ok(self.result(&engine.signature, original)?)
    }

    fn dict_event<'py>(
        &mut self,
        engine: &Engine,
        event: &Bound<'py, PyDict>,
        time: Option<Bound<'py, PyAny>>,
    ) -> Fallible<Bound<'py, PyString>> {
        let py = event.py();
        let time =
            time.map_or_else(|| event.get_item(intern!(py, "time")), |time| Ok(Some(time)))?;
        arrive(engine, time_text(time.as_ref())?.as_deref(), |origin| {
            let name = event
                .get_item(intern!(py, "name"))?
                .and_then(|name| name.cast_into::<PyString>().ok());
            let name =
                name.ok_or_else(|| bad_event(format!("{event} has no \"name\" that is a string")))?;
            if let Some(parser) = engine.parsers.bind(py).get_item(&name)? {
                return parse(engine, &parser, event, origin, self);
            }
            with_values(event.get_item(intern!(py, "args"))?, |values| {
                // Before the handler, which may change the values.
                let original = self.joined(&name, values)?;
                let handler = engine.handler(&name)?;
                self.is_unchanged = handler.is_none() && !matches!(values, Values::Named(_));
                match handler {
                    Some(handler) => engine.handle(&handler, values, origin, self)?,
                    None => engine.pass(py, name.to_str()?, values, origin, self)?,
                }
                Ok(original)
            })
        })
    }

    /// The last field is the time if none is given, and the spec needs one or the row says so.
    fn string_event(
        &mut self,
        engine: &Engine,
        row: &Bound<'_, PyString>,
        time: Option<Bound<'_, PyAny>>,
    ) -> Fallible<()> {
        let (py, mut time) = (row.py(), time_text(time.as_ref())?);
        let mut fields = split_row(row.to_str()?)?;
        let is_marked = !row.is_exact_instance_of::<PyString>() && row.hasattr("ends_with_time")?;
        let is_timed = is_marked || (time.is_none() && engine.signature.time_bound.is_some());
        if is_timed && fields.len() > 1 && !is_control(&fields[0]) {
            time = time.or(fields.pop());
        }
        arrive(engine, time.as_deref(), |origin| {
            let (name, values) = (&fields[0], borrowed(&fields[1..]));
            if name.is_empty() {
                return Err(bad_event("this event has no name"));
            }
            if let Some(handler) = engine.handler(&PyString::new(py, name))? {
                let values = unpadded(&values, handler.get().input.parameters.len());
                return engine.handle(&handler, Values::Texts(values), origin, self);
            }
            self.is_unchanged = true;
            let values = unpadded(&values, spec_arity(engine, name));
            engine.pass(py, name, Values::Texts(values), origin, self)
        })
    }

    fn joined<'py>(
        &mut self,
        name: &Bound<'py, PyString>,
        values: Values<'_, 'py>,
    ) -> PyResult<Bound<'py, PyString>> {
        let keys: Few<_>;
        let objects = match values {
            Values::Objects(objects) => objects,
            Values::Named(named) => {
                keys = named.keys().iter().collect();
                &keys
            }
            Values::Texts(_) => &[],
        };
        name.to_str()?.clone_into(&mut self.scratch);
        self.scratch.extend(objects.is_empty().then_some(','));
        for object in objects {
            self.scratch.extend([",", &text(object, Floats::Exact)?]);
        }
        Ok(PyString::new(name.py(), &self.scratch))
    }

    fn result<'py>(
        &mut self,
        signature: &Signature,
        original: Bound<'py, PyString>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let py = original.py();
        let modified = match self.events {
            0 => intern!(py, "skip").clone(),
            _ if self.is_unchanged => original.clone(),
            _ => PyString::new(py, &self.lines),
        };
        let result = PyDict::new(py);
        result.set_item(intern!(py, "Original Event"), original)?;
        result.set_item(intern!(py, "Modified Event"), modified)?;
        result.set_item(intern!(py, "Eval result"), self.evaluation(signature))?;
        Ok(result)
    }

    fn evaluation(&mut self, signature: &Signature) -> Option<&str> {
        match self.control {
            _ if self.events == 0 => return None,
            Some(Control::End) => return Some("#end#=true"),
            Some(Control::Skip) => return Some("#skip#=false"),
            Some(Control::Init) | None => self.scratch.clear(),
        }
        for (index, property) in signature.properties.iter().enumerate() {
            let holds = self.control.is_none() && !self.violated.contains(&index);
            self.scratch.extend([&**property, if holds { "=true," } else { "=false," }]);
        }
        Some(self.scratch.trim_end_matches(','))
    }
}

//! PyDejaVu's dict and string events, and its result dicts.

use crate::engine::Engine;
use crate::errors::{Fallible, bad_event, with_progress};
use crate::findings::Findings;
use crate::phase::Arrival;
use crate::state::{END, SKIP, is_control};
use crate::value::{Floats, Values, borrowed, text, time_text, with_values};
use dejavu_driver::trace::{split_row, unpadded};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

/// How many events of a batch pass between two looks for Ctrl-C.
const SIGNAL_INTERVAL: usize = 4096;

/// An event as text, and whether it reached the spec as it is.
type Original<'py> = (Bound<'py, PyString>, bool);

/// Tells what each event of the input turned into.
pub struct Transcript<'a> {
    engine: &'a Engine,
    findings: Findings,
    scratch: String,
}

impl<'a> Transcript<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, findings: Findings::new(&engine.signature, false), scratch: String::new() }
    }

    pub fn process_all<'py>(&mut self, events: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        if events.is_instance_of::<PyString>() || events.is_instance_of::<PyDict>() {
            return Err(PyTypeError::new_err(
                "process_events takes a list of events, not one event",
            ));
        }
        let results = PyList::empty(events.py());
        for (done, event) in events.try_iter()?.enumerate() {
            let processed = event.and_then(|event| {
                if done % SIGNAL_INTERVAL == 0 {
                    events.py().check_signals()?;
                }
                results.append(self.process(&event, None)?)
            });
            processed.map_err(|error| {
                let note = format!(
                    "at event {} of the batch; the {done} before it were processed",
                    done + 1
                );
                with_progress(error, &note, done as u64, &results)
            })?;
        }
        Ok(results)
    }

    pub fn process<'py>(
        &mut self,
        event: &Bound<'py, PyAny>,
        time: Option<Bound<'py, PyAny>>,
    ) -> Fallible<Bound<'py, PyDict>> {
        self.findings.start_lines();
        let (original, is_unchanged) = if let Ok(event) = event.cast::<PyDict>() {
            self.dict_event(event, time)?
        } else if let Ok(row) = event.cast::<PyString>() {
            self.string_event(row, time)?
        } else {
            return Err(bad_event(format!("an event is a dict or a string, not {event:?}")));
        };
        let (py, result) = (event.py(), PyDict::new(event.py()));
        let modified = match self.findings.lines.as_ref().and_then(|it| it.strip_prefix('\n')) {
            None => intern!(py, "skip").clone(),
            Some(_) if is_unchanged => original.clone(),
            Some(lines) => PyString::new(py, lines),
        };
        result.set_item(intern!(py, "Original Event"), original)?;
        result.set_item(intern!(py, "Modified Event"), modified)?;
        result.set_item(intern!(py, "Eval result"), self.evaluation())?;
        Ok(result)
    }

    fn dict_event<'py>(
        &mut self,
        event: &Bound<'py, PyDict>,
        time: Option<Bound<'py, PyAny>>,
    ) -> Fallible<Original<'py>> {
        let (py, Self { engine, findings, scratch }) = (event.py(), self);
        let time =
            time_text(if time.is_some() { time } else { event.get_item(intern!(py, "time"))? })?;
        let mut arrival = Arrival::at(py, engine, time.as_deref(), findings)?;
        let name =
            event.get_item(intern!(py, "name"))?.and_then(|it| it.cast_into::<PyString>().ok());
        let name =
            name.ok_or_else(|| bad_event(format!("{event} has no \"name\" that is a string")))?;
        if let Some(parser) = engine.parsers.bind(py).get_item(&name)? {
            return Ok((arrival.parse(&parser, event)?, false));
        }
        with_values(event.get_item(intern!(py, "args"))?, |values| {
            // Before the handler, which may change the values.
            let (shown, is_named) = match values {
                Values::Named(named) => (&Vec::from_iter(named.keys())[..], true),
                Values::Objects(objects) => (objects, false),
                Values::Texts(_) => (&[][..], false),
            };
            name.to_str()?.clone_into(scratch);
            scratch.extend(shown.is_empty().then_some(','));
            for object in shown {
                scratch.extend([",", &text(object, Floats::Exact)?]);
            }
            Ok((PyString::new(py, scratch), !arrival.dispatch(&name, values)? && !is_named))
        })
    }

    /// The last field is the time if none is given, and the spec needs one or the row says so.
    fn string_event<'py>(
        &mut self,
        row: &Bound<'py, PyString>,
        time: Option<Bound<'py, PyAny>>,
    ) -> Fallible<Original<'py>> {
        let (py, mut time, mut fields) = (row.py(), time_text(time)?, split_row(row.to_str()?)?);
        let is_marked = !row.is_exact_instance_of::<PyString>() && row.hasattr("ends_with_time")?;
        let is_timed = is_marked || (time.is_none() && self.engine.signature.time_bound.is_some());
        if is_timed && fields.len() > 1 && !is_control(&fields[0]) {
            time = time.or(fields.pop());
        }
        let mut arrival = Arrival::at(py, self.engine, time.as_deref(), &mut self.findings)?;
        let Some(handler) = self.engine.handler(&PyString::new(py, &fields[0]))? else {
            return arrival.judge_row(&fields).map(|()| (row.clone(), true));
        };
        let (handler, values) = (handler.get(), borrowed(&fields[1..]));
        arrival
            .handle(handler, Values::Texts(unpadded(&values, handler.input.parameters.len())))?;
        Ok((row.clone(), false))
    }

    fn evaluation(&mut self) -> Option<&str> {
        let Findings { events, counts, lines, .. } = &self.findings;
        // With no event judged, all lines are control events.
        if *events == 0 {
            match lines.as_ref()?.rsplit_once('\n')?.1.split(',').next()? {
                END => return Some("#end#=true"),
                SKIP => return Some("#skip#=false"),
                _ => {}
            }
        }
        self.scratch.clear();
        for (property, &count) in self.engine.signature.properties.iter().zip(counts) {
            let holds = *events > 0 && count == 0;
            self.scratch.extend([&**property, if holds { "=true," } else { "=false," }]);
        }
        Some(self.scratch.trim_end_matches(','))
    }
}

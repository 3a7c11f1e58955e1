//! Reads a trace into a monitor. Python's lock is free except while handlers need it.

use crate::engine::Engine;
use crate::errors::{Failure, Fallible, with_progress};
use crate::findings::{Findings, Run};
use crate::phase::Arrival;
use crate::state::State;
use crate::value::{Values, event_dict};
use clap::Parser;
use dejavu_driver::trace::{Consumer, Control, Event, Flow, Position, Trace};
use dejavu_driver::{Error, Loss, NO_PROPERTY, TraceOptions, printable};
use dejavu_store::Ending;
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};
use pyo3::{IntoPyObjectExt, ffi};
use std::ffi::OsString;
use std::io::Write;
use std::sync::MutexGuard;

/// Where a trace is and how to read it.
#[pyclass(frozen, module = "pydejavu._native")]
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Reading {
    #[command(flatten)]
    pub trace: TraceOptions,
}

#[pymethods]
impl Reading {
    /// Keyword arguments come spelled as options, so that they are those of the command line.
    #[new]
    fn new(arguments: Vec<OsString>) -> PyResult<Self> {
        Self::try_parse_from(arguments).map_err(|error| {
            let message = error.to_string();
            let cause = message.split("\n\n").next().unwrap_or_default();
            PyValueError::new_err(cause.trim_start_matches("error: ").to_owned())
        })
    }
}

/// What to do about violations.
pub struct Reporting {
    pub fail_fast: bool,
    pub keeps_violations: bool,
    pub on_violation: Option<Py<PyAny>>,
}

pub fn run(
    py: Python<'_>,
    engine: &Engine,
    options: &TraceOptions,
    reporting: &Reporting,
) -> PyResult<Run> {
    let signature = engine.input_signature(py)?;
    let names = signature.events.iter().map(|event| PyString::intern(py, &event.name).unbind());
    let keeps = reporting.keeps_violations || reporting.on_violation.is_some();
    let findings = Findings::new(&signature, keeps);
    let (names, has_phase) = (&Vec::from_iter(names), has_phase(py, engine));
    let mut progress = Progress { findings, ..Progress::default() };
    let ended = py.detach(|| {
        let (held, progress) = (Held::Nothing, &mut progress);
        let mut session = Session { engine, names, reporting, has_phase, held, progress };
        Trace::open(options, &signature)?.read(&mut session)
    });
    let ended = ended.map_err(|error| PyErr::from(Failure(error)));
    let summary = engine.lock().ledger.summary();
    let ending = match &ended {
        Ok(Flow::Continue) if summary.properties.is_empty() => Ending::Error(NO_PROPERTY.into()),
        Ok(Flow::Continue) => summary
            .empty_pass(options)
            .map_or(Ending::Finished, |it| Ending::Vacuous(it.to_string())),
        Err(error) if !error.is_instance_of::<PyKeyboardInterrupt>(py) => {
            Ending::Error(error.to_string())
        }
        _ => Ending::Stopped,
    };
    let finished = py.detach(|| {
        let mut state = engine.lock();
        // A failure overrules an earlier ending, even if no event has come since.
        state.output.finished_at.take_if(|_| ending != Ending::Finished);
        state.finish(&ending)
    });
    let Progress { findings, read, losses: [bad_events, gaps], place, .. } = progress;
    let is_conclusive =
        ending == Ending::Finished && (options.allow_vacuous || !summary.is_vacuous());
    let names = summary.properties.iter().map(|(name, _)| name);
    let run = Run {
        passed: is_conclusive && bad_events + gaps == 0 && !findings.has_violations(),
        events: findings.events,
        bad_events,
        gaps,
        counts: names.zip(findings.counts).into_py_dict(py)?.into(),
        violations: findings.violations.into_py_any(py)?,
        unexercised: summary.unexercised().into_iter().map(String::from).collect(),
    };
    let Err(error) = ended else { return Ok(finished.map(|()| run).map_err(Failure)?) };
    let note = format!("{place}{read} events of the trace were processed");
    Err(with_progress(error, &note, read, Bound::new(py, run)?.as_any()))
}

fn has_phase(py: Python<'_>, engine: &Engine) -> bool {
    !(engine.handlers.bind(py).is_empty() && engine.parsers.bind(py).is_empty())
}

#[derive(Default)]
struct Progress {
    findings: Findings,
    /// How many of its violations the callback has had.
    reported: usize,
    read: u64,
    /// By [`Loss`].
    losses: [u64; 2],
    /// Of the event at which Python raised an exception, as the start of a note.
    place: String,
}

/// A lock that is kept from one event to the next, and dropped before each read. Holding only one
/// at a time rules out a deadlock with another thread.
enum Held<'a> {
    Nothing,
    State(MutexGuard<'a, State>),
    Python { _lock: PythonLock },
}

/// Python's lock, for longer than one call of `Python::attach`.
struct PythonLock(ffi::PyGILState_STATE);

impl Drop for PythonLock {
    fn drop(&mut self) {
        // SAFETY: a `Held` stays on the acquiring thread, which has left all Python code.
        unsafe { ffi::PyGILState_Release(self.0) }
    }
}

struct Session<'a> {
    engine: &'a Engine,
    /// Of the expected events, by index.
    names: &'a [Py<PyString>],
    reporting: &'a Reporting,
    has_phase: bool,
    held: Held<'a>,
    progress: &'a mut Progress,
}

impl Session<'_> {
    fn in_python(
        &mut self,
        act: impl FnOnce(&mut Self, Python<'_>) -> Fallible<()>,
    ) -> Result<(), Error> {
        if !matches!(self.held, Held::Python { .. }) {
            self.held = Held::Nothing;
            // SAFETY: Python called this thread's current function, so it is initialised.
            self.held = Held::Python { _lock: PythonLock(unsafe { ffi::PyGILState_Ensure() }) };
        }
        // SAFETY: `held` has Python's lock, and no `act` changes `held`.
        act(self, unsafe { Python::assume_attached() }).map_err(|failure| failure.0)
    }

    #[inline(always)]
    fn judge_directly(&mut self, event: &Event<'_>) -> Result<(), Error> {
        loop {
            if let Held::State(state) = &mut self.held {
                let position = state.input.arrive(event);
                return state.judge(event, position, &mut self.progress.findings);
            }
            self.held = Held::Nothing;
            self.held = Held::State(self.engine.lock());
        }
    }

    fn through_phase(&mut self, py: Python<'_>, event: &Event<'_>) -> Fallible<()> {
        let mut arrival = Arrival::new(py, self.engine, *event, &mut self.progress.findings);
        let known = event.index.map(|index| self.names[index].bind(py).clone());
        let name = known.unwrap_or_else(|| PyString::new(py, event.name));
        let parsers = self.engine.parsers.bind(py);
        if !parsers.is_empty()
            && let Some(parser) = parsers.get_item(&name)?
        {
            return arrival
                .parse(&parser, &event_dict(&name, event.values, event.written_time)?)
                .map(drop);
        }
        arrival.dispatch(&name, Values::Texts(event.values)).map(drop)
    }

    fn lose(&mut self, loss: Loss, reason: &Error) -> Result<Flow, Error> {
        self.progress.losses[loss as usize] += 1;
        self.progress.place.clear();
        self.in_python(|Self { engine, .. }, py| {
            let mut state = engine.lock();
            state.ledger.lose(loss, reason)?;
            state.output.finished_at = None;
            _ = writeln!(state.output.warnings, "error: {reason}");
            drop(state);
            Ok(engine.flush(py)?)
        })?;
        Ok(Flow::Continue)
    }

    /// Also after an error, since a handler may have yielded events before it.
    #[inline(never)]
    fn report_violations(&mut self, callback: &Py<PyAny>) -> Result<(), Error> {
        self.in_python(|session, py| {
            let Progress { findings, reported, .. } = session.progress;
            let violations = findings.violations.unpacked(*reported)?;
            if !session.reporting.keeps_violations {
                findings.violations = <_>::default();
            }
            *reported = findings.violations.count();
            violations.into_iter().try_for_each(|it| callback.call1(py, (it,)).map(drop))?;
            session.has_phase = has_phase(py, session.engine);
            Ok(())
        })
    }
}

impl Consumer for Session<'_> {
    fn event(&mut self, event: &Event<'_>) -> Result<Flow, Error> {
        let mut judged = if self.has_phase {
            self.in_python(|session, py| session.through_phase(py, event))
        } else {
            self.judge_directly(event)
        };
        if let Some(callback) = &self.reporting.on_violation
            && self.progress.findings.violations.count() > self.progress.reported
        {
            judged = self.report_violations(callback).and(judged);
        }
        if let Err(error) = judged {
            self.progress.place = format!("at {}:{}; ", printable(event.file), event.line);
            return Err(error);
        }
        self.progress.read += 1;
        let is_over = self.reporting.fail_fast && self.progress.findings.has_violations();
        Ok(if is_over { Flow::Stop } else { Flow::Continue })
    }

    fn control(&mut self, control: Control) -> Result<Flow, Error> {
        self.event(&Event { name: control.name(), ..Event::default() })
    }

    fn skipped(&mut self, error: Error) -> Result<Flow, Error> {
        self.lose(Loss::BadEvent, &error)
    }

    fn gap(&mut self, error: Error) -> Result<Flow, Error> {
        self.lose(Loss::Gap, &error)
    }

    fn warning(&mut self, warning: Error) -> Result<(), Error> {
        self.held = Held::Nothing;
        writeln!(self.engine.lock().output.warnings, "warning: {warning}").map_err(Error::new)
    }

    fn pause(&mut self, _position: &Position) -> Result<Flow, Error> {
        self.in_python(|session, py| {
            session.engine.flush(py)?;
            session.engine.lock().ledger.flush()?;
            session.has_phase = has_phase(py, session.engine);
            Ok(py.check_signals()?)
        })?;
        self.held = Held::Nothing;
        Ok(Flow::Continue)
    }
}

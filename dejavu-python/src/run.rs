//! Reads a trace into a monitor. Python's lock is free except while handlers need it.

use crate::engine::{Engine, print};
use crate::errors::{Failure, Fallible, with_progress};
use crate::feed;
use crate::handler::Values;
use crate::ledger::Ledger;
use crate::phase::{BLANK, Origin};
use crate::verdict::{Findings, Run, Violations};
use clap::Parser;
use dejavu_driver::trace::{Consumer, Control, Event, Flow, Position, Trace};
use dejavu_driver::{Error, Journal, NO_PROPERTY, TraceOptions, printable};
use dejavu_store::Ending;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::ffi::OsString;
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
    let names = &names.collect::<Vec<_>>();
    let mut findings = Findings::new(&signature);
    findings.keeps_violations = reporting.keeps_violations || reporting.on_violation.is_some();
    let mut progress =
        Progress { findings, reported: 0, read: 0, bad_events: 0, gaps: 0, place: None };
    let has_phase = has_phase(py, engine);
    let ended = py.detach(|| {
        let (held, progress) = (Held::Nothing, &mut progress);
        let mut session = Session { engine, names, reporting, has_phase, held, progress };
        Trace::open(options, &signature)?.read(&mut session)
    });
    let ended = ended.map_err(|error| PyErr::from(Failure(error)));
    let summary = engine.lock().journal.summary();
    let ending = match &ended {
        Ok(Flow::Continue) if summary.properties.is_empty() => Ending::Error(NO_PROPERTY.into()),
        Ok(Flow::Continue) => match summary.empty_pass(options) {
            Some(error) => Ending::Vacuous(error.to_string()),
            None => Ending::Finished,
        },
        Err(error) if !error.is_instance_of::<PyKeyboardInterrupt>(py) => {
            Ending::Error(error.to_string())
        }
        _ => Ending::Stopped,
    };
    let finished = py.detach(|| {
        let mut ledger = engine.lock();
        // A failure overrules an earlier ending, even if no event has come since.
        ledger.finished_at.take_if(|_| ending != Ending::Finished);
        ledger.finish(&ending)
    });
    let Progress { findings, read, bad_events, gaps, place, .. } = progress;
    let is_empty = summary.is_vacuous() && !options.allow_vacuous;
    let is_conclusive = ending == Ending::Finished && !is_empty;
    let run = Run::of(py, &summary, findings, [bad_events, gaps], is_conclusive)?;
    let Err(error) = ended else { return Ok(finished.map(|()| run).map_err(Failure)?) };
    let place = place.map(|place| format!("at {place}; ")).unwrap_or_default();
    let note = format!("{place}{read} events of the trace were processed");
    Err(with_progress(error, &note, read, Bound::new(py, run)?.as_any()))
}

fn has_phase(py: Python<'_>, engine: &Engine) -> bool {
    !(engine.handlers.bind(py).is_empty() && engine.parsers.bind(py).is_empty())
}

struct Progress {
    findings: Findings,
    /// How many of its violations the callback has had.
    reported: usize,
    read: u64,
    bad_events: u64,
    gaps: u64,
    /// Of the event at which Python raised an exception.
    place: Option<String>,
}

/// A lock that is kept from one event to the next, and dropped before each read. Holding only one
/// at a time rules out a deadlock with another thread.
enum Held<'a> {
    Nothing,
    Ledger(MutexGuard<'a, Ledger>),
    Python { _lock: PythonLock },
}

/// Python's lock, for longer than one call of `Python::attach`.
struct PythonLock(ffi::PyGILState_STATE, std::marker::PhantomData<*const ()>);

impl PythonLock {
    fn acquire() -> Self {
        // SAFETY: Python called this thread's current function, so it is initialised.
        Self(unsafe { ffi::PyGILState_Ensure() }, std::marker::PhantomData)
    }
}

impl Drop for PythonLock {
    fn drop(&mut self) {
        // SAFETY: this is the acquiring thread, and it has left all Python code.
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
            self.held = Held::Python { _lock: PythonLock::acquire() };
        }
        // SAFETY: `held` has Python's lock, and no `act` changes `held`.
        act(self, unsafe { Python::assume_attached() }).map_err(|failure| failure.0)
    }

    #[inline(always)]
    fn judge_directly(&mut self, event: &Event<'_>) -> Result<(), Error> {
        loop {
            if let Held::Ledger(ledger) = &mut self.held {
                let position = ledger.arrive(event.written_time.map(|_| event.time));
                return ledger.judge(event, position, &mut self.progress.findings);
            }
            self.held = Held::Nothing;
            self.held = Held::Ledger(self.engine.lock());
        }
    }

    fn through_phase(&mut self, py: Python<'_>, event: &Event<'_>) -> Fallible<()> {
        let (engine, findings) = (self.engine, &mut self.progress.findings);
        let position = engine.lock().arrive(event.written_time.map(|_| event.time));
        let (origin, values) = (&Origin { event, position }, Values::Texts(event.values));
        let known = event.index.map(|index| self.names[index].bind(py).clone());
        let name = known.unwrap_or_else(|| PyString::new(py, event.name));
        let parsers = engine.parsers.bind(py);
        if !parsers.is_empty()
            && let Some(parser) = parsers.get_item(&name)?
        {
            let dict = crate::chunks::event_dict(&name, event.values, event.written_time)?;
            return feed::parse(engine, &parser, &dict, origin, findings).map(drop);
        }
        match engine.handler(&name)? {
            Some(handler) => engine.handle(&handler, values, origin, findings),
            None => engine.pass(py, event.name, values, origin, findings),
        }
    }

    fn unjudged(&mut self, reason: &Error, count: fn(&mut Journal)) -> Result<Flow, Error> {
        self.in_python(|session, py| {
            count(&mut session.engine.lock().journal);
            session.engine.lock().unjudged(reason)?;
            Ok(print(py, "stderr", format!("error: {reason}\n").as_bytes())?)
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
                findings.violations = Violations::default();
            }
            *reported = findings.violations.count();
            for violation in violations {
                callback.call1(py, (violation,))?;
            }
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
            self.progress.place = Some(format!("{}:{}", printable(event.file), event.line));
            return Err(error);
        }
        self.progress.read += 1;
        let is_over = self.reporting.fail_fast && self.progress.findings.has_violations();
        Ok(if is_over { Flow::Stop } else { Flow::Continue })
    }

    fn control(&mut self, control: Control) -> Result<Flow, Error> {
        self.event(&Event { name: crate::chunks::control_name(control), ..BLANK })
    }

    fn skipped(&mut self, error: Error) -> Result<Flow, Error> {
        (self.progress.bad_events, self.progress.place) = (self.progress.bad_events + 1, None);
        self.unjudged(&error, Journal::record_bad_event)
    }

    fn gap(&mut self, error: Error) -> Result<Flow, Error> {
        self.progress.gaps += 1;
        self.unjudged(&error, |journal| journal.record_gaps(1))
    }

    fn pause(&mut self, _position: &Position) -> Result<Flow, Error> {
        self.in_python(|session, py| {
            session.engine.flush(py)?;
            session.engine.lock().commit()?;
            session.has_phase = has_phase(py, session.engine);
            Ok(py.check_signals()?)
        })?;
        self.held = Held::Nothing;
        Ok(Flow::Continue)
    }
}

//! Sets up a run and brings it to its end.

use crate::error::Error;
use crate::judge::{Judge, Observer};
use crate::options::Options;
use crate::output::{Output, ResultFile};
use crate::progress::Progress;
use crate::session::Session;
use crate::summary::{Summary, Tally};
use crate::trace::{Flow, Trace};
use dejavu_runtime::phase::{EventIndex, Phase, Verdicts};
use dejavu_runtime::{Monitor, Signature};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

/// How a run ended, as an exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// No violation.
    Passed = 0,
    Violated = 1,
    /// A bad trace, event or option, or output that could not be written.
    Error = 2,
    /// Stopped before the end of a file, with no violation so far.
    Unfinished = 130,
}

impl From<Status> for u8 {
    fn from(status: Status) -> Self {
        status as Self
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        u8::from(status).into()
    }
}

/// What a run found.
#[derive(Debug)]
#[must_use]
pub struct Outcome {
    pub status: Status,
    pub summary: Summary,
    /// What ended the run. It has not been printed.
    pub error: Option<Error>,
    /// Whether a signal or [`Check::interrupt`] ended the run.
    pub interrupted: bool,
}

impl Outcome {
    /// Prints the error, if there is one, on standard error.
    pub fn report(self) -> Status {
        if let Some(error) = self.error {
            _ = writeln!(io::stderr(), "error: {error}");
        }
        self.status
    }
}

/// A run of a monitor over a trace.
#[must_use]
pub struct Check<'a> {
    options: &'a Options,
    phase: Option<&'a mut dyn Phase>,
    observer: Option<&'a mut dyn Observer>,
    out: Box<dyn Write + 'a>,
    messages: Option<Box<dyn Write + 'a>>,
    interrupt: Box<dyn FnMut() -> bool + 'a>,
}

impl<'a> Check<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (out, interrupt) = (Box::new(io::stdout()), Box::new(|| false));
        Self { options, phase: None, observer: None, out, messages: None, interrupt }
    }

    /// Sends each event through `phase` first.
    pub fn phase(self, phase: &'a mut dyn Phase) -> Self {
        Self { phase: Some(phase), ..self }
    }

    pub fn observer(self, observer: &'a mut dyn Observer) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Takes the place of standard output.
    pub fn output(self, out: impl Write + 'a) -> Self {
        Self { out: Box::new(out), ..self }
    }

    /// Takes the place of standard error. There is then no progress bar.
    pub fn messages(self, messages: impl Write + 'a) -> Self {
        Self { messages: Some(Box::new(messages)), ..self }
    }

    /// Asks `interrupt` many times a second, also while waiting for input, whether to end the run.
    pub fn interrupt(self, interrupt: impl FnMut() -> bool + 'a) -> Self {
        Self { interrupt: Box::new(interrupt), ..self }
    }

    /// Lets Ctrl-C and SIGTERM interrupt the run. A second signal ends the process at once.
    /// The handlers stay for the life of the process.
    pub fn handle_signals(self) -> Self {
        static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
            let flag = Arc::default();
            for signal in [SIGINT, SIGTERM] {
                // Without a handler, the signal still ends the process.
                _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag));
                _ = signal_hook::flag::register(signal, Arc::clone(&flag));
            }
            flag
        });
        let signalled = &*SIGNALLED;
        self.interrupt(|| signalled.load(Ordering::Relaxed))
    }

    pub fn run(mut self, monitor: &mut dyn Monitor) -> Outcome {
        let signature = monitor.signature();
        let raw_signature = with_inputs(&signature, self.phase.as_deref());
        let show_progress = self.messages.is_none();
        let mut messages = self.messages.unwrap_or_else(|| Box::new(io::stderr()));
        let judge = Judge {
            options: self.options,
            monitor,
            observer: self.observer.map(|observer| observer as _),
            output: Output::new(self.options, &mut self.out, &mut messages),
            tally: Tally::new(&signature),
            verdicts: Verdicts::new(&signature),
            index: EventIndex::new(&signature),
        };
        let (phase, interrupt) = (self.phase.map(|phase| phase as _), &mut self.interrupt);
        let mut session = Session { judge, phase, interrupt, interrupted: false };
        let finished = check(&mut session, &raw_signature, show_progress);
        let summary = session.judge.tally.summary();
        let status = match finished {
            Err(_) => Status::Error,
            Ok(_) if summary.bad_events > 0 => Status::Error,
            Ok(_) if summary.violations() > 0 => Status::Violated,
            Ok(true) => Status::Passed,
            Ok(false) => Status::Unfinished,
        };
        Outcome { status, summary, error: finished.err(), interrupted: session.interrupted }
    }
}

/// Returns whether all the input that there was has been read.
fn check(session: &mut Session<'_>, signature: &Signature, progress: bool) -> Result<bool, Error> {
    let options = session.judge.options;
    let mut trace = Trace::open(&options.trace, signature)?;
    if let Some(path) = &options.result_file {
        refuse_overwriting(path, options)?;
        session.judge.output.results = Some(ResultFile::create(path)?);
    }
    session.judge.output.progress = trace.size().filter(|_| progress).and_then(Progress::new);
    let read = trace.read(session);
    session.judge.output.progress = None;
    let flushed = session.flush();
    let finished = read? == Flow::Continue || trace.position().live;
    flushed?;
    session.summarise()?;
    if session.interrupted && !finished {
        session.judge.output.message("warning: interrupted before the end of the trace\n")?;
    }
    session.judge.output.flush()?;
    Ok(finished)
}

fn refuse_overwriting(output: &Path, options: &Options) -> Result<(), Error> {
    let is_output = |trace: &Path| {
        let identity = match trace.as_os_str() == "-" {
            true => same_file::Handle::stdin(),
            false if trace.is_file() => same_file::Handle::from_path(trace),
            false => return false,
        };
        identity.is_ok_and(|trace| same_file::Handle::from_path(output).is_ok_and(|it| it == trace))
    };
    if output.is_file() && options.trace.paths.iter().any(|trace| is_output(trace)) {
        return Err(Error::new("this is the trace, and would be overwritten").in_file(output));
    }
    Ok(())
}

/// What to expect in the trace: the events that `phase` handles, and the rest of the spec's.
fn with_inputs(signature: &Signature, phase: Option<&dyn Phase>) -> Signature {
    let mut events = phase.map_or_else(Vec::new, Phase::inputs);
    events.extend_from_slice(&signature.events);
    let mut names = foldhash::HashSet::default();
    events.retain(|event| names.insert(event.name.clone()));
    Signature { events, ..signature.clone() }
}

//! Sets up a run and brings it to its end.

use crate::checkpoint::Run;
use crate::error::Error;
use crate::judge::Judge;
use crate::ledger::Ledger;
use crate::observer::Observer;
use crate::options::Options;
use crate::output::Output;
use crate::session::{self, Session};
use crate::signals;
use crate::status::Status;
use crate::summary::Summary;
use crate::trace::{Trace, is_stdin};
use dejavu_runtime::phase::{Phase, Verdicts};
use dejavu_runtime::{Monitor, Signature};
use same_file::Handle;
use std::io::{self, Write};
use std::path::{Path, PathBuf, absolute};

/// Why a spec without properties never passes.
pub const NO_PROPERTY: &str = "the spec has no property, so there is nothing to check";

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
    /// Whether input was left unread, with no error: after an interruption, `--fail-fast` or a
    /// closed output. To interrupt a run that waits for input is no more than to end it.
    pub cut_short: bool,
    /// Whether `error` is that the trace, read to its end, exercised no property.
    pub vacuous: bool,
    /// The number of the last event before the checkpoint from which the run resumed, or 0.
    pub resumed_after: u64,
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

    /// Asks `interrupt` whether to end the run: before each read of up to 62 KiB, and many times a
    /// second while waiting for input.
    pub fn interrupt(self, interrupt: impl FnMut() -> bool + 'a) -> Self {
        Self { interrupt: Box::new(interrupt), ..self }
    }

    /// Gives the process over to this run and all later ones: Ctrl-C, SIGTERM and SIGHUP interrupt
    /// them, and [`Options::max_memory`] limits the whole process and may end it.
    pub fn handle_signals(self) -> Self {
        signals::install_handlers();
        self
    }

    pub fn run(mut self, monitor: &mut impl Monitor) -> Outcome {
        let mut verdicts = Verdicts::new(&monitor.signature());
        let phase = self.phase.as_deref_mut().map(|phase| (phase as _, &mut verdicts));
        let mut cohorts = None;
        let (_lock, resumed) = session::prepare(self.options, monitor, &mut cohorts, phase);
        self.run_from(resumed, cohorts.as_deref_mut().unwrap_or(monitor), verdicts)
    }

    fn run_from(
        mut self,
        resumed: Result<Option<Run>, Error>,
        monitor: &mut dyn Monitor,
        verdicts: Verdicts,
    ) -> Outcome {
        let (options, signature) = (self.options, monitor.signature());
        let raw_signature = with_inputs(&signature, self.phase.as_deref());
        let show_progress = self.messages.is_none();
        let mut messages = self.messages.unwrap_or_else(|| Box::new(io::stderr()));
        let observer = self.observer.map(|observer| observer as &mut dyn Observer);
        let mut ledger = Ledger::new(&signature, monitor as &mut dyn Monitor, observer);
        ledger.stepper.verdicts = verdicts;
        let output = Output::new(options, &mut self.out, &mut messages);
        let judge = Judge { options, ledger, output };
        let phase = self.phase.map(|phase| phase as _);
        let mut session = Session::new(judge, phase, &mut self.interrupt);
        let (mut resumed_after, mut is_live) = (0, false);
        let finished = resumed.and_then(|resumed| {
            if signature.properties.is_empty() {
                return Err(Error::new(NO_PROPERTY));
            }
            let trace = Trace::open(&options.trace, &raw_signature)?;
            refuse_overwriting(options)?;
            resumed_after = resumed.as_ref().map_or(0, |run| run.summary.events);
            is_live = options.trace.follow || trace.size().is_none();
            session.run(trace, resumed, show_progress)
        });
        let (summary, interrupted) = (session.judge.ledger.summary(), session.is_interrupted());
        // Live input is always read as far as it has come, so it matters who ended the run.
        let gave_up = session.judge.output.closed || options.fail_fast && summary.violations() > 0;
        let cut_short = finished.as_ref().is_ok_and(|finished| !finished || is_live && gave_up);
        let refusal = summary.empty_pass(&options.trace).filter(|_| finished.is_ok() && !cut_short);
        let (vacuous, error) = (refusal.is_some(), finished.err().or(refusal));
        let status = match error {
            Some(_) => Status::Error,
            None if summary.bad_events + summary.gaps > 0 => Status::Error,
            None if summary.violations() > 0 => Status::Violated,
            None if cut_short => Status::Unfinished,
            None => Status::Passed,
        };
        Outcome { status, summary, error, interrupted, cut_short, vacuous, resumed_after }
    }
}

fn refuse_overwriting(options: &Options) -> Result<(), Error> {
    let Some(results) = &options.result_file else { return Ok(()) };
    let identity = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let output = identity(results);
    let is_output = |input: &PathBuf| {
        let other = || if is_stdin(input) { Handle::stdin().ok() } else { identity(input) };
        (absolute(input).ok() == absolute(results).ok() && !is_stdin(input))
            || (output.is_some() && other() == output)
    };
    if options.trace.paths.iter().chain(&options.checkpoint).any(is_output) {
        let cause =
            "the result file is also the trace or the checkpoint, which would be overwritten";
        return Err(Error::new(cause).in_file(results));
    }
    Ok(())
}

/// What to expect in the trace: the events that `phase` handles, and the rest of the spec's.
fn with_inputs(signature: &Signature, phase: Option<&dyn Phase>) -> Signature {
    let mut events = phase.map_or_else(Vec::new, Phase::inputs);
    events.extend_from_slice(&signature.events);
    let mut names = foldhash::HashSet::default();
    events.retain(|event| names.insert(event.name.clone()));
    let supplies_times = phase.is_some_and(Phase::supplies_times);
    let time_bound = signature.time_bound.clone().filter(|_| !supplies_times);
    Signature { events, time_bound, ..signature.clone() }
}

//! A run in progress: what happens at each event, between events and at the end.

use crate::checkpoint::{self, Checkpoints, Run};
use crate::conclusion::conclude;
use crate::error::Error;
use crate::files::Lock;
use crate::judge::Judge;
use crate::ledger::Loss;
use crate::memory::{self, Gauge};
use crate::options::{Mode, Options};
use crate::progress::Progress;
use crate::relations::Changes;
use crate::results::ResultFile;
use crate::signals::Signals;
use crate::trace::{Consumer, Control, Event, Flow, Position, Trace};
use dejavu_runtime::Monitor;
use dejavu_runtime::phase::{Phase, Verdicts};

/// Limits the memory, and locks and loads the checkpoint. The lock has to outlive the session.
pub fn prepare<'m>(
    options: &Options,
    monitor: &mut (impl Monitor + 'm),
    cohorts: &mut Option<Box<dyn Monitor + 'm>>,
    phase: Option<(&mut dyn Phase, &mut Verdicts)>,
) -> (Option<Lock>, Result<Option<Run>, Error>) {
    let mut lock = None;
    let resumed = memory::limit_process(options).and_then(|()| {
        let Some(path) = &options.checkpoint else { return Ok(None) };
        lock = Some(checkpoint::lock(path)?);
        memory::doing("load the checkpoint", || {
            checkpoint::resume(path, options, monitor, cohorts, phase)
        })
    });
    (lock, resumed)
}

pub struct Session<'a> {
    pub judge: Judge<'a>,
    phase: Option<&'a mut dyn Phase>,
    interrupt: &'a mut dyn FnMut() -> bool,
    interrupted: bool,
    signals: Signals,
    checkpoints: Option<Checkpoints<'a>>,
    changes: Option<Changes>,
    gauge: Option<Gauge>,
    /// Whether there is nothing to do at an event but to give it to the monitor.
    is_plain: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        judge: Judge<'a>,
        phase: Option<&'a mut dyn Phase>,
        interrupt: &'a mut dyn FnMut() -> bool,
    ) -> Self {
        let options = judge.options;
        let is_plain = phase.is_none()
            && options.checkpoint.is_none()
            && options.max_memory.is_none()
            && options.mode != Some(Mode::Debug);
        let (checkpoints, changes) = (None, None);
        Self {
            judge,
            phase,
            interrupt,
            interrupted: false,
            signals: Signals::new(),
            checkpoints,
            changes,
            gauge: Gauge::new(options),
            is_plain,
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted || self.signals.received()
    }

    /// Returns whether all the input that there was has been read.
    pub fn run(
        &mut self,
        mut trace: Trace<'_>,
        resumed: Option<Run>,
        show_progress: bool,
    ) -> Result<bool, Error> {
        self.start(&mut trace, resumed)?;
        self.judge.output.progress = trace.size().filter(|_| show_progress).and_then(Progress::new);
        let read = trace.read(self).and_then(|flow| self.check_memory().map(|()| flow));
        self.judge.output.progress = None;
        self.flush()?;
        // A phase may have acted on part of a bad event, and a checkpoint holds only whole ones.
        if read.as_ref().err().is_none_or(|error| error.is_bad_event() && self.phase.is_none()) {
            self.save(trace.position())?;
        }
        let finished = read? == Flow::Continue || trace.position().live;
        let is_cut_short = self.is_interrupted() && !finished;
        conclude(&mut self.judge, is_cut_short).map(|()| finished)
    }

    /// Changes no file until the trace is known to suit the checkpoint.
    fn start(&mut self, trace: &mut Trace<'_>, resumed: Option<Run>) -> Result<(), Error> {
        let options = self.judge.options;
        let (is_resumed, run) = (resumed.is_some(), resumed.unwrap_or_default());
        if let Some(path) = &options.checkpoint {
            self.checkpoints = Some(Checkpoints::new(path, options, &run)?);
            let at = trace.resume(run.place.as_ref(), options.allow_new_trace);
            let at = at.map_err(|error| error.or_in_file(path))?;
            self.judge.ledger.resume(&run.summary);
            if is_resumed {
                self.judge.output.message(run.notes(&at))?;
            }
        }
        if let Some(path) = &options.result_file {
            let is_new = options.allow_new_trace && !path.exists();
            self.judge.output.results = Some(match run.results {
                Some(written) if written.length > 0 && !is_new => {
                    ResultFile::resume(path, written)?
                }
                _ => ResultFile::create(path)?,
            });
        }
        match options.mode {
            Some(Mode::Profile) => self.judge.ledger.stepper.monitor.start_profile(),
            Some(Mode::Debug) => {
                let (changes, relations) = Changes::new(self.judge.ledger.stepper.monitor);
                self.changes = Some(changes);
                self.judge.output.print(relations)?;
            }
            None => {}
        }
        Ok(())
    }

    fn lose(&mut self, loss: Loss, reason: &Error) -> Result<Flow, Error> {
        let observed = self.judge.ledger.lose(loss, reason);
        self.judge.output.message(format!("error: {reason}\n")).and(observed)?;
        Ok(Flow::Continue)
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.judge.output.flush()?;
        self.judge.ledger.flush()
    }

    /// Once the output has closed, violations may have gone unseen, so the last checkpoint stands.
    fn save(&mut self, position: &Position) -> Result<(), Error> {
        match &mut self.checkpoints {
            Some(checkpoints) if !self.judge.output.closed => {
                memory::doing("save the checkpoint", || {
                    checkpoints.save(&mut self.judge, self.phase.as_deref(), &position.place)
                })
            }
            _ => Ok(()),
        }
    }

    fn check_memory(&self) -> Result<(), Error> {
        self.gauge.iter().try_for_each(|gauge| gauge.check(self.judge.ledger.stepper.monitor))
    }

    #[inline(never)]
    fn event_with_extras(&mut self, event: &Event<'_>) -> Result<Flow, Error> {
        if let Some(checkpoints) = &mut self.checkpoints {
            checkpoints.refuse_replay(event)?;
        }
        let flow = self.judge.event(self.phase.as_deref_mut().map(|phase| phase as _), event)?;
        if let Some(changes) = &mut self.changes {
            let (stepper, output) = (&self.judge.ledger.stepper, &mut self.judge.output);
            output.print(changes.after(stepper.events, event, stepper.monitor))?;
        }
        if self.gauge.as_ref().is_some_and(|it| it.is_due(self.judge.ledger.stepper.raw_events)) {
            self.check_memory().map_err(|error| error.at(event.file, event.line))?;
        }
        Ok(if self.signals.received() { Flow::Stop } else { flow })
    }
}

impl Consumer for Session<'_> {
    fn event(&mut self, event: &Event<'_>) -> Result<Flow, Error> {
        if self.is_plain && !self.signals.received() {
            self.judge.event(None, event)
        } else {
            self.event_with_extras(event)
        }
    }

    fn control(&mut self, control: Control) -> Result<Flow, Error> {
        let Judge { ledger, output, .. } = &mut self.judge;
        match control {
            Control::Init => ledger.stepper.verdicts.reset(),
            Control::End => output.print(format!("{}\n", ledger.summary().describe()))?,
        }
        Ok(Flow::Continue)
    }

    fn skipped(&mut self, error: Error) -> Result<Flow, Error> {
        self.lose(Loss::BadEvent, &error)
    }

    fn gap(&mut self, error: Error) -> Result<Flow, Error> {
        self.lose(Loss::Gap, &error)
    }

    fn warning(&mut self, warning: Error) -> Result<(), Error> {
        self.judge.output.message(format!("warning: {warning}\n"))
    }

    fn pause(&mut self, position: &Position) -> Result<Flow, Error> {
        self.flush()?;
        if self.checkpoints.as_ref().is_some_and(|it| it.is_due(&self.judge, &position.place)) {
            self.save(position)?;
        }
        let output = &mut self.judge.output;
        if position.live {
            output.progress = None;
        } else if let Some(progress) = &mut output.progress {
            progress.update(position.bytes, self.judge.ledger.stepper.raw_events);
        }
        self.interrupted = (self.interrupt)();
        Ok(if self.interrupted || output.closed { Flow::Stop } else { Flow::Continue })
    }
}

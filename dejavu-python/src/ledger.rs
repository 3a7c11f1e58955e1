//! A monitor with its counts and its files. Nothing here calls Python.

use dejavu_driver::trace::Event;
use dejavu_driver::{Changes, Error, Journal, Step, Summary, push_event};
use dejavu_runtime::phase::Verdicts;
use dejavu_runtime::snapshot::{Persist, SnapshotError};
use dejavu_runtime::{Monitor, Time, Violation};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

const BANNER: &str = "#########################################################";

/// The interpreter, or a compiled monitor.
pub trait Backend: Monitor + Send {
    fn to_bytes(&self) -> Vec<u8>;
    fn take_up(&mut self, bytes: &[u8]) -> Result<(), SnapshotError>;
}

impl<M: Monitor + Send> Backend for M {
    fn to_bytes(&self) -> Vec<u8> {
        self.snapshot()
    }

    fn take_up(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        self.restore(bytes)
    }
}

/// Hears what becomes of the events that reach the second phase.
pub trait Sink {
    fn judged(&mut self, step: &Step<'_>, violations: &[Violation]);

    fn controlled(&mut self, _control: Control, _event: &Event<'_>) {}
}

/// An event that is an instruction.
#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Init,
    End,
    Skip,
}

impl Control {
    fn named(name: &str) -> Option<Self> {
        match name {
            "#init#" => Some(Self::Init),
            "#end#" => Some(Self::End),
            "#skip#" => Some(Self::Skip),
            _ => None,
        }
    }
}

pub struct Ledger {
    pub monitor: Box<dyn Backend>,
    pub journal: Journal,
    pub verdicts: Verdicts,
    /// How many events have come, whatever became of them.
    position: u64,
    /// The time of the last of them that had one.
    pub time: Option<Time>,
    /// What is yet to go to `sys.stdout`.
    pub printed: Vec<u8>,
    pub prints_violations: bool,
    pub results: Option<File>,
    unwritten_results: Vec<u8>,
    pub profile: Option<PathBuf>,
    changes: Option<Changes>,
}

/// What a pickle holds beside the monitor's snapshot. Its fields are part of that format.
#[derive(Serialize, Deserialize)]
struct Saved {
    summary: Summary,
    position: u64,
    violated: Vec<usize>,
    ticks: Option<i128>,
}

impl Ledger {
    pub fn new(monitor: Box<dyn Backend>) -> Self {
        let signature = monitor.signature();
        Self {
            monitor,
            journal: Journal::new(&signature, &Summary::default()),
            verdicts: Verdicts::new(&signature),
            position: 0,
            time: None,
            printed: Vec::new(),
            prints_violations: false,
            results: None,
            unwritten_results: Vec::new(),
            profile: None,
            changes: None,
        }
    }

    /// Notes an event of the input, and returns its position.
    #[inline]
    pub fn arrive(&mut self, time: Option<Time>) -> u64 {
        self.time = time.or(self.time);
        self.position += 1;
        self.position
    }

    /// After an error from the monitor, all is as it was.
    #[inline(always)]
    pub fn judge(
        &mut self,
        event: &Event<'_>,
        position: u64,
        sink: &mut impl Sink,
    ) -> Result<(), Error> {
        if event.index.is_none()
            && let Some(control) = Control::named(event.name)
        {
            sink.controlled(control, event);
            return self.control(control);
        }
        let step = &Step { number: self.journal.events() + 1, raw_number: position, event };
        let verdict = self.monitor.step(event.index, event.values, event.time);
        let violations = verdict.map_err(Error::bad_event)?;
        self.journal.record(step, violations);
        self.verdicts.set(violations.iter().map(|violation| violation.index));
        sink.judged(step, violations);
        for violation in violations {
            if self.results.is_some() {
                self.unwritten_results.extend(itoa::Buffer::new().format(step.number).as_bytes());
                self.unwritten_results.push(b'\n');
            }
            if self.prints_violations {
                print_violation(&mut self.printed, step, violation);
            }
        }
        if self.changes.is_some() {
            self.print_changes(step);
        }
        Ok(())
    }

    #[cold]
    fn control(&mut self, control: Control) -> Result<(), Error> {
        match control {
            Control::Init => self.verdicts.reset(),
            Control::Skip => self.print_summary(),
            Control::End => {
                self.print_summary();
                self.write_profile()?;
            }
        }
        Ok(())
    }

    pub fn start_debugging(&mut self) {
        let (changes, relations) = Changes::new(&*self.monitor);
        self.changes = Some(changes);
        self.printed.extend(relations.bytes());
    }

    #[cold]
    fn print_changes(&mut self, step: &Step<'_>) {
        let Some(changes) = &mut self.changes else { return };
        _ = write!(self.printed, "After event {}, ", step.number);
        push_event(&mut self.printed, step.event);
        _ = write!(self.printed, ":\n{}\n", changes.next(&*self.monitor));
    }

    /// PyDejaVu's summary lacks the first line, which counts the events.
    pub fn print_summary(&mut self) {
        let summary = self.journal.summary().to_string();
        self.printed.extend(summary.split_inclusive('\n').skip(1).flat_map(str::bytes));
    }

    pub fn write_profile(&self) -> Result<(), Error> {
        let Some(path) = &self.profile else { return Ok(()) };
        std::fs::write(path, dejavu_driver::profile(&*self.monitor).trim_start())
            .map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        let Some(file) = &mut self.results else { return Ok(()) };
        let written = file.write_all(&self.unwritten_results);
        self.unwritten_results.clear();
        written.map_err(|cause| Error::new(format!("cannot write the result file: {cause}")))
    }

    pub fn save(&self) -> Result<(Vec<u8>, String), Error> {
        let (summary, violated) = (self.journal.summary(), self.verdicts.violated().into());
        let (position, ticks) = (self.position, self.time.map(Time::ticks));
        let saved = serde_json::to_string(&Saved { summary, position, violated, ticks });
        Ok((self.monitor.to_bytes(), saved.map_err(Error::new)?))
    }

    pub fn load(&mut self, snapshot: &[u8], saved: &str) -> Result<(), Error> {
        let saved: Saved = serde_json::from_str(saved).map_err(Error::new)?;
        self.time = saved.ticks.map(Time::from_ticks).transpose().map_err(Error::new)?;
        self.monitor.take_up(snapshot).map_err(Error::new)?;
        self.journal = Journal::new(&self.monitor.signature(), &saved.summary);
        self.verdicts.set(saved.violated);
        self.position = saved.position;
        Ok(())
    }
}

fn print_violation(out: &mut Vec<u8>, step: &Step<'_>, violation: &Violation) {
    let (property, number) = (&violation.property, step.number);
    _ = write!(
        out,
        "\n*** Property {property} violated on event number {number}:\n\n{BANNER}\n#### "
    );
    push_event(out, step.event);
    _ = write!(out, "\n{BANNER}\n\n");
}

pub fn is_control(name: &str) -> bool {
    Control::named(name).is_some()
}

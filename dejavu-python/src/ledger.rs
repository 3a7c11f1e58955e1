//! A monitor with its counts and its files. Nothing here calls Python.

use crate::backend::Backend;
use crate::store::Store;
use dejavu_driver::trace::Event;
use dejavu_driver::{Changes, Error, Journal, Step, Summary, push_event};
use dejavu_runtime::phase::Verdicts;
use dejavu_runtime::{Monitor, Signature, Time, Violation};
use dejavu_store::Ending;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

const BANNER: &str = "#########################################################";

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
    monitor: Backend,
    pub journal: Journal,
    pub verdicts: Verdicts,
    /// How many events have come, whatever became of them.
    position: u64,
    /// The time of the last of them that had one.
    pub time: Option<Time>,
    /// What is yet to go to `sys.stdout`.
    pub printed: Vec<u8>,
    /// The same for `sys.stderr`.
    pub warnings: Vec<u8>,
    pub prints_violations: bool,
    pub results: Option<File>,
    unwritten_results: Vec<u8>,
    profile: Option<Profile>,
    pub store: Option<Store>,
    /// The position when the files were last completed.
    pub finished_at: Option<u64>,
    changes: Option<Changes>,
}

enum Profile {
    Printed,
    File(PathBuf),
}

/// What a pickle holds beside the monitor's snapshot. Its fields are part of that format.
#[derive(Serialize, Deserialize)]
struct Saved {
    summary: Summary,
    position: u64,
    violated: Vec<usize>,
    ticks: Option<i128>,
    #[serde(default)]
    gaps: u64,
}

impl Ledger {
    pub fn new(monitor: Backend, signature: &Signature) -> Self {
        Self {
            monitor,
            journal: Journal::new(signature, &Summary::default()),
            verdicts: Verdicts::new(signature),
            position: 0,
            time: None,
            printed: Vec::new(),
            prints_violations: false,
            results: None,
            unwritten_results: Vec::new(),
            warnings: Vec::new(),
            profile: None,
            store: None,
            finished_at: None,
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
        let violations = self.monitor.step(event)?;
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
        let stored = self.store.as_mut().map_or(Ok(()), |store| store.observe(step, violations));
        if self.changes.is_some() {
            self.print_changes(step);
        }
        stored
    }

    #[cold]
    fn control(&mut self, control: Control) -> Result<(), Error> {
        match control {
            Control::Init => self.verdicts.reset(),
            Control::Skip => self.print_summary(),
            Control::End => {
                self.print_summary();
                self.finish(&Ending::Finished)?;
            }
        }
        Ok(())
    }

    /// Tells the store of a skipped event or a gap.
    pub fn unjudged(&mut self, reason: &Error) -> Result<(), Error> {
        self.finished_at = None;
        self.store.as_mut().map_or(Ok(()), |store| store.unjudged(reason))
    }

    pub fn start_debugging(&mut self) {
        let Some(monitor) = self.monitor.interpreter() else { return };
        let (changes, relations) = Changes::new(monitor);
        self.changes = Some(changes);
        self.printed.extend(relations.bytes());
    }

    #[cold]
    fn print_changes(&mut self, step: &Step<'_>) {
        let (Some(changes), Some(monitor)) = (&mut self.changes, self.monitor.interpreter()) else {
            return;
        };
        _ = write!(self.printed, "After event {}, ", step.number);
        push_event(&mut self.printed, step.event);
        _ = write!(self.printed, ":\n{}\n", changes.next(monitor));
    }

    /// PyDejaVu's summary lacks the first line, which counts the events.
    pub fn print_summary(&mut self) {
        let summary = self.journal.describe();
        self.printed.extend(summary.split_inclusive('\n').skip(1).flat_map(str::bytes));
    }

    pub fn start_profile(&mut self, path: Option<PathBuf>) {
        self.monitor.interpreter().into_iter().for_each(Monitor::start_profile);
        self.profile = Some(path.map_or(Profile::Printed, Profile::File));
    }

    fn write_profile(&mut self) -> Result<(), Error> {
        let (Some(profile), Some(monitor)) = (&self.profile, self.monitor.interpreter()) else {
            return Ok(());
        };
        let table = dejavu_driver::profile(monitor);
        match profile {
            Profile::Printed => self.printed.write_all(table.as_bytes()).map_err(Error::new),
            Profile::File(path) => std::fs::write(path, table.trim_start())
                .map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display()))),
        }
    }

    /// Completes the store and the profile. The first ending stands until another event comes.
    pub fn finish(&mut self, ending: &Ending) -> Result<(), Error> {
        if self.finished_at == Some(self.position) {
            return Ok(());
        }
        if let Some(store) = &mut self.store {
            let warning = store.finish(&self.journal.summary(), ending)?;
            self.warnings.extend(warning.unwrap_or_default().bytes());
        }
        self.finished_at = Some(self.position);
        self.write_profile()
    }

    pub fn commit(&mut self) -> Result<(), Error> {
        self.store.as_mut().map_or(Ok(()), Store::commit)
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        let Some(file) = &mut self.results else { return Ok(()) };
        let written = file.write_all(&self.unwritten_results);
        self.unwritten_results.clear();
        written.map_err(|cause| Error::new(format!("cannot write the result file: {cause}")))
    }

    pub fn save(&mut self) -> Result<(Vec<u8>, String), Error> {
        let (summary, violated) = (self.journal.summary(), self.verdicts.violated().into());
        let (position, ticks) = (self.position, self.time.map(Time::ticks));
        let gaps = summary.gaps;
        let saved = serde_json::to_string(&Saved { summary, position, violated, ticks, gaps });
        Ok((self.monitor.snapshot()?, saved.map_err(Error::new)?))
    }

    pub fn load(
        &mut self,
        signature: &Signature,
        snapshot: &[u8],
        saved: &str,
    ) -> Result<(), Error> {
        let saved: Saved = serde_json::from_str(saved).map_err(Error::new)?;
        self.time = saved.ticks.map(Time::from_ticks).transpose().map_err(Error::new)?;
        self.monitor.restore(snapshot)?;
        self.journal = Journal::new(signature, &saved.summary);
        self.journal.record_gaps(saved.gaps);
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

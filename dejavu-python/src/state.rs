//! The driver's ledger, with what PyDejaVu prints and a pickle keeps. Nothing here calls Python.

use crate::backend::Backend;
use crate::findings::Findings;
use dejavu_driver::trace::{Control, Event};
use dejavu_driver::{Changes, Error, Ledger, Reporter, ResultFile, Step, Summary};
use dejavu_driver::{profile, push_event, push_headline};
use dejavu_runtime::{Time, Violation};
use dejavu_store::{Ending, Recorder};
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::PathBuf;

const BANNER: &str = "#########################################################";

pub const INIT: &str = Control::Init.name();
pub const END: &str = Control::End.name();
pub const SKIP: &str = "#skip#";

pub fn is_control(name: &str) -> bool {
    matches!(name, INIT | END | SKIP)
}

pub struct State {
    pub ledger: Ledger<Backend, Box<Recorder>>,
    pub output: Output,
    pub input: Input,
}

#[derive(Default)]
pub struct Input {
    /// How many events have come, whatever became of them.
    position: u64,
    /// The time of the last of them that had one.
    pub time: Option<Time>,
}

#[derive(Default)]
pub struct Output {
    /// What is yet to go to `sys.stdout`, and to `sys.stderr`.
    pub printed: Vec<u8>,
    pub warnings: Vec<u8>,
    pub prints_violations: bool,
    pub results: Option<ResultFile>,
    pub changes: Option<Changes>,
    pub has_profile: bool,
    /// Without it, the profile is printed.
    pub profile_file: Option<PathBuf>,
    /// The position when the files were last completed.
    pub finished_at: Option<u64>,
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

impl Input {
    /// Notes an event of the input, and returns its position.
    #[inline]
    pub fn arrive(&mut self, event: &Event<'_>) -> u64 {
        self.time = event.written_time.map(|_| event.time).or(self.time);
        self.position += 1;
        self.position
    }
}

impl State {
    /// After an error from the monitor, all is as it was.
    #[inline(always)]
    pub fn judge(&mut self, event: &Event<'_>, at: u64, found: &mut Findings) -> Result<(), Error> {
        if event.index.is_none() && is_control(event.name) {
            return self.control(event.name);
        }
        let Self { ledger, output, .. } = self;
        ledger.judge(event, at, &mut Sinks(output, found))?;
        found.events += 1;
        if let Some(changes) = &mut output.changes
            && let Some(monitor) = ledger.stepper.monitor.interpreter()
        {
            output.printed.extend(changes.after(ledger.stepper.events, event, monitor).bytes());
        }
        Ok(())
    }

    #[cold]
    fn control(&mut self, name: &str) -> Result<(), Error> {
        match name {
            INIT => self.ledger.stepper.verdicts.reset(),
            _ => self.print_summary(),
        }
        if name == END { self.finish(&Ending::Finished) } else { Ok(()) }
    }

    /// PyDejaVu's summary lacks the first line, which counts the events.
    pub fn print_summary(&mut self) {
        let summary = self.ledger.summary().describe().to_string();
        self.output.printed.extend(summary.split_inclusive('\n').skip(1).flat_map(str::bytes));
    }

    /// Completes the store and the profile. The first ending stands until another event comes.
    pub fn finish(&mut self, ending: &Ending) -> Result<(), Error> {
        let (summary, Self { ledger, output, input }) = (self.ledger.summary(), self);
        if output.finished_at == Some(input.position) {
            return Ok(());
        }
        if let Some(store) = &mut ledger.observer
            && let Some(warning) = store.finish(&summary, ending).map_err(Error::new)?
        {
            _ = writeln!(output.warnings, "warning: {warning}");
        }
        output.finished_at = Some(input.position);
        let monitor = ledger.stepper.monitor.interpreter().filter(|_| output.has_profile);
        match (monitor.map(|monitor| profile(monitor)), &output.profile_file) {
            (None, _) => Ok(()),
            (Some(table), None) => output.printed.write_all(table.as_bytes()).map_err(Error::new),
            (Some(table), Some(path)) => std::fs::write(path, table.trim_start())
                .map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display()))),
        }
    }

    pub fn save(&mut self) -> Result<(Vec<u8>, String), Error> {
        let (summary, stepper) = (self.ledger.summary(), &mut self.ledger.stepper);
        let (violated, gaps) = (stepper.verdicts.violated().into(), summary.gaps);
        let (position, ticks) = (self.input.position, self.input.time.map(Time::ticks));
        let saved = serde_json::to_string(&Saved { summary, position, violated, ticks, gaps });
        Ok((stepper.monitor.snapshot()?, saved.map_err(Error::new)?))
    }

    pub fn load(&mut self, snapshot: &[u8], saved: &str) -> Result<(), Error> {
        let saved: Saved = serde_json::from_str(saved).map_err(Error::new)?;
        let time = saved.ticks.map(Time::from_ticks).transpose().map_err(Error::new)?;
        self.input = Input { position: saved.position, time };
        self.ledger.resume(&Summary { gaps: saved.gaps, ..saved.summary });
        self.ledger.stepper.verdicts.set(saved.violated);
        self.ledger.stepper.monitor.restore(snapshot)
    }
}

struct Sinks<'a>(&'a mut Output, &'a mut Findings);

impl Reporter for Sinks<'_> {
    fn report(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), Error> {
        let Self(Output { printed, prints_violations, results, .. }, findings) = self;
        findings.add(step, violations);
        results.iter_mut().for_each(|results| results.add(violations));
        for violation in violations.iter().filter(|_| *prints_violations) {
            printed.push(b'\n');
            push_headline(printed, violation);
            _ = write!(printed, "\n{BANNER}\n#### ");
            push_event(printed, step.event);
            _ = write!(printed, "\n{BANNER}\n\n");
        }
        Ok(())
    }
}

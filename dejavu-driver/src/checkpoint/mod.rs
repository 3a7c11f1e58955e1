//! Saves a run so that it can be resumed, and resumes it.

mod cohorts;
mod place;
mod run;
mod v1;
mod v2;

pub use run::Run;

use crate::error::{Error, cannot};
use crate::files::{self, Lock};
use crate::judge::Judge;
use crate::options::Options;
use crate::summary::Summary;
use crate::trace::{Event, Place};
use cohorts::Cohorts;
use dejavu_runtime::Monitor;
use dejavu_runtime::phase::{Phase, Verdicts};
use dejavu_runtime::snapshot::{Snapshot, SnapshotError, refuse_new};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Unless it is given, the interval is this, or ten times what saving takes if that is longer.
const INTERVAL: Duration = Duration::from_secs(10);

/// Keeps other runs from the checkpoint at `path`, by whatever name they know it.
pub fn lock(path: &Path) -> Result<Lock, Error> {
    Lock::beside(path).map_err(cannot("write the checkpoint", path))
}

/// Loads the checkpoint at `path`, if there is one, into the monitor and the phase.
/// If that fills `cohorts`, they take the monitor's place in the run.
pub fn resume<'m>(
    path: &Path,
    options: &Options,
    monitor: &mut (impl Monitor + 'm),
    cohorts: &mut Option<Box<dyn Monitor + 'm>>,
    phase: Option<(&mut dyn Phase, &mut Verdicts)>,
) -> Result<Option<Run>, Error> {
    let refuse = |cause: SnapshotError| Error::new(cause).in_file(path);
    if phase.as_ref().is_some_and(|(phase, _)| phase.save().is_none()) {
        return Err(refuse(SnapshotError::PhaseCannotSave));
    }
    if !path.try_exists().map_err(cannot("read the checkpoint", path))? {
        return Ok(None);
    }
    let bytes = path.is_file().then(|| fs::read(path)).transpose();
    let bytes = bytes.map_err(cannot("read the checkpoint", path))?.unwrap_or_default();
    let mut has_other_fields = false;
    let load = || {
        let mut snapshot = Snapshot::from_bytes(&bytes)?;
        drop(bytes);
        let mut run = read_run(&snapshot).ok_or(SnapshotError::Damaged)?;
        let (signature, storage) = (monitor.signature(), monitor.storage());
        let mut origins = snapshot.origins(&signature, &storage)?;
        for (property, origin) in origins.iter_mut().enumerate() {
            has_other_fields |=
                origin.take_if(|_| run.has_other_fields(&signature, property)).is_some();
        }
        if !options.allow_new_properties {
            refuse_new(&signature, &origins)?;
        }
        let saved = snapshot.manifest.iter().flat_map(|manifest| &manifest.properties);
        run.carry_over(saved.map(|it| it.name.clone()).collect(), &signature, &origins);
        let mut loaded = cohorts::load(&mut snapshot, monitor, &origins)?;
        snapshot.restore_phase(&origins, phase)?;
        if loaded.len() > 1 {
            *cohorts = Some(Box::new(Cohorts::new(loaded)));
        } else if let Some(only) = loaded.pop() {
            *monitor = only.monitor;
        }
        Ok(Some(run))
    };
    load().map_err(|cause| {
        let hint = match cause {
            SnapshotError::NewProperties(_) if has_other_fields => {
                "fields were read by the names of parameters, and some of those have changed; \
                 declare the events as they were, or start afresh with --allow-new-properties"
            }
            SnapshotError::NewProperties(_) => {
                "--allow-new-properties starts those afresh, and keeps the history of the others"
            }
            SnapshotError::OtherSpec => {
                "it has format 1: resume it once with its own spec, and it will survive edits; \
                 to start afresh, move it away"
            }
            _ => "to start afresh, move it away or name another file",
        };
        refuse(cause).with_hint(hint)
    })
}

fn read_run(snapshot: &Snapshot) -> Option<Run> {
    let run = match (&snapshot.run, &snapshot.manifest) {
        (Some(bytes), None) => v1::read(bytes)?,
        (Some(bytes), Some(_)) => v2::read(bytes)?,
        (None, _) => {
            let events = snapshot.states[0].steps;
            let summary = Summary { events, raw_events: events, ..Summary::default() };
            Run { summary, ..Run::default() }
        }
    };
    run.summary.is_plausible().then_some(run)
}

pub struct Checkpoints<'a> {
    path: &'a Path,
    /// The file itself, if `path` is a link. The link stays.
    target: PathBuf,
    temporary: PathBuf,
    interval: Duration,
    /// When the last one was saved, and the number of records behind it.
    last: (Instant, u64),
    first_event: Option<u32>,
    has_seen_event: bool,
    /// Whether a trace that starts with `first_event` has to be refused.
    may_be_replay: bool,
}

impl<'a> Checkpoints<'a> {
    /// Fails at once if checkpoints cannot be written to `path`.
    pub fn new(path: &'a Path, options: &Options, run: &Run) -> Result<Self, Error> {
        let target = files::target(path);
        let temporary = target.with_added_extension("partial");
        let probe = File::create(&temporary).and_then(|_| fs::remove_file(&temporary));
        probe.map_err(cannot("write the checkpoint", path))?;
        Ok(Self {
            path,
            target,
            temporary,
            interval: options.checkpoint_interval.unwrap_or(INTERVAL),
            last: (Instant::now(), run.summary.records()),
            first_event: run.first_event,
            has_seen_event: false,
            may_be_replay: !options.allow_new_trace
                && run.place.as_ref().is_some_and(Place::is_pipe),
        })
    }

    /// A pipe has no place to go back to, so it must go on where the last one ended.
    pub fn refuse_replay(&mut self, event: &Event<'_>) -> Result<(), Error> {
        if std::mem::replace(&mut self.has_seen_event, true) {
            return Ok(());
        }
        let text = [&[event.name], event.values, event.written_time.as_slice()].concat().join("\0");
        let checksum = Some(crc32fast::hash(text.as_bytes()));
        if std::mem::replace(&mut self.first_event, checksum) == checksum && self.may_be_replay {
            return Err(Error::new(
                "this trace starts like the one that the checkpoint has judged",
            )
            .with_hint("send only the events that follow; if these do, pass --allow-new-trace")
            .at(event.file, event.line));
        }
        Ok(())
    }

    pub fn is_due(&self, judge: &Judge<'_>, place: &Place) -> bool {
        let (time, records) = self.last;
        // Every file starts with no text, so that place would not tell which file was meant.
        judge.ledger.tally.totals.records() != records
            && !place.is_start_of_file()
            && time.elapsed() >= self.interval
    }

    /// The output must have been flushed.
    pub fn save(
        &mut self,
        judge: &mut Judge<'_>,
        phase: Option<&dyn Phase>,
        place: &Place,
    ) -> Result<(), Error> {
        let start = Instant::now();
        judge.ledger.sync()?;
        let events = judge.ledger.stepper.monitor.signature().events.into_iter();
        let run = Run {
            parameters: events
                .filter(|_| place.by_name)
                .map(|it| (it.name, it.parameters))
                .collect(),
            place: Some(place.clone()),
            summary: judge.ledger.summary(),
            results: judge.output.results.as_mut().map_or(Ok(None), |results| results.sync())?,
            first_event: self.first_event,
            ..Run::default()
        };
        let mut snapshot = Snapshot::of(judge.ledger.stepper.monitor);
        if let Some(phase) = phase {
            snapshot =
                snapshot.with_phase(phase, &judge.ledger.stepper.verdicts).map_err(Error::new)?;
        }
        let records = run.summary.records();
        snapshot.run = Some(v2::write(run).map_err(Error::new)?);
        let written = self.replace(&snapshot.into_bytes());
        written
            .inspect_err(|_| _ = fs::remove_file(&self.temporary))
            .map_err(cannot("write the checkpoint", self.path))?;
        self.last = (Instant::now(), records);
        let interval = judge.options.checkpoint_interval;
        self.interval = interval.unwrap_or(INTERVAL.max(start.elapsed() * 10));
        Ok(())
    }

    /// Whenever the process or the machine stops, the file is the old checkpoint or the new one.
    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::create(&self.temporary)?;
        if let Ok(old) = self.path.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&self.temporary, &self.target)?;
        files::sync_name(&self.target)
    }
}

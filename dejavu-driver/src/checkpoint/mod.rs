//! Saves a run so that it can be resumed, and resumes it.

mod v1;

use crate::error::{Error, cannot};
use crate::files::{self, Lock};
use crate::judge::Judge;
use crate::options::Options;
use crate::results::Prefix;
use crate::summary::Summary;
use crate::trace::{Event, Place};
use dejavu_runtime::Monitor;
use dejavu_runtime::phase::{Phase, Verdicts};
use dejavu_runtime::snapshot::{Snapshot, SnapshotError};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Unless it is given, the interval is this, or ten times what saving takes if that is longer.
const INTERVAL: Duration = Duration::from_secs(10);

/// The driver's section of a snapshot.
#[derive(Default)]
pub struct Run {
    /// `None` in a snapshot that a program took of its own monitor.
    pub place: Option<Place>,
    pub summary: Summary,
    pub results: Option<Prefix>,
    /// The checksum of the first event that the run read.
    first_event: Option<u32>,
}

/// Keeps other runs from the checkpoint at `path`, by whatever name they know it.
pub fn lock(path: &Path) -> Result<Lock, Error> {
    Lock::beside(path).map_err(cannot("write the checkpoint", path))
}

/// Loads the checkpoint at `path`, if there is one, into the monitor and the phase.
/// If that fills `cohorts`, they take the monitor's place in the run.
pub fn resume<'m>(
    path: &Path,
    _options: &Options,
    monitor: &mut (impl Monitor + 'm),
    _cohorts: &mut Option<Box<dyn Monitor + 'm>>,
    phase: Option<(&mut dyn Phase, &mut Verdicts)>,
) -> Result<Option<Run>, Error> {
    let refuse = |cause: SnapshotError| Error::new(cause).in_file(path);
    if phase.as_ref().is_some_and(|(phase, _)| phase.save().is_none()) {
        return Err(refuse(SnapshotError::PhaseCannotSave));
    }
    if !path.try_exists().map_err(cannot("read the checkpoint", path))? {
        return Ok(None);
    }
    let load = || {
        let bytes = path.is_file().then(|| fs::read(path)).transpose();
        let bytes = bytes.map_err(cannot("read the checkpoint", path))?.unwrap_or_default();
        let snapshot = Snapshot::from_bytes(&bytes).map_err(refuse)?;
        drop(bytes);
        let run = Run::of(&snapshot).ok_or_else(|| refuse(SnapshotError::Damaged))?;
        snapshot.restore(monitor, phase).map(|()| Some(run)).map_err(refuse)
    };
    load().map_err(|error| error.with_hint("to start afresh, move it away or name another file"))
}

impl Run {
    /// What to say on resuming, `at` a file and line.
    pub fn notes(&self, at: &str) -> String {
        format!("note: resuming after event {}, at {at}\n", self.summary.events)
    }

    fn of(snapshot: &Snapshot) -> Option<Self> {
        let mut run = Self::default();
        match &snapshot.run {
            Some(bytes) => run = v1::read(bytes)?,
            None => {
                run.summary.events = snapshot.state.steps;
                run.summary.raw_events = snapshot.state.steps;
            }
        }
        run.summary.is_plausible().then_some(run)
    }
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
        judge.tally.totals.records() != records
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
        judge.observer.iter_mut().try_for_each(|observer| observer.sync()).map_err(Error::new)?;
        let run = Run {
            place: Some(place.clone()),
            summary: judge.tally.summary(),
            results: judge.output.results.as_mut().map_or(Ok(None), |results| results.sync())?,
            first_event: self.first_event,
        };
        let mut snapshot = Snapshot::of(judge.monitor);
        if let Some(phase) = phase {
            snapshot = snapshot.with_phase(phase, &judge.verdicts).map_err(Error::new)?;
        }
        let records = run.summary.records();
        snapshot.run = Some(v1::write(run).map_err(Error::new)?);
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

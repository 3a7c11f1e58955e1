//! Adds a run to a store.

use crate::database;
use crate::decide::Decider;
use crate::ending::Ending;
use crate::error::{Cause, Error, Result};
use crate::explainer::Explainer;
use crate::show::with_comment;
use crate::verdict::{INSERT, Verdict};
use dejavu_driver::{Observer, Outcome, Step, Summary};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use dejavu_syntax::Spec;
use rusqlite::{Connection, params};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Verdicts wait in memory, up to this many bytes, so that the write lock is held only briefly.
const BATCH: usize = 2 << 20;

/// How often a run without verdicts notes how far it has come.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// How many skipped events and gaps of a run are stored. All are counted.
const UNJUDGED: usize = 1000;

pub(crate) const PROGRAM: &str = concat!("dejavu ", env!("CARGO_PKG_VERSION"));

/// What is about to be checked.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    pub spec: &'a Spec,
    pub spec_file: Option<&'a Path>,
    /// Empty where events come one by one.
    pub traces: &'a [PathBuf],
    /// Also keeps satisfied verdicts, and the atoms that decided. The recorder must then see every
    /// event from the monitor's first, so a monitor that was restored will not do.
    pub store_all: bool,
}

impl<'a> Run<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, spec_file: None, traces: &[], store_all: false }
    }
}

/// Writes the verdicts of one run. They are safe from a kill once [`Observer::flush`] returns.
///
/// An event that comes from no file has an empty `file` and `line` 0.
pub struct Recorder {
    path: PathBuf,
    connection: Connection,
    run: i64,
    /// The row in `checks` of each property.
    checks: Vec<i64>,
    decider: Option<Decider>,
    explainer: Option<Explainer>,
    /// The numbers of the first and the last event.
    span: Option<(u64, u64)>,
    pending: Vec<Verdict>,
    pending_bytes: usize,
    /// The file of all pending verdicts.
    pending_file: String,
    /// The file, line and message of each skipped event or gap that is yet to be written.
    unjudged: Vec<(Option<String>, Option<i64>, String)>,
    unjudged_room: usize,
    /// When the last commit was, and `span` at that time.
    committed: (Instant, Option<(u64, u64)>),
}

impl Recorder {
    /// Adds an unfinished run to the store at `path`, which is created if need be.
    pub fn start(path: &Path, run: &Run<'_>) -> Result<Self, Error> {
        let start = || {
            let mut connection = database::open_or_create(path)?;
            let (id, checks) = register(&mut connection, run)?;
            Ok::<_, Cause>(Self {
                path: path.into(),
                connection,
                run: id,
                checks,
                decider: run.store_all.then(|| Decider::new(run.spec)),
                explainer: None,
                span: None,
                pending: Vec::new(),
                pending_bytes: 0,
                pending_file: String::new(),
                unjudged: Vec::new(),
                unjudged_room: UNJUDGED,
                committed: (Instant::now(), None),
            })
        };
        start().map_err(|cause| cause.at(path))
    }

    /// The run's `id` in the store.
    pub fn run_id(&self) -> i64 {
        self.run
    }

    /// Also counts the events that a first phase skipped at the start or the end of the run.
    pub fn cover(&mut self, outcome: &Outcome) {
        let (first, last) = (outcome.resumed_after + 1, outcome.summary.events);
        self.span = (first <= last).then_some((first, last));
    }

    /// Makes [`Recorder::finish`] explain the first violations of each property. If the run
    /// `is_whole`, and resumes no other, a first phase may skip or repeat event numbers.
    pub fn explaining(mut self, spec: &Spec, is_whole: bool) -> Self {
        self.explainer = Some(Explainer::new(spec, is_whole));
        self
    }

    /// Marks the run as ended. If more events follow, it is unfinished again until the next call.
    /// Returns what kept the violations from being explained, which is worth only a warning.
    pub fn finish(&mut self, summary: &Summary, ending: &Ending) -> Result<Option<Error>, Error> {
        let mut finish = || {
            self.commit()?;
            self.conclude(summary, ending)?;
            let unexplained = self.explain().err().map(|cause| cause.at(&self.path));
            self.empty_log().map(|()| unexplained)
        };
        finish().map_err(|cause| cause.at(&self.path))
    }

    /// The page that [`report`](crate::report()) gives for this run.
    pub fn report(&mut self) -> Result<String, Error> {
        let page =
            self.commit().and_then(|()| crate::report::page(&self.connection, Some(self.run)));
        page.map_err(|cause| cause.at(&self.path))
    }

    fn explain(&mut self) -> Result<()> {
        let Some(explainer) = &mut self.explainer else { return Ok(()) };
        let explanations = explainer.explanations()?;
        let transaction = self.connection.transaction()?;
        let mut explained = vec![0_i64; self.checks.len()];
        for (property, claims) in explanations {
            transaction.execute(
                "INSERT OR REPLACE INTO explanations SELECT id, ? FROM verdicts
                 WHERE check_id = ? AND holds = 0 ORDER BY id LIMIT 1 OFFSET ?",
                (serde_json::to_string(&claims)?, self.checks[property], explained[property]),
            )?;
            explained[property] += 1;
        }
        Ok(transaction.commit()?)
    }

    /// A copy of the one file is then whole, even while someone else has it open.
    fn empty_log(&self) -> Result<()> {
        Ok(self.connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?)
    }

    fn record(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<()> {
        if self.pending_file != step.event.file {
            self.commit()?;
            step.event.file.clone_into(&mut self.pending_file);
        }
        self.decider.iter_mut().for_each(|decider| decider.step(step.event));
        let (known, decider) = (self.pending.len(), self.decider.as_ref());
        for violation in violations {
            let decision = decider.and_then(|decider| decider.of_violation(violation, step.event));
            self.pending.push(Verdict::violated(step, violation, decision)?);
        }
        for &property in decider.iter().flat_map(|decider| decider.concerned(step.event)) {
            if violations.iter().all(|violation| violation.index != property) {
                let decision = decider.and_then(|decider| decider.of_satisfied(property));
                self.pending.push(Verdict::satisfied(step, property, decision)?);
            }
        }
        self.pending_bytes += self.pending[known..].iter().map(Verdict::size).sum::<usize>();
        Ok(())
    }

    fn has_pending(&self) -> bool {
        !self.pending.is_empty() || !self.unjudged.is_empty()
    }

    /// Writes the pending verdicts together with the counts, so that the two always agree.
    fn commit(&mut self) -> Result<()> {
        if !self.has_pending() && self.span == self.committed.1 {
            return Ok(());
        }
        let transaction = self.connection.transaction()?;
        insert(&transaction, &self.pending, &self.pending_file, &self.checks)?;
        for (file, line, message) in &self.unjudged {
            let mut insert =
                transaction.prepare_cached("INSERT INTO unjudged VALUES (?, ?, ?, ?)")?;
            insert.execute((self.run, file, line, message))?;
        }
        let (first, last) = self.span.map(|(a, b)| (a.cast_signed(), b.cast_signed())).unzip();
        let update = "UPDATE runs SET first_event = ?, last_event = ?,
                      status = 'unfinished', ended_at = NULL, error = NULL, vacuous = 0
                      WHERE id = ?";
        transaction.prepare_cached(update)?.execute((first, last, self.run))?;
        transaction.commit()?;
        self.pending.clear();
        self.unjudged.clear();
        (self.pending_bytes, self.committed) = (0, (Instant::now(), self.span));
        Ok(())
    }

    fn conclude(&mut self, summary: &Summary, ending: &Ending) -> Result<()> {
        let (transaction, (status, error)) = (self.connection.transaction()?, ending.columns());
        let [bad_events, gaps] = [summary.bad_events, summary.gaps].map(u64::cast_signed);
        transaction.execute(
            "UPDATE runs SET status = ?, error = ?, bad_events = ?, gaps = ?, vacuous = ?,
             ended_at = strftime('%Y-%m-%dT%H:%M:%fZ') WHERE id = ?",
            (status, error, bad_events, gaps, matches!(ending, Ending::Vacuous(_)), self.run),
        )?;
        for (at, (check, (_, total))) in self.checks.iter().zip(&summary.properties).enumerate() {
            let update =
                "UPDATE checks SET earlier_violations = max(? - violations, 0), exercised = ?
                          WHERE id = ?";
            let values = (total.cast_signed(), summary.is_exercised(at), check);
            transaction.prepare_cached(update)?.execute(values)?;
        }
        transaction.execute("DELETE FROM event_counts WHERE run_id = ?", [self.run])?;
        let listed = summary.counts.iter().map(|it| (Some(&it.name), it.count, it.in_spec));
        let unlisted = (summary.unlisted > 0).then_some((None, summary.unlisted, false));
        for (name, count, in_spec) in listed.chain(unlisted) {
            let mut insert =
                transaction.prepare_cached("INSERT INTO event_counts VALUES (?, ?, ?, ?)")?;
            insert.execute((self.run, name, count.cast_signed(), in_spec))?;
        }
        Ok(transaction.commit()?)
    }
}

impl Observer for Recorder {
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError> {
        if !violations.is_empty() || self.decider.is_some() {
            self.record(step, violations).map_err(|cause| cause.at(&self.path))?;
        }
        self.explainer.iter_mut().for_each(|explainer| explainer.observe(step, violations));
        self.span.get_or_insert((step.number, 0)).1 = step.number;
        if self.pending_bytes >= BATCH { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), PhaseError> {
        if self.has_pending() || self.committed.0.elapsed() >= HEARTBEAT {
            self.commit().map_err(|cause| cause.at(&self.path))?;
        }
        Ok(())
    }

    fn sync(&mut self) -> Result<(), PhaseError> {
        let synced = self.commit().and_then(|()| database::sync(&self.connection));
        Ok(synced.map_err(|cause| cause.at(&self.path))?)
    }

    fn unjudged(&mut self, reason: &dejavu_driver::Error) -> Result<(), PhaseError> {
        if let Some(room) = self.unjudged_room.checked_sub(1) {
            let (file, line) = (reason.file().map(String::from), reason.line());
            self.unjudged.push((file, line.map(u64::cast_signed), reason.to_string()));
            self.unjudged_room = room;
        }
        Ok(())
    }
}

/// A run that is never finished keeps its verdicts.
impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.commit();
    }
}

/// Returns the ids of the run and of its checks.
fn register(connection: &mut Connection, run: &Run<'_>) -> Result<(i64, Vec<i64>)> {
    let transaction = connection.transaction()?;
    let traces: Vec<_> = run.traces.iter().map(|path| path.to_string_lossy()).collect();
    transaction.execute(
        "INSERT INTO runs (spec_file, spec, traces, stores_all, program) VALUES (?, ?, ?, ?, ?)",
        params![
            run.spec_file.map(Path::to_string_lossy),
            run.spec.source,
            serde_json::to_string(&traces)?,
            run.store_all,
            PROGRAM,
        ],
    )?;
    let (id, mut checks) = (transaction.last_insert_rowid(), Vec::new());
    for (index, property) in run.spec.properties.iter().enumerate() {
        let definition = run.spec.definition(index);
        let insert = "INSERT OR IGNORE INTO properties (name, definition) VALUES (?, ?)";
        transaction.prepare_cached(insert)?.execute((&property.name.text, &definition))?;
        let insert = "INSERT INTO checks (run_id, property_id, text)
                      SELECT ?, id, ? FROM properties WHERE definition = ?";
        let values = (id, with_comment(run.spec, property.span), &definition);
        checks.push(transaction.prepare_cached(insert)?.insert(values)?);
    }
    transaction.commit()?;
    Ok((id, checks))
}

fn insert(connection: &Connection, verdicts: &[Verdict], file: &str, checks: &[i64]) -> Result<()> {
    let file = (!file.is_empty() && !verdicts.is_empty())
        .then(|| file_id(connection, file))
        .transpose()?;
    let mut insert = connection.prepare_cached(INSERT)?;
    let mut counts = vec![[0_i64; 2]; checks.len()];
    for verdict in verdicts {
        verdict.insert(&mut insert, checks[verdict.property], file)?;
        counts[verdict.property][usize::from(verdict.holds)] += 1;
    }
    let mut update = connection.prepare_cached(
        "UPDATE checks SET violations = violations + ?, satisfied = satisfied + ? WHERE id = ?",
    )?;
    for ([violations, satisfied], check) in counts.iter().zip(checks).filter(|it| *it.0 != [0; 2]) {
        update.execute((violations, satisfied, check))?;
    }
    Ok(())
}

fn file_id(connection: &Connection, path: &str) -> Result<i64> {
    connection.prepare_cached("INSERT OR IGNORE INTO files (path) VALUES (?)")?.execute([path])?;
    let mut query = connection.prepare_cached("SELECT id FROM files WHERE path = ?")?;
    Ok(query.query_row([path], |row| row.get(0))?)
}

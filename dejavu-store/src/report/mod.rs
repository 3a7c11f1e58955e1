//! One run as a web page, whose size does not depend on the number of violations.

mod events;
mod offenders;
mod plot;
mod rows;

use crate::database;
use crate::error::{Cause, Error, Result};
use crate::show;
use askama::Template;
use events::Events;
use offenders::Offenders;
use plot::{Axis, Bar};
use rows::{Explanation, Row};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use std::path::Path;

/// About how many violations the table has, shared among the violated properties.
const TABLE_ROWS: usize = 2000;

/// How many skipped events and gaps are listed.
const UNJUDGED_ROWS: i64 = 100;

/// The page for a run of the store at `path`, by default its latest. It needs no other file.
pub fn report(path: &Path, run: Option<i64>) -> Result<String, Error> {
    database::open(path)
        .and_then(|connection| page(&connection, run))
        .map_err(|cause| cause.at(path))
}

pub(crate) fn page(connection: &Connection, run: Option<i64>) -> Result<String> {
    // One transaction, so that the counts and rows of a run in progress agree.
    let snapshot = Transaction::new_unchecked(connection, TransactionBehavior::Deferred)?;
    Ok(Page::read(&snapshot, run)?.to_string())
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    run: Run,
    /// The violated ones first.
    properties: Vec<Property>,
    rows: Vec<Row>,
    events: Events,
    /// The messages of the first skipped events and gaps.
    unjudged: Vec<String>,
}

/// How much of its trace a run has checked.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Whole,
    /// It was read to its end, but events were skipped or lost.
    Patchy,
    Stopped,
    Failed,
    Unfinished,
}

struct Run {
    id: i64,
    spec_file: String,
    spec: String,
    traces: String,
    program: String,
    started_at: String,
    seconds: Option<f64>,
    extent: Extent,
    error: Vec<String>,
    axis: Axis,
    bad_events: i64,
    gaps: i64,
}

/// The id, name and text of a property in one run, and its violations in and before that.
type Check = (i64, String, String, i64, i64);

struct Property {
    name: String,
    text: Vec<String>,
    violations: i64,
    earlier_violations: i64,
    is_exercised: bool,
    bars: Vec<Bar>,
    offenders: Vec<Offenders>,
    explanations: Vec<Explanation>,
}

impl Page {
    fn read(connection: &Connection, id: Option<i64>) -> Result<Self> {
        let run = Run::read(connection, id)?.ok_or(Cause::NoRun(id))?;
        let mut query = connection.prepare(
            "SELECT checks.id, name, text, violations, earlier_violations, checks.*
             FROM checks JOIN properties ON properties.id = property_id
             WHERE run_id = ? ORDER BY violations + earlier_violations = 0, checks.id",
        )?;
        let checks = query.query_map([run.id], |row| {
            // Version 1 of the store lacks this column, and a run sets it when it ends.
            Ok((row.try_into()?, row.get("exercised").ok()))
        })?;
        let checks: Vec<(Check, _)> = checks.collect::<Result<_, _>>()?;
        let share = TABLE_ROWS / checks.iter().filter(|(check, _)| check.3 > 0).count().max(1);
        let (mut properties, mut rows) = (Vec::new(), Vec::new());
        let events = Events::read(connection, run.id)?;
        let unexercised = events.unexercised(&run.spec);
        for ((check, name, text, violations, earlier_violations), is_exercised) in checks {
            let offenders = offenders::read(connection, check)?;
            let firsts = offenders.iter().flat_map(|it| &it.worst).map(|it| it.first_verdict);
            rows.extend(rows::read(connection, check, share, &firsts.collect::<Vec<_>>())?);
            properties.push(Property {
                is_exercised: is_exercised
                    .unwrap_or_else(|| !events.is_vacuous() && !unexercised.contains(&name)),
                name,
                text: show::lines(&text),
                violations,
                earlier_violations,
                bars: run.axis.bars(connection, check)?,
                offenders,
                explanations: rows::explanations(connection, check)?,
            });
        }
        rows.sort_by_key(|row| row.id);
        let unjudged = unjudged(connection, run.id)?;
        Ok(Self { run, properties, rows, events, unjudged })
    }

    fn violations(&self) -> i64 {
        self.properties.iter().fold(0, |sum, property| property.violations.saturating_add(sum))
    }

    fn violated(&self) -> usize {
        self.properties.iter().filter(|property| property.is_violated()).count()
    }

    fn exercised(&self) -> usize {
        self.properties.iter().filter(|property| property.is_exercised).count()
    }

    fn is_whole(&self) -> bool {
        self.run.extent == Extent::Whole
    }

    /// Why the run is no pass, violations aside.
    fn shortfall(&self) -> Option<&'static str> {
        match self.run.extent {
            Extent::Failed => Some("The check failed"),
            Extent::Unfinished => Some("The check did not finish"),
            Extent::Stopped => Some("The check was stopped"),
            Extent::Patchy => Some("The check is incomplete"),
            Extent::Whole if self.violated() + self.exercised() == 0 => Some("Nothing was checked"),
            Extent::Whole => None,
        }
    }

    /// For the browser's tab.
    fn title(&self) -> String {
        let earlier = self.properties.iter().map(|property| property.earlier_violations);
        let total = earlier.fold(self.violations(), i64::saturating_add);
        let violations = show::counted(total, "violation");
        match (self.shortfall(), self.properties.len() - self.exercised()) {
            (Some(shortfall), _) if total > 0 => format!("{shortfall}, {violations}"),
            (Some(shortfall), _) => shortfall.into(),
            (None, idle @ 1..) if total == 0 => format!("{idle} not exercised, {violations}"),
            (None, _) => violations,
        }
    }
}

impl Run {
    fn read(connection: &Connection, id: Option<i64>) -> Result<Option<Self>> {
        let query = "
            SELECT *, unixepoch(ended_at, 'subsec') - unixepoch(started_at, 'subsec') AS seconds,
                   strftime('%Y-%m-%d %H:%M UTC', started_at) AS start,
                   (SELECT group_concat(value, ', ') FROM json_each(traces)) AS files
            FROM runs WHERE id = coalesce(?, (SELECT max(id) FROM runs))";
        let run = connection.query_row(query, [id], |row| {
            let text = |column| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
            // Version 1 of the store lacks these two columns.
            let (gaps, is_vacuous) = (row.get("gaps").unwrap_or(0), row.get("vacuous") == Ok(true));
            let bad_events = row.get("bad_events")?;
            let extent = match text("status")?.as_str() {
                "finished" if bad_events > 0 || gaps > 0 => Extent::Patchy,
                "finished" => Extent::Whole,
                "stopped" => Extent::Stopped,
                "error" if is_vacuous => Extent::Whole,
                "error" => Extent::Failed,
                _ => Extent::Unfinished,
            };
            Ok(Self {
                id: row.get("id")?,
                spec_file: show::line(&text("spec_file")?),
                spec: text("spec")?,
                traces: show::line(&text("files")?),
                program: text("program")?,
                started_at: text("start")?,
                seconds: row.get("seconds")?,
                extent,
                error: show::lines(&text("error")?),
                axis: Axis::new(row.get("first_event")?, row.get("last_event")?),
                bad_events,
                gaps,
            })
        });
        Ok(run.optional()?)
    }
}

impl Property {
    fn is_violated(&self) -> bool {
        self.violations > 0 || self.earlier_violations > 0
    }
}

fn unjudged(connection: &Connection, run: i64) -> Result<Vec<String>> {
    if database::version(connection)? < 2 {
        return Ok(Vec::new());
    }
    let query = "SELECT message FROM unjudged WHERE run_id = ? ORDER BY rowid LIMIT ?";
    let mut query = connection.prepare(query)?;
    let messages = query.query_map((run, UNJUDGED_ROWS), |row| row.get::<_, String>(0))?;
    messages.map(|message| Ok(show::message(&message?))).collect()
}

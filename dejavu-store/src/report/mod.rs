//! One run as a web page, whose size does not depend on the number of violations.

mod offenders;
mod plot;
mod rows;

use crate::database;
use crate::error::{Cause, Error, Result};
use crate::show;
use askama::Template;
use offenders::Offenders;
use plot::{Axis, Bar};
use rows::{Explanation, Row};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use std::path::Path;

/// About how many violations the table has, shared among the violated properties.
const TABLE_ROWS: usize = 2000;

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
    /// Names and counts.
    shared_events: Vec<(String, i64)>,
    only_in_spec: Vec<(String, i64)>,
    only_in_trace: Vec<(String, i64)>,
}

struct Run {
    id: i64,
    spec_file: String,
    spec: Vec<String>,
    traces: String,
    program: String,
    started_at: String,
    seconds: Option<f64>,
    status: String,
    error: Vec<String>,
    axis: Axis,
    bad_events: i64,
}

struct Property {
    name: String,
    text: Vec<String>,
    violations: i64,
    earlier_violations: i64,
    bars: Vec<Bar>,
    offenders: Vec<Offenders>,
    explanations: Vec<Explanation>,
}

impl Page {
    fn read(connection: &Connection, id: Option<i64>) -> Result<Self> {
        let run = Run::read(connection, id)?.ok_or(Cause::NoRun(id))?;
        let mut query = connection.prepare(
            "SELECT checks.id, name, text, violations, earlier_violations
             FROM checks JOIN properties ON properties.id = property_id
             WHERE run_id = ? ORDER BY violations + earlier_violations = 0, checks.id",
        )?;
        let checks = query.query_map([run.id], |row| row.try_into())?;
        let checks: Vec<(i64, String, String, i64, i64)> = checks.collect::<Result<_, _>>()?;
        let share = TABLE_ROWS / checks.iter().filter(|check| check.3 > 0).count().max(1);
        let (mut properties, mut rows) = (Vec::new(), Vec::new());
        for (check, name, text, violations, earlier_violations) in checks {
            let offenders = offenders::read(connection, check)?;
            let firsts = offenders.iter().flat_map(|it| &it.worst).map(|it| it.first_verdict);
            rows.extend(rows::read(connection, check, share, &firsts.collect::<Vec<_>>())?);
            properties.push(Property {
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
        let events = |condition| event_counts(connection, run.id, condition);
        let (shared_events, only_in_spec, only_in_trace) =
            (events("in_spec AND count > 0")?, events("count = 0")?, events("NOT in_spec")?);
        Ok(Self { run, properties, rows, shared_events, only_in_spec, only_in_trace })
    }

    fn violations(&self) -> i64 {
        self.properties.iter().fold(0, |sum, property| property.violations.saturating_add(sum))
    }

    fn violated(&self) -> usize {
        self.properties.iter().filter(|property| property.is_violated()).count()
    }

    fn is_vacuous(&self) -> bool {
        self.shared_events.is_empty() && !self.only_in_spec.is_empty()
    }

    /// Whether a property without violations can be said to hold.
    fn is_conclusive(&self) -> bool {
        self.run.status == "finished" && self.run.bad_events == 0 && !self.is_vacuous()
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
            Ok(Self {
                id: row.get("id")?,
                spec_file: show::line(&text("spec_file")?),
                spec: show::lines(&text("spec")?),
                traces: show::line(&text("files")?),
                program: text("program")?,
                started_at: text("start")?,
                seconds: row.get("seconds")?,
                status: text("status")?,
                error: show::lines(&text("error")?),
                axis: Axis::new(row.get("first_event")?, row.get("last_event")?),
                bad_events: row.get("bad_events")?,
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

fn event_counts(connection: &Connection, run: i64, condition: &str) -> Result<Vec<(String, i64)>> {
    let mut query = connection.prepare(&format!(
        "SELECT name, count FROM event_counts WHERE run_id = ? AND {condition} ORDER BY count DESC"
    ))?;
    let counts = query.query_map([run], |row| {
        let name = row.get::<_, Option<String>>(0)?;
        Ok((name.map_or("(other names)".into(), |name| show::value(Some(&name))), row.get(1)?))
    })?;
    Ok(counts.collect::<Result<_, _>>()?)
}

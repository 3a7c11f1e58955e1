//! Single violations: those in the table, and those with an explanation.

use crate::error::Result;
use crate::explainer::{CitedEvent, Claim};
use crate::show;
use rusqlite::{Connection, Params};
use std::collections::BTreeMap;

pub struct Row {
    pub id: i64,
    pub property: String,
    pub number: i64,
    pub event: String,
    pub bindings: String,
    pub time: String,
    pub place: String,
}

pub struct Explanation {
    pub violation: Row,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub depth: usize,
    pub text: String,
    pub holds: bool,
    /// The events that it names, one to a line.
    pub events: String,
}

/// The first `limit` violations of a check, and the verdicts in `also`.
pub fn read(connection: &Connection, check: i64, limit: usize, also: &[i64]) -> Result<Vec<Row>> {
    let ids = "SELECT value FROM json_each(?) UNION SELECT * FROM
               (SELECT id FROM verdicts WHERE check_id = ? AND holds = 0 ORDER BY id LIMIT ?)";
    select(connection, ids, (serde_json::to_string(also)?, check, limit as i64))
}

pub fn explanations(connection: &Connection, check: i64) -> Result<Vec<Explanation>> {
    let ids =
        "SELECT id FROM explanations CROSS JOIN verdicts ON id = verdict_id WHERE check_id = ?";
    let mut query =
        connection.prepare_cached("SELECT claims FROM explanations WHERE verdict_id = ?")?;
    let explained = select(connection, ids, [check])?.into_iter().map(|violation| {
        let claims: String = query.query_row([violation.id], |row| row.get(0))?;
        let lines = serde_json::from_str::<Vec<Claim>>(&claims)?.iter().map(Line::new).collect();
        Ok(Explanation { violation, lines })
    });
    explained.collect()
}

fn select(connection: &Connection, ids: &str, parameters: impl Params) -> Result<Vec<Row>> {
    let mut query = connection.prepare_cached(&format!(
        "SELECT verdicts.id, name, event_number, event, args, bindings,
                coalesce(written_time, time, '') || '', coalesce(path, ''), coalesce(line, 0)
         FROM verdicts JOIN checks ON checks.id = check_id
         JOIN properties ON properties.id = property_id LEFT JOIN files ON files.id = file_id
         WHERE verdicts.id IN ({ids}) ORDER BY verdicts.id"
    ))?;
    query.query_and_then(parameters, Row::new)?.collect()
}

impl Row {
    fn new(row: &rusqlite::Row<'_>) -> Result<Self> {
        let text = |column: usize| row.get::<_, String>(column);
        let bindings: BTreeMap<String, Option<String>> = serde_json::from_str(&text(5)?)?;
        Ok(Self {
            id: row.get(0)?,
            property: text(1)?,
            number: row.get(2)?,
            event: show::event(&text(3)?, &serde_json::from_str::<Vec<String>>(&text(4)?)?),
            bindings: show::bindings(bindings.iter().map(|(name, it)| (&**name, it.as_deref()))),
            time: show::line(&text(6)?),
            place: show::place(&text(7)?, row.get::<_, i64>(8)?.cast_unsigned()),
        })
    }
}

impl Line {
    fn new(claim: &Claim) -> Self {
        let cite = |CitedEvent { number, name, args, file, line, .. }: &CitedEvent| {
            format!("event {number}: {} {}", show::event(name, args), show::place(file, *line))
        };
        let events = Vec::from_iter(claim.events.iter().map(cite)).join("\n");
        Self { depth: claim.depth, text: show::line(&claim.text), holds: claim.holds, events }
    }
}

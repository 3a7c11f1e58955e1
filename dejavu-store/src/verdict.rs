//! A verdict on its way into the database.

use crate::decide::Probe;
use crate::error::Result;
use dejavu_driver::Step;
use dejavu_runtime::{Text, Time, Violation};
use rusqlite::types::Value as Sql;
use rusqlite::{Statement, params};
use serde::Serializer;

pub const INSERT: &str = "
    INSERT INTO verdicts (check_id, holds, event_number, event, args, time, written_time,
                          file_id, line, bindings, atom, atom_holds)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

pub struct Verdict {
    /// The property's position in the spec.
    pub property: usize,
    pub holds: bool,
    number: u64,
    event: Text,
    args: String,
    time: Option<Time>,
    written_time: Option<Text>,
    line: u64,
    bindings: String,
    atom: Option<(Text, bool)>,
}

impl Verdict {
    pub fn violated(
        step: &Step<'_>,
        violation: &Violation,
        decision: Option<&Probe>,
    ) -> Result<Self> {
        let bindings =
            violation.bindings.iter().map(|it| (it.variable.as_str(), it.value.as_deref()));
        let step = Step { number: violation.number, ..*step };
        Self::new(&step, violation.index, false, bindings, decision)
    }

    pub fn satisfied(step: &Step<'_>, property: usize, decision: Option<&Probe>) -> Result<Self> {
        let bindings = decision.iter().flat_map(|probe| probe.bindings(step.event.values));
        Self::new(step, property, true, bindings, decision)
    }

    fn new<'a>(
        &Step { number, event, .. }: &Step<'_>,
        property: usize,
        holds: bool,
        bindings: impl Iterator<Item = (&'a str, Option<&'a str>)>,
        decision: Option<&Probe>,
    ) -> Result<Self> {
        let mut json = Vec::new();
        serde_json::Serializer::new(&mut json).collect_map(bindings)?;
        Ok(Self {
            property,
            holds,
            number,
            event: event.name.into(),
            args: serde_json::to_string(event.values)?,
            time: (event.written_time.is_some() || event.time != Time::ZERO).then_some(event.time),
            written_time: event.written_time.map(Text::from),
            line: event.line,
            bindings: String::from_utf8(json).expect("JSON is UTF-8"),
            atom: decision.map(|probe| (probe.atom.clone(), probe.atom_holds)),
        })
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.event.len() + self.args.len() + self.bindings.len()
    }

    /// Runs [`INSERT`].
    pub fn insert(&self, insert: &mut Statement<'_>, check: i64, file: Option<i64>) -> Result<()> {
        insert.execute(params![
            check,
            self.holds,
            self.number.cast_signed(),
            self.event.as_str(),
            self.args,
            self.time.map(number),
            self.written_time.as_deref(),
            file,
            (self.line > 0).then_some(self.line.cast_signed()),
            self.bindings,
            self.atom.as_ref().map(|(text, _)| text.as_str()),
            self.atom.as_ref().map(|(_, holds)| holds),
        ])?;
        Ok(())
    }
}

/// A whole time exactly, and any other as the nearest float.
fn number(time: Time) -> Sql {
    match i64::try_from(time.ticks() / Time::from(1).ticks()) {
        Ok(whole) if Time::from(whole) == time => Sql::Integer(whole),
        _ => time.to_string().parse().map_or(Sql::Null, Sql::Real),
    }
}

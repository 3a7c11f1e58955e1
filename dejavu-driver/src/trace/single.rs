//! Reads one row, name or time that comes from a program, by the rules for a file.

use super::clock::Clock;
use super::names::{Name, Names};
use super::split::any_row;
use crate::error::Error;
use crate::options::TraceOptions;
use dejavu_runtime::{EventSignature, Text, Time};

/// The fields of one comma-separated row. There is at least one.
pub fn split_row(row: &str) -> Result<Vec<Text>, Error> {
    let (mut fields, mut doubled) = (Vec::new(), Vec::new());
    let extent = any_row(row, 0, (b',', true), &mut fields, &mut doubled)?;
    if extent.is_none_or(|extent| !row[extent.end..].trim_ascii().is_empty()) {
        return Err(Error::bad_event("this text has more than one row"));
    }
    let mut fields: Vec<Text> = fields.into_iter().map(Text::from).collect();
    doubled.into_iter().for_each(|at| fields[at] = fields[at].replace("\"\"", "\"").into());
    Ok(fields)
}

/// Refuses a name that is none of `events`, but so like one that it is probably misspelled.
pub fn check_name(name: &str, events: &[EventSignature]) -> Result<(), Error> {
    let error = match Names::new(events, &TraceOptions::default()).find(name) {
        Ok(Name::Known(index)) if events[index].name != name => Error::bad_event(format!(
            "{name:?} is no event, but resembles `{}`",
            events[index].name
        )),
        Ok(_) => return Ok(()),
        Err(error) if !error.has_hint() => return Err(error),
        Err(error) => error,
    };
    Err(error.with_hint("write the name exactly as the spec or its handler does"))
}

/// Reads a number, or a date and time with an offset from UTC.
pub fn parse_time(text: &str) -> Result<Time, Error> {
    Clock::default().advance(text, &TraceOptions::default())
}

//! Reads one row or one time that comes from a program, by the rules for a file.

use super::clock::Clock;
use super::split::any_row;
use crate::error::Error;
use crate::options::TraceOptions;
use dejavu_runtime::{Text, Time};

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

/// Reads a number, or a date and time with an offset from UTC.
pub fn parse_time(text: &str) -> Result<Time, Error> {
    Clock::default().advance(text, &TraceOptions::default())
}

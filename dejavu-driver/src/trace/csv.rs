//! Reads CSV: finds the separator and the header, and makes events of rows.

use super::columns::Columns;
use super::events::Events;
use super::names::{Name, Names, SEPARATORS};
use super::reader::Cursor;
use super::split::{Scanner, any_row, line_end};
use super::{Flow, with_decimal_point};
use crate::error::Error;
use crate::options::TraceOptions;
use std::borrow::Cow;

pub struct Csv {
    /// Unknown until a header, or a row that starts with a known name, shows it.
    separator: Option<u8>,
    layout: Layout,
    decimal_comma: bool,
}

enum Layout {
    /// No row has been read.
    Unknown,
    /// `name, value, ...` and perhaps a time.
    Positional,
    Header(Columns),
}

impl Csv {
    pub fn new(options: &TraceOptions) -> Self {
        let (separator, decimal_comma) = (options.separator, options.decimal_comma);
        Self { separator, layout: Layout::Unknown, decimal_comma }
    }

    pub fn has_no_rows(&self) -> bool {
        matches!(self.layout, Layout::Unknown)
    }

    /// Reads rows until the text has no whole one left, or the cursor has a line end to skip.
    pub fn read(
        &mut self,
        text: &str,
        last: bool,
        cursor: &mut Cursor,
        events: &mut Events<'_, '_>,
    ) -> Result<Flow, Error> {
        let (mut fields, mut doubled, mut values) = (Vec::new(), Vec::new(), Vec::new());
        while cursor.skip == 0 && cursor.at < text.len() {
            if let (Some(separator), false) = (self.separator, self.decimal_comma) {
                let mut scanner = Scanner::new(text, cursor.at, separator);
                while let Some(extent) = scanner.row(cursor.at, &mut fields) {
                    let result = self.row(&fields, &mut values, cursor.line, events);
                    if events.settle(result, cursor, extent)? == Flow::Stop {
                        return Ok(Flow::Stop);
                    }
                }
                if cursor.skip > 0 || cursor.at == text.len() {
                    break;
                }
            }
            let Some(separator) = self.separator(text, last, cursor, events.names()) else {
                break;
            };
            let row = any_row(text, cursor.at, (separator, last), &mut fields, &mut doubled);
            let Some(extent) = row.map_err(|error| events.reject(error, cursor, None))? else {
                break;
            };
            let result = if doubled.is_empty() && !self.decimal_comma {
                self.row(&fields, &mut values, cursor.line, events)
            } else {
                self.rewritten_row(&fields, &doubled, cursor.line, events)
            };
            if matches!(&self.layout, Layout::Header(columns) if columns.count() > 1) {
                self.separator = Some(separator);
            }
            if events.settle(result, cursor, extent)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    /// The separator of the row at the cursor, or `None` if that is not for now to say.
    fn separator(
        &mut self,
        text: &str,
        last: bool,
        cursor: &mut Cursor,
        names: &mut Names<'_>,
    ) -> Option<u8> {
        if self.separator.is_some() {
            return self.separator;
        }
        let (length, extent) = line_end(text, cursor.at);
        let line = extent.is_whole(text, last).then(|| &text[cursor.at..][..length])?;
        // Excel's way of naming the separator.
        if let (true, &[b's', b'e', b'p', b'=', separator]) = (self.has_no_rows(), line.as_bytes())
        {
            (self.separator, cursor.skip) = (Some(separator), 1);
            return None;
        }
        let Some((name, separator)) = first_field(line) else { return Some(b',') };
        if matches!(names.find(name), Ok(Name::Known(_))) {
            self.separator = Some(separator);
        }
        Some(separator)
    }

    /// A row with fields that are not spelled as in the text.
    #[cold]
    fn rewritten_row(
        &mut self,
        fields: &[&str],
        doubled: &[usize],
        line: u64,
        events: &mut Events<'_, '_>,
    ) -> Result<Flow, Error> {
        let rewrite = |field| with_decimal_point(field).filter(|_| self.decimal_comma);
        let mut fields: Vec<Cow<'_, str>> =
            fields.iter().map(|&field| rewrite(field).map_or(field.into(), Cow::from)).collect();
        for &at in doubled {
            fields[at] = fields[at].replace("\"\"", "\"").into();
        }
        let fields: Vec<&str> = fields.iter().map(AsRef::as_ref).collect();
        self.row(&fields, &mut Vec::new(), line, events)
    }

    #[inline(always)]
    fn row<'t>(
        &mut self,
        fields: &[&'t str],
        values: &mut Vec<&'t str>,
        line: u64,
        events: &mut Events<'_, '_>,
    ) -> Result<Flow, Error> {
        if fields.iter().all(|field| field.is_empty()) {
            return Ok(Flow::Continue);
        }
        match &self.layout {
            Layout::Positional => positional(fields, events.timed, line, events),
            Layout::Header(columns) => columns.row(fields, values, line, events),
            Layout::Unknown => self.first_row(fields, line, events),
        }
    }

    #[cold]
    fn first_row(
        &mut self,
        fields: &[&str],
        line: u64,
        events: &mut Events<'_, '_>,
    ) -> Result<Flow, Error> {
        let columns = Columns::from_header(fields, line, events);
        if let Some(columns) = columns.map_err(|error| error.at(events.file, line))? {
            self.layout = Layout::Header(columns);
            return Ok(Flow::Continue);
        }
        if !events.timed {
            events.context.do_without_times().map_err(|error| error.at(events.file, line))?;
        }
        self.layout = Layout::Positional;
        positional(fields, events.timed, line, events)
    }
}

/// The first field of a line, and the separator after it.
fn first_field(line: &str) -> Option<(&str, u8)> {
    let line = line.trim_start_matches(' ');
    let (name, rest) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => line.split_at(line.find(SEPARATORS)?),
    };
    // A tab before a comma or semicolon only lines up the columns.
    let visible = rest.trim_ascii_start().bytes().next().filter(|byte| b",;".contains(byte));
    let tab = rest.trim_start_matches(' ').starts_with('\t').then_some(b'\t');
    Some((name.trim_ascii(), visible.or(tab)?))
}

/// Reads `name, value, ...`. Padding may stand before the time and after it.
#[inline(always)]
pub fn positional(
    fields: &[&str],
    timed: bool,
    line: u64,
    events: &mut Events<'_, '_>,
) -> Result<Flow, Error> {
    let (name, mut values) = (fields[0], &fields[1..]);
    let found = events.names().find(name)?;
    let arity = match found {
        Name::Known(index) => events.context.signature.events[index].parameters.len(),
        Name::Control(control) => return events.control(control),
        Name::Other => 0,
        Name::Doubtful => events.names().examine(fields, line).map(|()| 0)?,
    };
    let mut time = None;
    if timed {
        let (last, rest) = unpadded(values, 0).split_last().ok_or_else(no_time)?;
        (time, values) = (Some(*last), rest);
    }
    events.deliver(name, found, unpadded(values, arity), time, line)
}

/// `values` without the empty ones at the end, but no fewer than `arity`.
#[inline(always)]
pub fn unpadded<'a, 't>(mut values: &'a [&'t str], arity: usize) -> &'a [&'t str] {
    while let ([rest @ .., ""], true) = (values, values.len() > arity) {
        values = rest;
    }
    values
}

fn no_time() -> Error {
    Error::bad_event("this event has no time")
}

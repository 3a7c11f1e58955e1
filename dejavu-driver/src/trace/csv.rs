//! Reads CSV: finds the separator and the header, and makes events of rows.

use super::batch::Batch;
use super::columns::Columns;
use super::events::Events;
use super::names::{Name, SEPARATORS, is_header_word, late_header};
use super::reader::Cursor;
use super::split::{any_row, line_end};
use super::{Flow, with_decimal_point};
use crate::error::Error;
use crate::options::TraceOptions;
use memchr::memchr2;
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
        let (mut batch, fast_separator) = (Batch::new(), self.fast_separator(&text[cursor.at..]));
        while cursor.skip == 0 && cursor.at < text.len() {
            if let Some(separator) = self.separator.or(fast_separator)
                && !(self.decimal_comma || self.has_no_rows())
                && batch.fill(text, cursor.at, separator)
            {
                if self.batch(&batch, separator, &mut values, cursor, events)? == Flow::Stop {
                    return Ok(Flow::Stop);
                }
                continue;
            }
            let Some(separator) = self.row_separator(text, last, cursor) else { break };
            let row = any_row(text, cursor.at, (separator, last), &mut fields, &mut doubled);
            let Some(extent) = row.map_err(|error| events.reject(error, cursor, None))? else {
                break;
            };
            let result = if doubled.is_empty() && !self.decimal_comma {
                self.row(&fields, separator, &mut values, cursor.line, events)
            } else {
                let fields = self.rewrite(&fields, &doubled);
                let fields: Vec<&str> = fields.iter().map(AsRef::as_ref).collect();
                self.row(&fields, separator, &mut Vec::new(), cursor.line, events)
            };
            if events.settle(result, cursor, extent)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    #[inline(never)]
    fn batch<'t>(
        &mut self,
        batch: &Batch<'t>,
        separator: u8,
        values: &mut Vec<&'t str>,
        cursor: &mut Cursor,
        events: &mut Events<'_, '_>,
    ) -> Result<Flow, Error> {
        let is_plain = self.separator.is_some() && matches!(self.layout, Layout::Positional);
        let timed = events.timed;
        for (fields, extent) in batch.rows() {
            let result = if is_plain
                && let Some(index) = events.names().plain(fields[0])
                && let Some((values, time)) = without_padding(&fields[1..], timed)
            {
                // What `row` would come to, for a row with nothing unusual about it.
                events.deliver_exact(fields[0], index, values, time, cursor.line)
            } else {
                self.row(fields, separator, values, cursor.line, events)
            };
            if events.settle(result, cursor, extent)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    /// The separator of all rows in `text`, if there is no choice.
    fn fast_separator(&self, text: &str) -> Option<u8> {
        self.separator.or_else(|| memchr2(b';', b'\t', text.as_bytes()).is_none().then_some(b','))
    }

    /// The separator of the row at the cursor, or `None` if there is no row to read now.
    fn row_separator(&mut self, text: &str, last: bool, cursor: &mut Cursor) -> Option<u8> {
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
        Some(first_separator(line).unwrap_or(b','))
    }

    /// The fields of a row in which some are not spelled as in the text.
    fn rewrite<'t>(&self, fields: &[&'t str], doubled: &[usize]) -> Vec<Cow<'t, str>> {
        let rewrite = |field| with_decimal_point(field).filter(|_| self.decimal_comma);
        let mut fields: Vec<Cow<'_, str>> =
            fields.iter().map(|&field| rewrite(field).map_or(field.into(), Cow::from)).collect();
        for &at in doubled {
            fields[at] = fields[at].replace("\"\"", "\"").into();
        }
        fields
    }

    #[inline(never)]
    fn row<'t>(
        &mut self,
        fields: &[&'t str],
        separator: u8,
        values: &mut Vec<&'t str>,
        line: u64,
        events: &mut Events<'_, '_>,
    ) -> Result<Flow, Error> {
        if fields.iter().all(|field| field.is_empty()) {
            return Ok(Flow::Continue);
        }
        let result = match &self.layout {
            // The separator is unknown as long as no event of the spec has come.
            Layout::Positional if self.separator.is_none() && is_header(fields, events) => {
                Err(late_header(line))
            }
            Layout::Positional => positional(fields, events.timed, line, events),
            Layout::Header(columns) => columns.row(fields, values, line, events),
            Layout::Unknown => self.first_row(fields, line, events),
        };
        if self.separator.is_some() {
            return result;
        }
        let is_known = matches!(events.names().find(fields[0]), Ok(Name::Known(_)));
        let has_columns = matches!(&self.layout, Layout::Header(columns) if columns.count() > 1);
        self.separator = ((is_known || has_columns) && fields.len() > 1).then_some(separator);
        match result {
            Err(error) if error.is_bad_event() && !error.has_hint() && !is_known => Err(error
                .with_hint(format!(
                    "if this line is a title, pass --skip-rows {line}; if a header, --name-field"
                ))),
            result => result,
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

fn is_header(fields: &[&str], events: &mut Events<'_, '_>) -> bool {
    let is_title = |field: &&str| field.is_empty() || field.starts_with(char::is_alphabetic);
    is_header_word(fields[0])
        && fields.iter().all(is_title)
        && !matches!(events.names().find(fields[0]), Ok(Name::Known(_)))
}

/// The values and the time of a row, unless an empty field at its end may be padding.
#[inline(always)]
fn without_padding<'a, 't>(
    fields: &'a [&'t str],
    timed: bool,
) -> Option<(&'a [&'t str], Option<&'t str>)> {
    let (values, time) = match fields {
        [values @ .., time] if timed && !time.is_empty() => (values, Some(*time)),
        _ if timed => return None,
        _ => (fields, None),
    };
    values.last().is_none_or(|last| !last.is_empty()).then_some((values, time))
}

/// The separator after the first field of a line.
fn first_separator(line: &str) -> Option<u8> {
    // A colour code may have semicolons of its own.
    let coloured = line.strip_prefix("\x1b[").and_then(|code| code.split_once('m'));
    let line = coloured.map_or(line, |(_, rest)| rest);
    let rest = match line.trim_start_matches(' ').strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?.1,
        None => &line[line.find(SEPARATORS)?..],
    };
    // A tab before a comma or semicolon only lines up the columns.
    let visible = rest.trim_ascii_start().bytes().next().filter(|byte| b",;".contains(byte));
    let tab = rest.trim_start_matches(' ').starts_with('\t').then_some(b'\t');
    visible.or(tab)
}

/// Reads `name, value, ...`. Padding may stand before the time and after it.
pub fn positional(
    fields: &[&str],
    timed: bool,
    line: u64,
    events: &mut Events<'_, '_>,
) -> Result<Flow, Error> {
    let (name, mut values) = (fields[0], &fields[1..]);
    let found = events.names().find(name)?;
    let mut arity = 0;
    if let Name::Known(index) = found {
        arity = events.context.signature.events[index].parameters.len();
    } else if let Name::Control(control) = found {
        return events.control(control);
    } else if found == Name::Doubtful {
        events.names().examine(fields, line)?;
    }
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
    while values.len() > arity
        && let [rest @ .., ""] = values
    {
        values = rest;
    }
    values
}

fn no_time() -> Error {
    Error::bad_event("this event has no time")
}

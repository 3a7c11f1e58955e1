//! Reads CSV: finds the separator and the header, and makes events of rows.

use super::batch::Batch;
use super::clock::with_decimal_point;
use super::columns::{Columns, name_column};
use super::consumer::Flow;
use super::cursor::Cursor;
use super::emitter::{Context, Emitter};
use super::format::is_json;
use super::names::{Name, is_header_word, late_header};
use super::position::HeaderId;
use super::positional::{positional, unpadded};
use super::split::{SEPARATORS, any_row, line_end};
use super::title::{doubt, refuse_title};
use crate::error::Error;
use crate::options::TraceOptions;
use memchr::memchr2;
use std::borrow::Cow;

/// How many first rows are warned of.
const DOUBTS: usize = 8;

pub struct Csv {
    /// Unknown until a header, or a row that starts with a known name, shows it.
    separator: Option<u8>,
    layout: Layout,
    decimal_comma: bool,
    /// How the file that this one continues was read. It matters until the first row.
    inherited: Option<Dialect>,
    /// The header of an unrelated file before, as long as the rows are as wide as it.
    earlier_header: Option<Columns>,
    /// Whether the first row is in the middle of a log, where it is a row like any other.
    is_continued: bool,
    /// Whether a space follows a comma in the first row.
    is_spaced: bool,
}

/// What a file passes on to the one that continues it.
#[derive(Clone)]
pub struct Dialect {
    separator: u8,
    header: Header,
}

#[derive(Clone)]
enum Header {
    None,
    Known(Columns),
    /// A checkpoint has its checksum, but no file has its text.
    Lost(u32),
}

impl Dialect {
    pub fn lost(id: HeaderId) -> Self {
        Self { separator: id.separator, header: Header::Lost(id.checksum) }
    }

    /// `None` if rows need no header.
    pub fn header_id(&self) -> Option<HeaderId> {
        let checksum = match &self.header {
            Header::Known(columns) if !columns.is_redundant() => columns.checksum(),
            Header::Lost(checksum) => *checksum,
            _ => return None,
        };
        Some(HeaderId { separator: self.separator, checksum })
    }
}

enum Layout {
    /// No row has been read.
    Unknown,
    /// `name, value, ...` and perhaps a time.
    Positional,
    Header(Columns),
    /// The header of the file before, and whether the rows have turned out to follow it.
    Inherited(Columns, Option<bool>),
}

impl Csv {
    pub fn new(options: &TraceOptions) -> Self {
        let (separator, decimal_comma) = (options.separator, options.decimal_comma);
        Self {
            separator,
            layout: Layout::Unknown,
            decimal_comma,
            inherited: None,
            earlier_header: None,
            is_continued: false,
            is_spaced: false,
        }
    }

    pub fn dialect(&self) -> Option<Dialect> {
        let header = match &self.layout {
            Layout::Unknown => return self.inherited.clone(),
            Layout::Positional => Header::None,
            Layout::Header(columns) | Layout::Inherited(columns, _) => {
                Header::Known(columns.clone())
            }
        };
        Some(Dialect { separator: self.separator?, header })
    }

    /// Reads the file as the rest of one in `dialect`, unless its first row shows that it is not.
    pub fn inherit(&mut self, dialect: Option<Dialect>, is_continued: bool) {
        (self.inherited, self.is_continued) = (dialect, is_continued);
    }

    /// Refuses rows without a header that an earlier file's header would give another meaning.
    pub fn set_earlier(&mut self, dialect: Option<Dialect>) {
        if let Some(Dialect { header: Header::Known(columns), .. }) = dialect {
            self.earlier_header = Some(columns);
        }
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
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Flow, Error> {
        let (mut fields, mut doubled, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (mut batch, fast_separator) = (Batch::new(), self.fast_separator(&text[cursor.at..]));
        while cursor.skip == 0 && cursor.at < text.len() {
            if let Some(separator) = self.separator.or(fast_separator)
                && !(self.decimal_comma || self.has_no_rows())
                && batch.fill(text, cursor.at, separator)
            {
                if self.batch(&batch, separator, &mut values, cursor, emitter)? == Flow::Stop {
                    return Ok(Flow::Stop);
                }
                continue;
            }
            let Some(separator) = self.row_separator(text, last, cursor) else { break };
            // Quotes keep JSON out of batches.
            if self.is_json(text, last, cursor) {
                return Err(emitter.reject(json_as_csv(), cursor, None));
            }
            let row = any_row(text, cursor.at, (separator, last), &mut fields, &mut doubled);
            let Some(extent) = row.map_err(|error| emitter.reject(error, cursor, None))? else {
                break;
            };
            self.is_spaced = self.has_no_rows() && text[cursor.at..extent.end].contains(", ");
            let result = if doubled.is_empty() && !self.decimal_comma {
                self.row(&fields, separator, &mut values, cursor.line, emitter)
            } else {
                let fields = self.rewrite(&fields, &doubled);
                let fields: Vec<&str> = fields.iter().map(AsRef::as_ref).collect();
                self.row(&fields, separator, &mut Vec::new(), cursor.line, emitter)
            };
            if emitter.advance(result, cursor, extent)? == Flow::Stop {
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
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Flow, Error> {
        let is_plain = self.separator.is_some()
            && matches!(self.layout, Layout::Positional)
            && self.earlier_header.is_none();
        let timed = emitter.timed;
        for (fields, extent) in batch.rows() {
            let result = if is_plain
                && let Some(index) = emitter.names().plain(fields[0])
                && let Some((values, time)) = without_padding(&fields[1..], timed)
            {
                // What `row` would come to, for a row with nothing unusual about it.
                emitter.emit_exact(fields[0], index, values, time, cursor.line)
            } else {
                self.row(fields, separator, values, cursor.line, emitter)
            };
            if emitter.advance(result, cursor, extent)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Continue)
    }

    /// Under a header, the first cell of a row may be JSON.
    #[inline]
    fn is_json(&self, text: &str, last: bool, cursor: &Cursor) -> bool {
        matches!(self.layout, Layout::Unknown | Layout::Positional)
            && text[cursor.at..].trim_start_matches([' ', '\t']).starts_with(['{', '['])
            && whole_line(text, last, cursor).is_some_and(is_json)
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
        let line = whole_line(text, last, cursor)?;
        // Excel's way of naming the separator.
        if let (true, &[b's', b'e', b'p', b'=', separator]) = (self.has_no_rows(), line.as_bytes())
        {
            (self.separator, cursor.skip) = (Some(separator), 1);
            return None;
        }
        let own = first_separator(line);
        match &self.inherited {
            Some(Dialect { separator, .. })
                if own.is_none() || line.as_bytes().contains(separator) =>
            {
                Some(*separator)
            }
            _ => Some(own.unwrap_or(b',')),
        }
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
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Flow, Error> {
        if fields.iter().all(|field| field.is_empty()) {
            return Ok(Flow::Continue);
        }
        let result = match &mut self.layout {
            // The separator is unknown as long as no event of the spec has come.
            Layout::Positional if self.separator.is_none() && is_header(fields, emitter) => {
                Err(late_header(line))
            }
            Layout::Positional => {
                let found = emitter.names().find(fields[0]);
                found.and_then(|found| self.positional(found, fields, line, emitter))
            }
            Layout::Inherited(columns, is_followed) => {
                columns.later_row(is_followed, (fields, values), line, emitter)
            }
            Layout::Header(columns) => columns.row(fields, values, line, emitter),
            Layout::Unknown => self.first_row(fields, separator, values, line, emitter),
        };
        if self.separator.is_some() {
            return result;
        }
        let is_known = emitter.names().is_event(fields[0]);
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
    fn first_row<'t>(
        &mut self,
        fields: &[&'t str],
        separator: u8,
        values: &mut Vec<&'t str>,
        line: u64,
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Flow, Error> {
        let inherited = self.inherited.clone().filter(|dialect| dialect.separator == separator);
        let has_header = matches!(name_column(fields, emitter), Ok(Some(_)));
        let has_number = fields.iter().any(|field| field.starts_with(|c: char| c.is_ascii_digit()));
        match inherited.as_ref().map(|dialect| &dialect.header) {
            Some(Header::Known(columns))
                if !has_header || has_number || columns.has_event(fields, emitter) =>
            {
                (self.separator, self.inherited) = (Some(separator), None);
                self.layout = Layout::Inherited(columns.clone(), None);
                return self.row(fields, separator, values, line, emitter);
            }
            Some(Header::Lost(_)) if !has_header => return Err(lost_header()),
            _ => {}
        }
        let columns = Columns::from_header(fields, line, emitter);
        if let Some(columns) = columns.map_err(|error| error.at(emitter.file, line))? {
            (self.layout, self.inherited) = (Layout::Header(columns), None);
            return Ok(Flow::Continue);
        }
        let (name, row) = (fields[0], unpadded(fields, 1));
        let found = emitter.names().peek(name);
        let is_new = !emitter.names().has_seen(name);
        let is_strange = is_new && matches!(found, Ok(Name::Other | Name::Suspicious));
        if is_strange && !self.is_continued {
            refuse_title(row, self.is_spaced, line).or_else(|title| {
                // `close a` has the wrong separator, which is more to the point.
                if name.starts_with(char::is_alphabetic) {
                    emitter.names().check_row(fields, line)?;
                }
                Err(title)
            })?;
        }
        if !emitter.timed {
            emitter.context.do_without_times().map_err(|error| error.at(emitter.file, line))?;
        }
        (self.layout, self.inherited) = (Layout::Positional, None);
        self.separator = self.separator.or(inherited.map(|_| separator));
        let flow = self.positional(found?, fields, line, emitter)?;
        let (file, names) = (emitter.file, emitter.names());
        match doubt(row, line).filter(|_| is_strange && names.doubts.len() < DOUBTS) {
            Some(warning) => names.doubts.push((name.into(), warning.at(file, line))),
            None => _ = names.find(name),
        }
        Ok(flow)
    }

    fn positional(
        &mut self,
        found: Name,
        fields: &[&str],
        line: u64,
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Flow, Error> {
        self.earlier_header.take_if(|columns| columns.count() != fields.len());
        if self.earlier_header.as_ref().is_some_and(|columns| columns.changes(fields, emitter)) {
            return Err(Error::bad_event(
                "this file has no header, but its rows fit that of the file before",
            )
            .with_hint("give it a header of its own, or join the files, as in `cat A B | ...`"));
        }
        if self.separator.is_none() {
            refuse_time_as_name(fields, emitter)?;
        }
        positional(found, fields, emitter.timed, line, emitter)
    }
}

/// `2,close,b` has lost its header, but `404,open` has no room for both a time and the value of
/// `open`. Only rows before the first event of the spec are asked.
fn refuse_time_as_name(fields: &[&str], emitter: &Emitter<'_, '_>) -> Result<(), Error> {
    let Context { names, signature, .. } = &*emitter.context;
    let fits = |index: usize| signature.events[index].parameters.len() + 2 <= fields.len();
    if fields[0].starts_with(|c: char| c.is_ascii_digit())
        && !fields[0].contains(|c: char| c.is_lowercase())
        && let Some(event) =
            fields[1..].iter().find(|it| names.plain(it).flatten().is_some_and(fits))
    {
        return Err(Error::bad_event(format!("this row starts with `{}`, not with its event `{event}`", fields[0]))
            .with_hint("add a header, such as `time,event,...`; after a rotation, name the file that has it first"));
    }
    Ok(())
}

fn json_as_csv() -> Error {
    Error::bad_event("this looks like JSON, not CSV")
        .with_hint("for one JSON object a line, pass --input jsonl")
}

fn whole_line<'t>(text: &'t str, last: bool, cursor: &Cursor) -> Option<&'t str> {
    let (length, extent) = line_end(text, cursor.at);
    extent.is_whole(text, last).then(|| &text[cursor.at..][..length])
}

fn lost_header() -> Error {
    Error::bad_event("this file has no header, and the one that the checkpoint was read by is gone")
        .with_hint("name a file with just that header before this one; to read the rows by position, put a \
             line `event` above them")
}

fn is_header(fields: &[&str], emitter: &mut Emitter<'_, '_>) -> bool {
    let is_title = |field: &&str| field.is_empty() || field.starts_with(char::is_alphabetic);
    is_header_word(fields[0]) && fields.iter().all(is_title) && !emitter.names().is_event(fields[0])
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

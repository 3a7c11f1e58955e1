//! Reads one file chunk by chunk, and keeps count of lines.

use super::csv::Csv;
use super::events::Events;
use super::input::{Fill, Input, is_stdin};
use super::split::{Extent, line_end};
use super::{Consumer, Context, Event, Flow, Place, Position, RECORD_LIMIT, json};
use crate::error::{Error, cannot};
use crate::escape::printable;
use crate::options::{InputFormat, OnBadEvent, TraceOptions};
use crate::results::Prefix;
use crate::signals::Signals;
use encoding_rs::{Encoding, UTF_8};
use std::path::Path;

pub enum Ending {
    Finished,
    /// Another file has taken the place of the followed one.
    Replaced,
    Stopped,
}

/// The start of the next record.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// In the text at hand.
    pub at: usize,
    pub line: u64,
    /// Line ends to pass first.
    pub skip: u64,
    /// Whether the first of them ends a record that has been read.
    unterminated: bool,
}

impl Cursor {
    #[inline]
    pub fn pass(&mut self, record: Extent) {
        self.at = record.end;
        self.line += record.line_ends;
        if !record.terminated {
            (self.skip, self.unterminated) = (1, true);
        }
    }

    fn pass_line_end(&mut self, at: usize) {
        *self = Self { at, line: self.line + 1, skip: self.skip - 1, unterminated: false };
    }

    fn skip_lines(&mut self, text: &str) -> Result<(), Error> {
        while self.skip > 0 {
            let (length, line) = line_end(text, self.at);
            if self.unterminated && length > 0 {
                return Err(Error::new("this line has grown since the checkpoint judged it")
                    .with_hint("check a file that is still being written with --follow"));
            }
            if !line.terminated {
                self.at = line.end;
                break;
            }
            self.pass_line_end(line.end);
        }
        Ok(())
    }
}

pub struct Reader {
    file: usize,
    name: String,
    input: Input,
    /// `None` for JSON Lines.
    csv: Option<Csv>,
    timed: bool,
    /// What has been decoded and not yet read, and why there is no more of it.
    text: String,
    fill: Fill,
    cursor: Cursor,
    /// What came before `text`.
    prefix: Prefix,
}

impl Reader {
    pub fn open(context: &Context<'_>, file: usize) -> Result<Self, Error> {
        let options = context.options;
        let path = &options.paths[file];
        let follow = options.follow && file + 1 == options.paths.len();
        let input = Input::open(path, encoding(options)?, follow);
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = options.input.unwrap_or_else(|| format_of(&file_name));
        Ok(Self {
            file,
            name: if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() },
            input: input.map_err(cannot("open the trace", path))?,
            csv: (format == InputFormat::Csv).then(|| Csv::new(options)),
            timed: options.timed || options.time_field.is_some() || file_name.contains(".timed."),
            text: String::new(),
            fill: Fill::Open,
            cursor: Cursor { at: 0, line: 1, skip: options.skip_rows, unterminated: false },
            prefix: Prefix::default(),
        })
    }

    pub fn file(&self) -> usize {
        self.file
    }

    /// `before` is the size of the earlier files.
    pub fn position(&self, context: &Context<'_>, before: u64) -> Position {
        let prefix = (!self.input.is_pipe()).then_some(self.prefix);
        Position {
            bytes: before + self.input.bytes_read(),
            live: self.input.is_live(),
            place: Place { file: self.file, prefix, clock: context.clock },
        }
    }

    pub fn location(&self) -> String {
        format!("{}:{}", printable(&self.name), self.cursor.line)
    }

    /// Reads as much text as `prefix` has, and returns whether it is the same. Going through the
    /// rows again finds the separator, the header and the line just as they were.
    pub fn replay(&mut self, context: &mut Context<'_>, prefix: Prefix) -> Result<bool, Error> {
        let mut ignore = |_: &Event<'_>| Ok(Flow::Continue);
        let origin = self.input.bytes_read();
        while !self.input.is_pipe() && self.prefix.length < prefix.length {
            self.refill()?;
            let wanted = usize::try_from(prefix.length - self.prefix.length).unwrap_or(usize::MAX);
            let end = self.text.floor_char_boundary(wanted);
            let is_enough = wanted <= self.text.len();
            let read = self.records(context, (end, is_enough), OnBadEvent::Skip, &mut ignore);
            if is_enough || read.is_err() || self.fill.is_last() || self.input.is_live() {
                break;
            }
        }
        // A carriage return that ends the prefix was a whole line end, or it would not be in it.
        if self.prefix.length + 1 == prefix.length
            && self.cursor.skip > 0
            && self.text.starts_with('\r')
        {
            self.cursor.pass_line_end(1);
            self.drop_read_text(context);
        }
        let is_same = !self.input.is_pipe() && self.prefix == prefix;
        if !is_same {
            self.input.seek(origin);
        }
        Ok(is_same)
    }

    pub fn read(
        &mut self,
        context: &mut Context<'_>,
        before: u64,
        consumer: &mut dyn Consumer,
    ) -> Result<Ending, Error> {
        let (on_bad_event, mut has_news) = (context.options.on_bad_event, true);
        loop {
            let text = (self.text.len(), self.fill.is_last());
            if has_news && self.records(context, text, on_bad_event, consumer)? == Flow::Stop {
                return Ok(Ending::Stopped);
            }
            match self.fill {
                Fill::Rotated | Fill::Truncated => return Ok(Ending::Replaced),
                Fill::End => return self.finish(context),
                Fill::Open | Fill::Malformed => {}
            }
            let flow = consumer.pause(&self.position(context, before))?;
            if flow == Flow::Stop || Signals::new().received() {
                return Ok(Ending::Stopped);
            }
            let old = self.text.len();
            self.refill()?;
            has_news = !self.is_stalled(old);
        }
    }

    /// Whether the text after its first `old` bytes only lengthens a record that had no end.
    /// Splitting that record again at each read would take quadratic time.
    fn is_stalled(&self, old: usize) -> bool {
        (self.fill, self.cursor.skip) == (Fill::Open, 0)
            && self.text.len() <= RECORD_LIMIT
            && memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[old..]).is_none()
    }

    fn finish(&self, context: &Context<'_>) -> Result<Ending, Error> {
        if self.csv.as_ref().is_some_and(Csv::has_no_rows) && !self.timed {
            context.do_without_times().map_err(|error| error.in_file(Path::new(&self.name)))?;
        }
        Ok(Ending::Finished)
    }

    fn refill(&mut self) -> Result<(), Error> {
        let room = (RECORD_LIMIT + 1).saturating_sub(self.text.len()).max(4);
        let fill = self.input.fill(&mut self.text, room);
        self.fill = fill.map_err(|cause| {
            Error::new(format!("cannot read the trace: {cause}")).at(&self.name, self.cursor.line)
        })?;
        Ok(())
    }

    /// Reads whole records, and drops them from the text. `text` says how much of it to read, and
    /// whether the file ends there.
    fn records(
        &mut self,
        context: &mut Context<'_>,
        text: (usize, bool),
        on_bad_event: OnBadEvent,
        consumer: &mut dyn Consumer,
    ) -> Result<Flow, Error> {
        let result = loop {
            match self.records_until_error(context, text, on_bad_event, consumer) {
                Err(error) if error.is_bad_event() && on_bad_event == OnBadEvent::Skip => {
                    match consumer.skipped(error) {
                        Ok(Flow::Continue) => {}
                        other => break other,
                    }
                }
                result => break result,
            }
        };
        self.drop_read_text(context);
        result
    }

    fn drop_read_text(&mut self, context: &Context<'_>) {
        let length = std::mem::take(&mut self.cursor.at);
        if context.resumable {
            self.prefix.extend(&self.text.as_bytes()[..length]);
        }
        self.text.drain(..length);
    }

    /// After a bad event that is to be skipped, the cursor is past it. Otherwise it is before it.
    fn records_until_error(
        &mut self,
        context: &mut Context<'_>,
        (end, last): (usize, bool),
        on_bad_event: OnBadEvent,
        consumer: &mut dyn Consumer,
    ) -> Result<Flow, Error> {
        let (text, cursor) = (&self.text[..end], &mut self.cursor);
        let is_malformed = self.fill == Fill::Malformed && end == self.text.len();
        let last = last && !is_malformed;
        let mut events =
            Events { context, consumer, file: &self.name, timed: self.timed, on_bad_event };
        loop {
            cursor.skip_lines(text).map_err(|error| error.at(&self.name, cursor.line))?;
            if cursor.skip > 0 {
                return Ok(Flow::Continue);
            }
            let flow = match &mut self.csv {
                Some(csv) => csv.read(text, last, cursor, &mut events),
                None => json::read(text, last, cursor, &mut events),
            };
            if flow? == Flow::Stop {
                return Ok(Flow::Stop);
            }
            if cursor.skip == 0 {
                break;
            }
        }
        let rest = &text[cursor.at..];
        let error = match self.fill {
            _ if rest.is_empty() => return Ok(Flow::Continue),
            _ if is_malformed => malformed(self.input.encoding()),
            Fill::Truncated => {
                Error::bad_event("the file was truncated in the middle of this line")
            }
            _ if rest.len() > RECORD_LIMIT => too_long(rest),
            _ => return Ok(Flow::Continue),
        };
        Err(events.reject(error, cursor, None))
    }
}

fn malformed(encoding: &str) -> Error {
    Error::bad_event(format!("this record has bytes that are not {encoding}"))
        .with_hint("name the file's encoding, as in --encoding windows-1252")
}

fn too_long(record: &str) -> Error {
    let limit = RECORD_LIMIT >> 20;
    let error = Error::bad_event(format!("this record is longer than the limit of {limit} MiB"));
    if record.contains('\n') { error.with_hint("look for an unclosed quote") } else { error }
}

fn encoding(options: &TraceOptions) -> Result<&'static Encoding, Error> {
    let Some(label) = &options.encoding else { return Ok(UTF_8) };
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    find(label).or_else(|| find(&label.replace(['-', '_'], ""))).ok_or_else(|| {
        Error::new(format!("`{label}` is not a known encoding"))
            .with_hint("some are utf-8, utf-16le, windows-1252, iso-8859-2 and shift_jis")
    })
}

fn format_of(file_name: &str) -> InputFormat {
    let format = |extension| match extension {
        "jsonl" | "ndjson" | "json" => Some(InputFormat::Jsonl),
        "csv" | "tsv" => Some(InputFormat::Csv),
        _ => None,
    };
    // Rotation and compression add extensions, as in `app.jsonl.1.gz`.
    file_name.split('.').skip(1).filter_map(format).last().unwrap_or(InputFormat::Csv)
}

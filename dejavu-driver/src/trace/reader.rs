//! Reads one file chunk by chunk, and keeps count of lines.

use super::consumer::{Consumer, Event, Flow};
use super::csv::{Csv, Dialect};
use super::cursor::Cursor;
use super::emitter::{Context, Emitter};
use super::follow::Follower;
use super::format::{format_of_name, starts_as_json};
use super::input::{Fill, Input, is_stdin};
use super::json;
use super::landmark::Landmark;
use super::position::{FileState, Place, Position, name_checksum};
use super::split::line_end;
use super::title::Title;
use crate::error::{Error, cannot};
use crate::escape::printable;
use crate::options::{InputFormat, OnBadEvent, TraceOptions};
use crate::results::Prefix;
use encoding_rs::{Encoding, UTF_8};
use std::path::Path;

/// The most bytes that one record may have, as UTF-8.
pub const RECORD_LIMIT: usize = 4 << 20;

pub struct Reader {
    file: usize,
    /// Set in the last file of a trace that can be resumed. A follower has its own.
    landmark: Option<Landmark>,
    name: String,
    input: Input,
    /// If neither the options nor the file's name give it, it is CSV until JSON comes first.
    format: Option<InputFormat>,
    csv: Csv,
    title: Title,
    timed: bool,
    /// What has been decoded and not yet read, and why there is no more of it.
    text: String,
    fill: Fill,
    /// Whether the text has only lengthened a record without an end since it was last read.
    /// Splitting that record again at each read would take quadratic time.
    is_stalled: bool,
    cursor: Cursor,
    /// What came before `text`.
    prefix: Prefix,
}

impl Reader {
    pub fn open(context: &Context<'_>, file: usize) -> Result<Self, Error> {
        let options = context.options;
        let (path, is_last) = (&options.paths[file], file + 1 == options.paths.len());
        let is_log = context.resumable && is_last && !is_stdin(path);
        let landmark = is_log.then(|| Landmark::newest(path).ok()).flatten();
        Ok(Self { landmark, ..Self::open_as(context, file, path, options.follow && is_last)? })
    }

    /// Reads the last file of the trace, from one of its archives on.
    pub fn through(context: &Context<'_>, follower: Follower) -> Result<Self, Error> {
        let path = follower.path().to_owned();
        let input = Input::followed(follower, encoding(context.options)?);
        Ok(Self::new(context, context.options.paths.len() - 1, &path, input))
    }

    /// Reads `path` in the format of the trace's file number `file`.
    pub fn open_as(
        context: &Context<'_>,
        file: usize,
        path: &Path,
        follow: bool,
    ) -> Result<Self, Error> {
        let input = Input::open(path, encoding(context.options)?, follow);
        Ok(Self::new(context, file, path, input.map_err(cannot("open the trace", path))?))
    }

    fn new(context: &Context<'_>, file: usize, path: &Path, input: Input) -> Self {
        let options = context.options;
        let file_name = options.paths[file].file_name().unwrap_or_default();
        let file_name = file_name.to_string_lossy().to_lowercase();
        Self {
            file,
            landmark: None,
            name: if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() },
            input,
            format: options.input.or_else(|| format_of_name(&file_name)),
            csv: Csv::new(options),
            title: Title::new(options.skip_rows),
            timed: options.timed || options.time_field.is_some() || file_name.contains(".timed."),
            text: String::new(),
            fill: Fill::Open,
            is_stalled: false,
            cursor: Cursor::new(),
            prefix: Prefix::default(),
        }
    }

    /// The reader of the file that took the place of this followed one, and the reason to think that
    /// input was lost between them, if there is one.
    pub fn successor(&mut self, context: &Context<'_>) -> Option<(Self, Option<Error>)> {
        let (follower, gap) = self.input.follower_mut()?.take_successor()?;
        let path = follower.path().to_owned();
        let mut next = Self::new(context, self.file, &path, self.input.continued_by(follower));
        next.continue_from(self);
        Some((next, gap.map(|gap| self.locate(gap))))
    }

    pub fn locate(&self, error: Error) -> Error {
        error.at(&self.name, self.cursor.line)
    }

    /// Reads this file as the rest of `earlier`, whose title and header it may lack.
    fn continue_from(&mut self, earlier: &Self) {
        self.inherit(earlier.title.passed_on(), earlier.dialect());
        self.timed |= earlier.timed;
    }

    /// Reads this file after the one that is named before it.
    pub fn come_after(&mut self, earlier: &Self, is_one_log: bool) {
        // A file with nothing but a header is named to supply it.
        let is_header = earlier.dialect().is_some_and(|it| it.header_id().is_some())
            && earlier.cursor.line + earlier.cursor.skip <= 2;
        if is_one_log || is_header {
            self.continue_from(earlier);
        } else {
            self.csv.set_earlier(earlier.dialect());
        }
    }

    /// Takes over the title and dialect of the file before, which a checkpoint may have kept.
    pub fn inherit(&mut self, title: Option<u32>, dialect: Option<Dialect>) {
        self.csv.inherit(dialect, title.is_some());
        self.title.earlier = title;
    }

    pub fn dialect(&self) -> Option<Dialect> {
        self.csv.dialect()
    }

    pub fn file(&self) -> usize {
        self.file
    }

    pub fn fill(&self) -> Fill {
        self.fill
    }

    pub fn follower(&self) -> Option<&Follower> {
        self.input.follower()
    }

    /// `before` is the size of the earlier files.
    pub fn position(&self, context: &Context<'_>, before: u64) -> Position {
        let prefix = (!self.input.is_pipe()).then_some(self.prefix);
        let file = FileState {
            index: self.file,
            name: Some(name_checksum(&context.options.paths[self.file])),
            is_last: self.file + 1 == context.options.paths.len(),
            landmark: self.follower().map(Follower::landmark).or(self.landmark),
            earlier_title: self.title.earlier,
            header: context.resumable.then(|| self.dialect()?.header_id()).flatten(),
        };
        Position {
            bytes: before + self.input.bytes_read(),
            live: self.input.is_live(),
            place: Place {
                file,
                prefix,
                clock: context.clock,
                by_name: context.has_read_by_name.get(),
            },
        }
    }

    pub fn location(&self) -> String {
        format!("{}:{}", printable(&self.name), self.cursor.line)
    }

    /// Reads as much text as `prefix` has, and if it is the same, counts its events. Going through
    /// the rows again finds the separator, the header and the line just as they were.
    pub fn replay(
        &mut self,
        context: &mut Context<'_>,
        prefix: Prefix,
    ) -> Result<Option<u64>, Error> {
        let mut events = 0;
        let mut count = |_: &Event<'_>| {
            events += 1;
            Ok(Flow::Continue)
        };
        let origin = self.input.bytes_read();
        while !self.input.is_pipe() && self.prefix.length < prefix.length {
            self.refill()?;
            let wanted = usize::try_from(prefix.length - self.prefix.length).unwrap_or(usize::MAX);
            let end = self.text.floor_char_boundary(wanted);
            let is_enough = wanted <= self.text.len();
            let read = self.records(context, (end, is_enough), OnBadEvent::Skip, &mut count);
            if is_enough || read.is_err() || !self.fill.has_more() {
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
        Ok(is_same.then_some(events))
    }

    /// Reads up to the first row, which settles the dialect.
    pub fn into_dialect(mut self, context: &mut Context<'_>) -> Option<Dialect> {
        let mut stop = |_: &Event<'_>| Ok(Flow::Stop);
        while self.csv.has_no_rows()
            && self.fill.has_more()
            && self.format != Some(InputFormat::Jsonl)
        {
            self.refill().ok()?;
            let text = (self.text.len(), self.fill.is_last());
            if self.records(context, text, OnBadEvent::Stop, &mut stop).is_err() {
                break;
            }
        }
        self.dialect()
    }

    /// Gives `consumer` the whole records of the text at hand.
    pub fn read(
        &mut self,
        context: &mut Context<'_>,
        consumer: &mut dyn Consumer,
    ) -> Result<Flow, Error> {
        if self.is_stalled {
            return Ok(Flow::Continue);
        }
        let text = (self.text.len(), self.fill.is_last());
        self.records(context, text, context.options.on_bad_event, consumer)
    }

    /// Whether lines that have arrived count as passed over at a stop. In a followed file they do only
    /// if it has not been watched lately, since a busy one is nearly always a moment ahead.
    pub fn must_keep_up(&self) -> bool {
        self.input.is_pipe() || self.follower().is_some_and(Follower::was_unwatched)
    }

    pub fn has_unread_lines(&mut self) -> bool {
        self.fill = Fill::Open;
        while !has_line_end(self.text.trim_ascii_start()) && self.text.len() <= RECORD_LIMIT {
            if !self.fill.has_more() {
                return !self.input.is_live();
            }
            if self.refill().is_err() {
                break;
            }
        }
        true
    }

    pub fn finish(&self, context: &Context<'_>) -> Result<(), Error> {
        if self.format != Some(InputFormat::Jsonl)
            && self.csv.has_no_rows()
            && !self.timed
            && self.dialect().is_none()
        {
            context.do_without_times().map_err(|error| error.in_file(Path::new(&self.name)))?;
        }
        Ok(())
    }

    pub fn refill(&mut self) -> Result<(), Error> {
        let old = self.text.len();
        let room = (RECORD_LIMIT + 1).saturating_sub(old).max(4);
        let fill = self.input.fill(&mut self.text, room);
        self.fill = fill.map_err(|error| self.locate(error))?;
        self.is_stalled = matches!(self.fill, Fill::Open | Fill::Idle)
            && self.cursor.skip == 0
            && self.text.len() <= RECORD_LIMIT
            && !has_line_end(&self.text[old..]);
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
        let mut emitter =
            Emitter { context, consumer, file: &self.name, timed: self.timed, on_bad_event };
        if self.title.is_pending() {
            // A writer that keeps its offset across a truncation leaves a hole at the top.
            cursor.at = text.len() - text[cursor.at..].trim_start_matches('\0').len();
            let (length, extent) = line_end(text, cursor.at);
            if extent.is_whole(text, last) && cursor.at < text.len()
                || length > RECORD_LIMIT
                || is_malformed
            {
                cursor.skip = self.title.lines_to_skip(&text[cursor.at..][..length]);
            }
        }
        while !self.title.is_pending() {
            cursor.skip_lines(text).map_err(|error| error.at(&self.name, cursor.line))?;
            if cursor.skip > 0 {
                return Ok(Flow::Continue);
            }
            let is_json = |cursor: &Cursor| starts_as_json(&text[cursor.at..], last);
            if self.format.is_none() && self.csv.has_no_rows() && is_json(cursor) {
                self.format = Some(InputFormat::Jsonl);
            }
            let flow = match self.format {
                Some(InputFormat::Jsonl) => json::read(text, last, cursor, &mut emitter),
                _ => self.csv.read(text, last, cursor, &mut emitter),
            };
            // CSV has refused a line of JSON, but has had no event of the spec.
            if flow.is_err()
                && self.format.is_none()
                && self.csv.dialect().is_none()
                && cursor.skip == 1
                && is_json(cursor)
            {
                (self.format, cursor.skip) = (Some(InputFormat::Jsonl), 0);
                return Err(banner(cursor.line - 1).at(&self.name, cursor.line));
            }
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
        Err(emitter.reject(error, cursor, None))
    }
}

fn banner(lines: u64) -> Error {
    Error::bad_event("the lines above this JSON were read as events in CSV")
        .with_hint(format!("pass --skip-rows {lines} or --input jsonl"))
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

fn has_line_end(text: &str) -> bool {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some()
}

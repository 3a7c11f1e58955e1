//! CSV with a header: selects an event's values by the names of its parameters.

use super::consumer::Flow;
use super::emitter::Emitter;
use super::names::{Name, is_header_word};
use super::positional::{positional, unpadded};
use crate::error::Error;
use dejavu_runtime::{EventSignature, Text};

#[derive(Clone)]
pub struct Columns {
    header: Vec<Text>,
    line: u64,
    name: usize,
    time: Option<usize>,
    timed: bool,
    /// Whether the header may be no more than a title over rows of `name, value, ...`.
    may_be_title: bool,
    /// For each event that is expected.
    selections: Vec<Selection>,
}

#[derive(Clone)]
enum Selection {
    ByName(Vec<usize>),
    ByPosition,
    /// This parameter has no column. That matters only if the event occurs.
    Missing(Text),
}

impl Columns {
    /// `None` if `row`, the first of its file, is an event.
    pub fn from_header(
        row: &[&str],
        line: u64,
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Option<Self>, Error> {
        let Some(name) = name_column(row, emitter)? else { return Ok(None) };
        let (options, signature) = (emitter.context.options, emitter.context.signature);
        let header = unpadded(row, 0);
        let wants_time = emitter.timed || signature.time_bound.is_some();
        let time = if wants_time { find(header, options.time_field())? } else { None };
        let may_be_title = name == 0
            && options.name_field.is_none()
            && time.is_none_or(|time| time + 1 == header.len());
        if time.is_none() && wants_time && (options.time_field.is_some() || !may_be_title) {
            return Err(no_column(header, options.time_field())
                .with_hint("name the column that has the time with --time-field"));
        }
        let timed = emitter.timed || time.is_some();
        if !timed {
            emitter.context.do_without_times()?;
        }
        let select = |event: &EventSignature| {
            let find = |parameter: &Text| find(header, options.field(parameter));
            let columns = event.parameters.iter().map(find).collect::<Result<Vec<_>, _>>()?;
            Ok(Selection::new(event, &columns, may_be_title))
        };
        let selections = signature.events.iter().map(select).collect::<Result<Vec<_>, Error>>()?;
        if selections.iter().any(|it| matches!(it, Selection::ByName(it) if !it.is_empty())) {
            emitter.context.has_read_by_name.set(true);
        }
        let header = header.iter().map(|&title| title.into()).collect();
        Ok(Some(Self { header, line, name, time, timed, may_be_title, selections }))
    }

    pub fn count(&self) -> usize {
        self.header.len()
    }

    pub fn checksum(&self) -> u32 {
        crc32fast::hash(self.header.join("\0").as_bytes())
    }

    /// Whether rows mean the same without this header.
    pub fn is_redundant(&self) -> bool {
        let width = |selection: &Selection| match selection {
            Selection::ByName(columns) => is_in_order(columns).then_some(columns.len() + 1),
            Selection::ByPosition => Some(self.count()),
            Selection::Missing(_) => None,
        };
        let widest = self.selections.iter().try_fold(1, |widest, it| Some(width(it)?.max(widest)));
        self.may_be_title && self.time.is_none() && widest >= Some(self.count())
    }

    /// Whether the row has an event of the spec where this header has the name.
    pub fn has_event(&self, fields: &[&str], emitter: &mut Emitter<'_, '_>) -> bool {
        fields.get(self.name).is_some_and(|name| emitter.names().is_event(name))
    }

    /// Reads a row of a file that continues the one with this header, and may not follow it. The
    /// first row with an event of the spec in just one of the two places settles `is_followed`.
    pub fn later_row<'t>(
        &self,
        is_followed: &mut Option<bool>,
        (fields, values): (&[&'t str], &mut Vec<&'t str>),
        line: u64,
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Flow, Error> {
        let by_header = self.has_event(fields, emitter);
        if by_header && *is_followed == Some(true) {
            return self.row(fields, values, line, emitter);
        }
        let first = emitter.names().peek(fields[0]);
        let by_position = matches!(first, Ok(Name::Known(_)));
        if by_header != by_position && *is_followed.get_or_insert(by_header) != by_header {
            return Err(Error::bad_event(
                "this file has no header, and only some of its rows fit that of the file before",
            )
            .with_hint("give it a header of its own"));
        }
        if is_followed.unwrap_or(self.name < fields.len()) || matches!(first, Ok(Name::Control(_)))
        {
            return self.row(fields, values, line, emitter);
        }
        if !emitter.timed {
            emitter.context.do_without_times()?;
        }
        positional(first?, fields, emitter.timed, line, emitter)
    }

    /// Whether the row is an event of the spec by this header, and is not the same without it.
    pub fn changes(&self, fields: &[&str], emitter: &mut Emitter<'_, '_>) -> bool {
        let Some(Ok(Name::Known(index))) = fields.get(self.name).map(|it| emitter.names().find(it))
        else {
            return false;
        };
        self.name > 0
            || matches!(&self.selections[index], Selection::ByName(columns) if !is_in_order(columns))
    }

    pub fn row<'t>(
        &self,
        fields: &[&'t str],
        values: &mut Vec<&'t str>,
        line: u64,
        emitter: &mut Emitter<'_, '_>,
    ) -> Result<Flow, Error> {
        if unpadded(fields, 0).len() == 1
            && let Ok(Name::Control(control)) = emitter.names().peek(fields[0])
        {
            return emitter.control(control);
        }
        let name = fields.get(self.name).copied().unwrap_or_default();
        let found = emitter.names().find(name)?;
        let columns = match found {
            Name::Control(control) => return emitter.control(control),
            Name::Known(index) => match &self.selections[index] {
                Selection::ByName(columns) => Some(columns.as_slice()),
                Selection::ByPosition => None,
                Selection::Missing(parameter) => return Err(self.missing(name, parameter)),
            },
            _ if self.is_repeated_by(fields) => return Ok(Flow::Continue),
            _ => (!self.may_be_title).then_some(&[][..]),
        };
        let Some(columns) = columns.filter(|columns| !self.is_positional(fields, columns)) else {
            return positional(found, fields, self.timed, line, emitter);
        };
        self.check_width(fields, columns)?;
        values.clear();
        values.extend(columns.iter().map(|&column| fields[column]));
        if self.may_be_title && values.contains(&"") {
            self.check_unambiguous(fields, values)?;
        }
        let time = match self.time {
            Some(column) => Some(fields[column]),
            None => unpadded(fields, 0).last().copied().filter(|_| self.timed),
        };
        emitter.emit(name, found, values, time, line)
    }

    /// Joining files leaves their headers inside a trace.
    fn is_repeated_by(&self, fields: &[&str]) -> bool {
        let fields = unpadded(fields, 0).iter().map(|field| field.trim_start_matches('\u{feff}'));
        fields.eq(self.header.iter().map(Text::as_str))
    }

    /// Whether the row is ragged, with its values where the header has them and then its time.
    fn is_positional(&self, fields: &[&str], columns: &[usize]) -> bool {
        self.may_be_title
            && is_in_order(columns)
            && (fields.len() != self.header.len()
                || (self.timed && self.time.is_none_or(|time| fields[time].is_empty())))
            && (self.timed || fields.len() > self.header.len() || fields.len() <= columns.len())
    }

    /// In a row of another width, a stray or missing separator may have moved the values.
    fn check_width(&self, fields: &[&str], columns: &[usize]) -> Result<(), Error> {
        let (width, expected) = (unpadded(fields, self.count()).len(), self.count());
        if width <= expected && columns.iter().chain(&self.time).all(|&column| column < width) {
            return Ok(());
        }
        let cause = format!("this row has {width} fields, but the header has {expected}");
        let error = Error::bad_event(cause);
        Err(if self.may_be_title { error.with_hint(self.by_position()) } else { error })
    }

    /// An empty value beside a filled cell that nothing reads suggests a padded, positional row.
    fn check_unambiguous(&self, fields: &[&str], values: &[&str]) -> Result<(), Error> {
        let mut cells = unpadded(&fields[1..], 0);
        if self.timed {
            cells = cells.split_last().map_or(cells, |(_, rest)| unpadded(rest, 0));
        }
        if cells.len() > values.len() || cells == unpadded(values, 0) {
            return Ok(());
        }
        let by_name = format!("pass --name-field {} to read by the header", self.header[0]);
        Err(Error::bad_event("this row gives other values by the header than by position")
            .with_hint(format!("{by_name}; {}", self.by_position())))
    }

    fn missing(&self, event: &str, parameter: &str) -> Error {
        let mut hint = format!("name its column with --field {parameter}=COLUMN");
        if self.name == 0 {
            hint = format!("{hint}; {}", self.by_position());
        }
        Error::bad_event(format!("the header has no column for `{parameter}` of `{event}`"))
            .with_hint(hint)
    }

    fn by_position(&self) -> String {
        format!("to read values by position, pass --skip-rows {}", self.line)
    }
}

impl Selection {
    fn new(event: &EventSignature, columns: &[Option<usize>], may_be_title: bool) -> Self {
        let in_place = columns.iter().zip(1..).all(|(column, at)| column.is_none_or(|c| c == at));
        match columns.iter().position(Option::is_none) {
            None => Self::ByName(columns.iter().flatten().copied().collect()),
            Some(_) if may_be_title && in_place => Self::ByPosition,
            Some(at) => Self::Missing(event.parameters[at].clone()),
        }
    }
}

/// Whether these are the columns that follow the first.
fn is_in_order(columns: &[usize]) -> bool {
    columns.iter().copied().eq(1..=columns.len())
}

/// The column of event names, if `row` is a header.
pub fn name_column(row: &[&str], emitter: &mut Emitter<'_, '_>) -> Result<Option<usize>, Error> {
    let options = emitter.context.options;
    let names = emitter.names();
    let starts_with_event = matches!(names.peek(row[0]), Ok(Name::Known(_) | Name::Control(_)));
    let is_promised =
        options.name_field.is_some() || options.time_field.is_some() || !options.fields.is_empty();
    if starts_with_event && !is_promised {
        return Ok(None);
    }
    let first = (options.name_field.is_none() && is_header_word(row[0])).then_some(0);
    if first.is_none() && !is_promised && !row.iter().any(|field| names.is_column(field)) {
        return Ok(None);
    }
    match find(row, options.name_field())?.or(first) {
        None if is_promised => Err(no_column(row, options.name_field()).with_hint(
            "name the column of event names with --name-field, and pass --skip-rows for a title",
        )),
        column => Ok(column),
    }
}

/// The column with this title, or else with this title in another letter case.
fn find(header: &[&str], title: &str) -> Result<Option<usize>, Error> {
    let is_exact = header.contains(&title);
    let fits =
        |field: &str| if is_exact { field == title } else { field.eq_ignore_ascii_case(title) };
    let mut columns = (0..header.len()).filter(|&column| fits(header[column]));
    match (columns.next(), columns.next()) {
        (_, Some(_)) => Err(Error::new(format!("the header has two columns called `{title}`"))),
        (column, None) => Ok(column),
    }
}

fn no_column(header: &[&str], title: &str) -> Error {
    Error::new(format!("the header has no column `{title}`, only: {}", header.join(", ")))
}

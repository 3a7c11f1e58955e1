//! Looks up event names, and refuses those that show that a trace is being misread.

use super::consumer::Control;
use super::likeness::{difference, normalized_name, undecorated};
use super::split::SEPARATORS;
use super::title::is_fence;
use crate::error::Error;
use crate::name_map::NameMap;
use crate::options::TraceOptions;
use dejavu_runtime::{EventSignature, Text};
use foldhash::{HashMap, HashMapExt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Known(usize),
    Control(Control),
    Other,
    /// Like `Other`, if its row passes [`Names::check_row`].
    Suspicious,
}

pub struct Names<'a> {
    events: &'a [EventSignature],
    options: &'a TraceOptions,
    /// The names that need no further look: the spec's, with their indexes, and `Other` ones.
    plain: NameMap<Option<u32>>,
    seen: NameMap<Name>,
    /// The spec's events by their [`normalized_name`].
    similar: HashMap<Text, Vec<usize>>,
    /// The names of first rows that may be titles, each with its warning.
    pub doubts: Vec<(Text, Error)>,
}

/// Whether a header may start with this.
pub fn is_header_word(field: &str) -> bool {
    ["event", "name", "type"].iter().any(|word| field.eq_ignore_ascii_case(word))
}

impl<'a> Names<'a> {
    pub fn new(events: &'a [EventSignature], options: &'a TraceOptions) -> Self {
        let (mut seen, mut similar) = (NameMap::new(), HashMap::<_, Vec<_>>::new());
        let mut plain = NameMap::new();
        for control in [Control::Init, Control::End] {
            seen.insert(control.name(), Name::Control(control));
        }
        for (index, event) in events.iter().enumerate() {
            seen.insert(&event.name, Name::Known(index));
            plain.insert(&event.name, Some(index as u32));
            similar.entry(normalized_name(&event.name)).or_default().push(index);
        }
        Self { events, options, plain, seen, similar, doubts: Vec::new() }
    }

    /// [`Event::index`](super::Event::index), if nothing else is to be done about the name.
    #[inline(always)]
    pub fn plain(&self, name: &str) -> Option<Option<usize>> {
        Some(self.plain.get(name)?.map(|index| index as usize))
    }

    #[inline(always)]
    pub fn find(&mut self, name: &str) -> Result<Name, Error> {
        match self.seen.get(name) {
            Some(found) => Ok(found),
            None => self.find_new(name),
        }
    }

    /// Like [`Names::find`], for what may be a title or a value: nothing is remembered.
    pub fn peek(&self, name: &str) -> Result<Name, Error> {
        self.seen.get(name).map_or_else(|| self.classify(name), Ok)
    }

    pub fn has_seen(&self, name: &str) -> bool {
        self.seen.get(name).is_some()
    }

    pub fn is_event(&self, name: &str) -> bool {
        matches!(self.peek(name), Ok(Name::Known(_)))
    }

    #[inline(never)]
    fn find_new(&mut self, name: &str) -> Result<Name, Error> {
        let found = self.classify(name)?;
        if self.seen.insert_if_room(name, found) && found == Name::Other {
            self.plain.insert(name, None);
        }
        Ok(found)
    }

    fn classify(&self, written: &str) -> Result<Name, Error> {
        // Joining files leaves byte-order marks inside a trace.
        let is_invisible = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
        let name = written.trim_matches(is_invisible);
        let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
        if let Some(found) = self.seen.get(name) {
            return Ok(found);
        }
        if name.contains('\0') {
            return Err(Error::bad_event("the event's name has a NUL character")
                .with_hint("for UTF-16 without a byte-order mark, pass --encoding utf-16le"));
        }
        if name.is_empty() {
            return Err(Error::bad_event("this event has no name"));
        }
        if let Some(&[index, ..]) = undecorated(name).map(|bare| self.similar_to(&bare)) {
            let event = &self.events[index].name;
            return Err(Error::bad_event(format!("`{name}` is no event, but resembles `{event}`"))
                .with_hint("write the name as the spec does"));
        }
        let mut similar = self.similar_to(name).to_vec();
        let differs_in_case =
            |&index: &usize| self.events[index].name.to_lowercase() == name.to_lowercase();
        if similar.iter().any(differs_in_case) {
            similar.retain(differs_in_case);
        }
        match similar[..] {
            [] if is_header_word(name) || !name.chars().all(is_word) => Ok(Name::Suspicious),
            [] => Ok(Name::Other),
            [index] if self.options.ignore_case => Ok(Name::Known(index)),
            _ => Err(self.misspelled(name, &similar)),
        }
    }

    fn similar_to(&self, name: &str) -> &[usize] {
        self.similar.get(&normalized_name(name)).map_or(&[], Vec::as_slice)
    }

    fn misspelled(&self, name: &str, indexes: &[usize]) -> Error {
        let names: Vec<_> = indexes.iter().map(|&index| self.events[index].name.as_str()).collect();
        let (difference, names) = (difference(name, names[0]), names.join("` and `"));
        let can_be_declared = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let hint = match (indexes, can_be_declared) {
            ([_], true) => "pass --ignore-case if they are one event, or declare both",
            ([_], false) => "pass --ignore-case if they are one event, or rename one of them",
            (_, true) => "write the name as the spec does, or declare it too",
            (_, false) => "write the name as the spec does",
        };
        Error::bad_event(format!("`{name}` differs from `{names}` only in {difference}"))
            .with_hint(hint)
    }

    /// Refuses a CSV row whose first field is no name of an event, but a sign of another format.
    pub fn check_row(&self, fields: &[&str], line: u64) -> Result<(), Error> {
        let name = fields[0];
        if is_fence(name) {
            return Err(Error::bad_event("this line is a code fence, not an event")
                .with_hint("delete it: --skip-rows passes only over lines at the top of a file"));
        }
        if is_header_word(name) && fields[1..].iter().any(|field| self.is_column(field)) {
            return Err(late_header(line));
        }
        let Some((at, mark)) = name.char_indices().find(|&(_, c)| !is_word(c)) else {
            return Ok(());
        };
        let splits = SEPARATORS.contains(&mark) || mark == '|' || mark == '(';
        let splits = splits || (mark == ' ' && fields.len() == 1);
        let event = &name[..at];
        if splits && self.options.separator.is_none() && !self.similar_to(event).is_empty() {
            let hint = match mark {
                '(' => format!("write the event as `{event},value,...`"),
                _ => format!("pass the file's separator, as in --separator {mark:?}"),
            };
            let cause = format!("`{name}` is no event, but `{event}` followed by {mark:?}");
            return Err(Error::bad_event(cause).with_hint(hint));
        }
        Ok(())
    }

    /// Whether a column of this name would be read.
    pub fn is_column(&self, field: &str) -> bool {
        let parameters = self.events.iter().flat_map(|event| &event.parameters);
        let mut columns = parameters.map(|name| self.options.field(name));
        let is_field = |column: &str| column.eq_ignore_ascii_case(field);
        is_field(self.options.time_field()) || columns.any(is_field)
    }
}

pub fn late_header(line: u64) -> Error {
    Error::bad_event("this looks like a header, but it is not the first row")
        .with_hint(format!("if the lines above are a title, pass --skip-rows {}", line - 1))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

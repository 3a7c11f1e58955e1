//! Looks up event names, and refuses those that show that a trace is being misread.

use super::Control;
use crate::error::Error;
use crate::name_map::NameMap;
use crate::options::TraceOptions;
use dejavu_runtime::{EventSignature, Text};
use foldhash::{HashMap, HashMapExt};

pub const SEPARATORS: [char; 3] = [',', ';', '\t'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Known(usize),
    Control(Control),
    Other,
    /// Like `Other`, if its row passes [`Names::examine`].
    Doubtful,
}

pub struct Names<'a> {
    events: &'a [EventSignature],
    options: &'a TraceOptions,
    /// The names that need no further look: the spec's, with their indexes, and `Other` ones.
    plain: NameMap<Option<u32>>,
    seen: NameMap<Name>,
    by_lowercase: HashMap<Text, Vec<usize>>,
}

/// Whether a header may start with this.
pub fn is_header_word(field: &str) -> bool {
    ["event", "name", "type"].iter().any(|word| field.eq_ignore_ascii_case(word))
}

impl<'a> Names<'a> {
    pub fn new(events: &'a [EventSignature], options: &'a TraceOptions) -> Self {
        let (mut seen, mut by_lowercase) = (NameMap::new(), HashMap::<_, Vec<_>>::new());
        let mut plain = NameMap::new();
        seen.insert("#init#", Name::Control(Control::Init));
        seen.insert("#end#", Name::Control(Control::End));
        for (index, event) in events.iter().enumerate() {
            seen.insert(&event.name, Name::Known(index));
            plain.insert(&event.name, Some(index as u32));
            by_lowercase.entry(event.name.to_lowercase()).or_default().push(index);
        }
        Self { events, options, plain, seen, by_lowercase }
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
        if let Some(bare) = undecorated(name).filter(|bare| self.by_lowercase.contains_key(bare)) {
            return Err(Error::bad_event(format!("`{name}` is no event, but resembles `{bare}`"))
                .with_hint("write the name as the spec does"));
        }
        match self.by_lowercase.get(&Text::from_str_to_lowercase(name)).map(Vec::as_slice) {
            Some(&[index]) if self.options.ignore_case => Ok(Name::Known(index)),
            Some(indexes) => Err(self.wrong_case(name, indexes)),
            None if is_header_word(name) || !name.chars().all(is_word) => Ok(Name::Doubtful),
            None => Ok(Name::Other),
        }
    }

    fn wrong_case(&self, name: &str, indexes: &[usize]) -> Error {
        let names: Vec<_> = indexes.iter().map(|&index| self.events[index].name.as_str()).collect();
        let names = names.join("` and `");
        let error =
            Error::bad_event(format!("`{name}` differs from `{names}` only in letter case"));
        match indexes {
            [_] => error.with_hint("pass --ignore-case if they are one event, or declare both"),
            _ => error,
        }
    }

    /// Refuses a CSV row whose first field is no name of an event, but a sign of another format.
    pub fn examine(&self, fields: &[&str], line: u64) -> Result<(), Error> {
        let name = fields[0];
        if name.starts_with("{\"") || name.starts_with("[{") || matches!(name, "{" | "[") {
            return Err(Error::bad_event("this looks like JSON, not CSV")
                .with_hint("for one JSON object a line, pass --input jsonl"));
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
        if splits
            && self.options.separator.is_none()
            && self.by_lowercase.contains_key(&Text::from_str_to_lowercase(event))
        {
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

/// `name` in lower case, if it has colour codes, full-width letters or stray punctuation to lose.
fn undecorated(name: &str) -> Option<Text> {
    let is_stray = |c| ".:*'`[]".contains(c);
    let narrow = |c: char| match c {
        '！'..='～' => char::from((c as u32 - '！' as u32) as u8 + b'!'),
        _ => c,
    };
    if name.is_ascii() && !name.contains('\x1b') && name.trim_matches(is_stray) == name {
        return None;
    }
    let mut parts = name.split("\x1b[");
    let plain = parts.next().into_iter().chain(parts.filter_map(|it| Some(it.split_once('m')?.1)));
    let bare: String = plain.flat_map(str::chars).map(narrow).collect();
    Some(bare.trim_matches(is_stray)).filter(|&bare| bare != name).map(Text::from_str_to_lowercase)
}

pub fn late_header(line: u64) -> Error {
    Error::bad_event("this looks like a header, but it is not the first row")
        .with_hint(format!("if the lines above are a title, pass --skip-rows {}", line - 1))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

//! Splits CSV text into rows of fields, in place.
//!
//! A general CSV parser would copy each field, could not tell a quoted space from one around a
//! field, and would join two rows without a word where a closing quote is missing.

use crate::error::Error;
use memchr::{memchr2, memchr3};

/// The separators that need no flag.
pub const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// Where a record ends.
#[derive(Clone, Copy)]
pub struct Extent {
    pub end: usize,
    pub line_ends: u64,
    /// Whether `end` is past the line end. A carriage return at the end of the text ends a record,
    /// but is not passed, since a line feed may follow.
    pub terminated: bool,
}

impl Extent {
    /// A record whose last field ends at `at`.
    #[inline]
    fn ending_at(bytes: &[u8], at: usize) -> Self {
        let length = match bytes[at..] {
            [] | [b'\r'] => 0,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        Self { end: at + length, line_ends: u64::from(length > 0), terminated: length > 0 }
    }

    /// Whether more text cannot add to the record.
    pub fn is_whole(self, text: &str, last: bool) -> bool {
        self.terminated || self.end < text.len() || last
    }
}

/// The length of the line that starts at `start`, and its end.
pub fn line_end(text: &str, start: usize) -> (usize, Extent) {
    let rest = &text.as_bytes()[start..];
    let length = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    (length, Extent::ending_at(text.as_bytes(), start + length))
}

/// Splits any row. `doubled` receives the positions of the fields in which `""` stands for a quote.
/// Returns `None` if the row needs more text.
pub fn any_row<'t>(
    text: &'t str,
    mut at: usize,
    (separator, last): (u8, bool),
    fields: &mut Vec<&'t str>,
    doubled: &mut Vec<usize>,
) -> Result<Option<Extent>, Error> {
    let bytes = text.as_bytes();
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != separator;
    let after_blanks = |at: usize| at + bytes[at..].iter().take_while(is_blank).count();
    let mut inner_lines = 0;
    fields.clear();
    doubled.clear();
    loop {
        at = after_blanks(at);
        if bytes.get(at) == Some(&b'"') {
            let Some((close, has_quotes)) = closing_quote(bytes, at + 1, &mut inner_lines) else {
                return if last { Err(unclosed("a quote is never closed")) } else { Ok(None) };
            };
            doubled.extend(has_quotes.then_some(fields.len()));
            fields.push(&text[at + 1..close]);
            at = after_blanks(close + 1);
        } else {
            let length = memchr3(separator, b'\n', b'\r', &bytes[at..]);
            let end = length.map_or(bytes.len(), |length| at + length);
            fields.push(text[at..end].trim_ascii());
            at = end;
        }
        match bytes.get(at) {
            Some(&byte) if byte == separator => at += 1,
            None | Some(b'\n' | b'\r') => break,
            _ if inner_lines > 0 => return Err(unclosed("a quote is not closed on its line")),
            _ => return Err(unclosed("a quoted field goes on after its closing quote")),
        }
    }
    let mut extent = Extent::ending_at(bytes, at);
    extent.line_ends += inner_lines;
    Ok(extent.is_whole(text, last).then_some(extent))
}

/// The first quote from `at` that is not doubled, and whether there are doubled ones before it.
fn closing_quote(bytes: &[u8], mut at: usize, line_ends: &mut u64) -> Option<(usize, bool)> {
    let mut has_quotes = false;
    loop {
        at += memchr3(b'"', b'\n', b'\r', &bytes[at..])?;
        match bytes[at..] {
            [b'"', b'"', ..] => (at, has_quotes) = (at + 2, true),
            [b'"', ..] => return Some((at, has_quotes)),
            [b'\r', b'\n', ..] => at += 1,
            _ => (at, *line_ends) = (at + 1, *line_ends + 1),
        }
    }
}

fn unclosed(cause: &str) -> Error {
    Error::bad_event(cause).with_hint(r#"look for an unclosed quote; within quotes, write " as """#)
}

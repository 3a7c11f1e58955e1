//! Keeps text from a trace from acting on a terminal or changing the shape of the output.

use std::borrow::Cow;
use std::io::Write;

/// Control characters, line breaks, and marks that hide or reorder text.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text`, with escapes in place of the characters that would act on a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_active(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// Appends a value as it is, or as a string where it could be mistaken for something else.
pub(crate) fn push_value(out: &mut Vec<u8>, text: &str) {
    let is_special = |c| matches!(c, ' ' | '"' | '(' | ')' | '*' | ',' | '\\') || is_active(c);
    if text.is_empty() || (!is_plain(text) && text.contains(is_special)) {
        push_string(out, text);
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

/// Appends a JSON string.
pub(crate) fn push_string(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    if is_plain(text) {
        out.extend_from_slice(text.as_bytes());
    } else {
        text.chars().for_each(|c| push_escaped(out, c));
    }
    out.push(b'"');
}

fn push_escaped(out: &mut Vec<u8>, c: char) {
    match c {
        '"' | '\\' => out.extend([b'\\', c as u8]),
        '\n' => out.extend(b"\\n"),
        '\r' => out.extend(b"\\r"),
        '\t' => out.extend(b"\\t"),
        c if is_active(c) => _ = write!(out, "\\u{:04x}", u32::from(c)),
        c => out.extend(c.encode_utf8(&mut [0; 4]).bytes()),
    }
}

/// A quick test that most values pass, and that none passes which needs quotes or escapes.
fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'-'..=b'~') & (byte != b'\\'))
}

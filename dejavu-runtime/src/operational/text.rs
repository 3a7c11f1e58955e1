//! Operations on text. Positions count characters, from 0.

use super::fault::Fault;
use crate::Text;

/// The longest result of `+`, so that a text which doubles at each event ends in an error.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

#[inline]
pub fn concat(left: &str, right: &str) -> Result<Text, Fault> {
    if left.len() + right.len() > MAX_TEXT_BYTES {
        return Err(Fault::TextTooLong);
    }
    Ok(Text::from(left) + right)
}

#[inline]
pub fn length(text: &str) -> i64 {
    text.chars().count() as i64
}

/// From `start` up to `end`, or to the end of the text.
pub fn substring(text: &str, start: i64, end: Option<i64>) -> Result<Text, Fault> {
    let end = end.map_or(Some(text.len()), |end| offset(text, end));
    let part = offset(text, start).zip(end).and_then(|(start, end)| text.get(start..end));
    part.map(Text::from).ok_or(Fault::OutsideText)
}

/// The first position of `part` that is `from` or later, or -1.
pub fn index_of(text: &str, part: &str, from: i64) -> i64 {
    let start = offset(text, from.max(0)).unwrap_or(text.len());
    text[start..].find(part).map_or(-1, |found| length(&text[..start + found]))
}

fn offset(text: &str, position: i64) -> Option<usize> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    offsets.nth(position.try_into().ok()?)
}

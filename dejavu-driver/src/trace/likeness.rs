//! When two spellings are likely to be one event's name.

use dejavu_runtime::Text;
use unicode_normalization::UnicodeNormalization;

/// What is left of a name without spaces, `_`, `-`, `.`, letter case and the choice of Unicode form.
/// A trace's name is refused if this makes it equal to an event's of the spec.
///
/// ```
/// use dejavu_driver::trace::normalized_name;
///
/// assert_eq!(normalized_name("Create Fine"), normalized_name("create_fine"));
/// assert_ne!(normalized_name("closé"), normalized_name("close"));
/// ```
pub fn normalized_name(name: &str) -> Text {
    if name.is_ascii() {
        return name.chars().filter(|&c| !is_filler(c)).map(|c| c.to_ascii_lowercase()).collect();
    }
    // Going through upper case makes one letter of σ and ς, and `ss` of ß.
    let letters = name.nfkd().filter(|&c| !is_filler(c));
    letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// Blanks, dots, underscores, dashes of any length and characters without width.
fn is_filler(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            '_' | '-' | '.' | '\u{ad}' | '\u{200b}'..='\u{2015}' | '\u{2060}' | '\u{feff}'
        )
}

/// Says what sets apart two names with one [`normalized_name`].
pub fn difference(one: &str, other: &str) -> &'static str {
    if one.to_lowercase() == other.to_lowercase() {
        "letter case"
    } else if one.nfkd().eq(other.nfkd()) {
        "its Unicode form"
    } else {
        "spaces, `_`, `-`, `.` or letter case"
    }
}

/// `name` without colour codes and stray punctuation, if it has any.
pub fn undecorated(name: &str) -> Option<String> {
    let is_stray = |c| ".:*'`[]".contains(c);
    if !name.contains('\x1b') && name.trim_matches(is_stray) == name {
        return None;
    }
    let mut parts = name.split("\x1b[");
    let plain = parts.next().into_iter().chain(parts.filter_map(|it| Some(it.split_once('m')?.1)));
    Some(plain.collect::<String>().trim_matches(is_stray).into())
}

//! Values, which are text.

use compact_str::ToCompactString;
use std::ops::Deref;

/// Owned text that needs no allocation up to 24 bytes.
pub type Text = compact_str::CompactString;

/// An argument of an event, made from a string, a number or a boolean.
///
/// `true` and `false` in any letter case are the values `true` and `false`.
#[derive(Clone, Debug)]
pub struct Value<'a>(Source<'a>);

#[derive(Clone, Debug)]
enum Source<'a> {
    Borrowed(&'a str),
    Formatted(Text),
}

impl Value<'_> {
    /// The value that `text` stands for.
    #[inline]
    pub fn canonical(text: &str) -> &str {
        match text.len() {
            4 if text.eq_ignore_ascii_case("true") => "true",
            5 if text.eq_ignore_ascii_case("false") => "false",
            _ => text,
        }
    }
}

impl Deref for Value<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match &self.0 {
            Source::Borrowed(text) => text,
            Source::Formatted(text) => text,
        }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self(Source::Borrowed(Self::canonical(text)))
    }
}

impl<'a> From<&'a String> for Value<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self(Source::Formatted(Self::canonical(&text).into()))
    }
}

macro_rules! formatted {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Value<'_> {
            #[inline]
            fn from(value: $kind) -> Self {
                Self(Source::Formatted(value.to_compact_string()))
            }
        }
    )*};
}

formatted!(bool, char, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

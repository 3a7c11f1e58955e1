//! From an event's text to typed values, and back.

use super::arithmetic::finite;
use super::fault::Fault;
use crate::phase::{Next, PhaseError};
use crate::{EventError, Text, Time, Value};
use compact_str::{ToCompactString, format_compact};
use smallvec::SmallVec;
use std::fmt::Display;
use std::ops::Deref;

/// A type of the language.
pub trait Scalar: Clone + Default + PartialOrd {
    /// Completes "this is not …".
    const DESCRIPTION: &str;

    fn parse(text: &str) -> Option<Self>;

    /// The shortest text, without an exponent, that parses as this value.
    fn to_text(&self) -> Text;
}

impl Scalar for i64 {
    const DESCRIPTION: &str = "an `int`, a whole number of at most 64 bits";

    #[inline]
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    #[inline]
    fn to_text(&self) -> Text {
        self.to_compact_string()
    }
}

macro_rules! real {
    ($kind:ty, $description:literal) => {
        impl Scalar for $kind {
            const DESCRIPTION: &str = $description;

            #[inline]
            fn parse(text: &str) -> Option<Self> {
                text.parse().ok().and_then(finite)
            }

            fn to_text(&self) -> Text {
                // Adding zero turns -0 into 0.
                plain((self + 0.0).to_compact_string(), self)
            }
        }
    };
}

real!(f32, "a number that fits a `float`");
real!(f64, "a number that fits a `double`");

/// `quick` is the fast printer's text for `value`, which may have an exponent or end with `.0`.
fn plain(mut quick: Text, value: impl Display) -> Text {
    if quick.contains('e') {
        return format_compact!("{value}");
    }
    quick.truncate(quick.strip_suffix(".0").map_or(quick.len(), str::len));
    quick
}

impl Scalar for bool {
    const DESCRIPTION: &str = "`true` or `false`";

    #[inline]
    fn parse(text: &str) -> Option<Self> {
        Value::canonical(text).parse().ok()
    }

    #[inline]
    fn to_text(&self) -> Text {
        truth(*self).into()
    }
}

impl Scalar for Text {
    const DESCRIPTION: &str = "text";

    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }

    fn to_text(&self) -> Text {
        self.clone()
    }
}

/// The values of an event that must have `N`.
#[inline]
pub fn arguments<'a, const N: usize>(
    event: &str,
    values: &[&'a str],
) -> Result<[&'a str; N], EventError> {
    values.try_into().map_err(|_| EventError::arity(event, N, values))
}

/// The value of a `str` parameter.
#[inline]
pub fn trim(text: &str) -> &str {
    text.trim_ascii()
}

/// The value of any other parameter.
#[inline]
pub fn read<T: Scalar>(event: &str, parameter: &str, text: &str) -> Result<T, PhaseError> {
    #[cold]
    fn refusal(event: &str, parameter: &str, text: &str, description: &str) -> PhaseError {
        format!("`{parameter}` of `{event}` is {text:?}, which is not {description}").into()
    }
    T::parse(trim(text)).ok_or_else(|| refusal(event, parameter, text, T::DESCRIPTION))
}

#[inline]
pub fn show(value: impl Scalar) -> Text {
    value.to_text()
}

/// [`show`] for a `bool`, without a copy.
#[inline]
pub fn truth(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

/// [`show`] for an `int` that was read from `text`, which is nearly always the answer.
#[inline]
pub fn respell(value: i64, text: &str) -> Shown<'_> {
    match text.as_bytes() {
        [b'1'..=b'9'] | [b'1'..=b'9', .., b'0'..=b'9'] => Shown::Borrowed(text),
        [b'-', b'1'..=b'9', .., b'0'..=b'9'] => Shown::Borrowed(text),
        _ => Shown::Owned(show(value)),
    }
}

/// Text that is copied only where it must be.
#[derive(Clone, Debug)]
pub enum Shown<'a> {
    Borrowed(&'a str),
    Owned(Text),
}

impl Deref for Shown<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Owned(text) => text,
        }
    }
}

/// Whether `property` held at the last event that reached the monitor.
#[inline]
pub fn last_eval(next: &dyn Next, property: &str) -> Result<bool, Fault> {
    next.verdicts().holds(property).ok_or(Fault::UnknownProperty)
}

/// Holds back a clause's outputs until all are computed, so that a fault sends none.
#[derive(Debug, Default)]
pub struct Outbox<'a> {
    /// Each event's name, and how many of the values are its own.
    events: SmallVec<[(&'a str, usize); 4]>,
    values: SmallVec<[Text; 8]>,
}

impl<'a> Outbox<'a> {
    pub fn push(&mut self, name: &'a str, values: &[&str]) {
        self.events.push((name, values.len()));
        self.values.extend(values.iter().map(|&value| value.into()));
    }

    pub fn send(&self, time: Time, next: &mut dyn Next) -> Result<(), PhaseError> {
        let mut values = self.values.iter().map(Text::as_str);
        self.events.iter().try_for_each(|&(name, count)| {
            next.emit(name, &values.by_ref().take(count).collect::<SmallVec<[_; 8]>>(), time)
        })
    }
}

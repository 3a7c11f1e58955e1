//! Reads times, and keeps them in order.

use crate::error::Error;
use crate::options::TraceOptions;
use dejavu_runtime::{EventError, Number, Time, TimeError};
use jiff::{Timestamp, civil, tz};

/// In nanoseconds.
const SECOND: i128 = 1_000_000_000;

/// Times are in [`Time::ticks`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// The last time, as the trace gives it.
    pub last: i128,
    /// How far the trace's clock has gone back in all.
    pub lost: i128,
}

impl Default for Clock {
    fn default() -> Self {
        Self { last: i128::MIN, lost: 0 }
    }
}

impl Clock {
    /// The common case: a short integer, in order, on a clock that has never gone back.
    /// The time still has to be [`Clock::set`].
    #[inline(always)]
    pub fn read_plain(&self, text: &str) -> Option<Time> {
        let add_digit = |units: u64, byte: u8| {
            let digit = byte.wrapping_sub(b'0');
            (digit < 10).then(|| units * 10 + u64::from(digit))
        };
        let digits = Some(text).filter(|text| (1..=19).contains(&text.len()))?;
        let time = Time::from(digits.bytes().try_fold(0, add_digit)?);
        (self.lost == 0 && self.last <= time.ticks()).then_some(time)
    }

    #[inline(always)]
    pub fn set(&mut self, time: Time) {
        self.last = time.ticks();
    }

    /// Moves to the time in `text`, and returns the time for the monitor.
    pub fn advance(&mut self, text: &str, options: &TraceOptions) -> Result<Time, Error> {
        let to = text.parse().or_else(|error| parse_date(text, error, options))?;
        if to.ticks() < self.last {
            let from = Time::from_ticks(self.last).map_err(Error::new)?;
            if !options.allow_clock_reset {
                return Err(Error::bad_event(EventError::TimeWentBack { from, to })
                    .with_hint("--allow-clock-reset counts this as no time passing"));
            }
            self.lost = self.lost.saturating_add(self.last - to.ticks());
        }
        self.set(to);
        Time::from_ticks(to.ticks().saturating_add(self.lost)).map_err(Error::bad_event)
    }
}

#[inline(never)]
fn parse_date(text: &str, error: TimeError, options: &TraceOptions) -> Result<Time, Error> {
    let time = |at: Timestamp| {
        let mut nanoseconds = at.as_nanosecond();
        // jiff reads second 60 as 59. Only the end of that second keeps the order of events.
        if nanoseconds.div_euclid(SECOND).rem_euclid(60) == 59 && is_leap_second(text) {
            nanoseconds += SECOND - 1 - nanoseconds.rem_euclid(SECOND);
        }
        Time::from_nanoseconds(nanoseconds).map_err(Error::bad_event)
    };
    let bad = |cause: &str| Error::bad_event(format!("the time {text:?} {cause}"));
    if error == TimeError::OutOfRange {
        return Err(bad(&format!("is out of range: {error}")));
    }
    if let Ok(timestamp) = text.parse() {
        return time(timestamp);
    }
    match text.parse::<civil::DateTime>().and_then(|local| tz::Offset::UTC.to_timestamp(local)) {
        Ok(timestamp) if options.assume_utc => time(timestamp),
        Ok(_) => Err(bad("has no offset from UTC, such as Z or +02:00")
            .with_hint("pass --assume-utc if the clock does not change for daylight saving")),
        Err(_) if with_decimal_point(text).is_some() => {
            Err(bad("has a comma").with_hint("if that is a decimal comma, pass --decimal-comma"))
        }
        Err(_) => Err(bad("is neither a number nor RFC 3339, as 2024-05-01T12:00:00Z is")),
    }
}

fn is_leap_second(date: &str) -> bool {
    let time = date.split(['T', 't', ' ']).nth(1).unwrap_or_default();
    time.split(|c: char| !c.is_ascii_digit() && c != ':')
        .next()
        .is_some_and(|it| it.ends_with("60"))
}

/// `1.5` for `1,5`, and `None` for all but a number with a decimal comma.
pub fn with_decimal_point(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_once(',')?;
    Some(format!("{whole}.{fraction}")).filter(|number| Number::parse(number).is_some())
}

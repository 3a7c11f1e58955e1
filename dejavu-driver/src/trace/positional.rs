//! CSV without named columns: an event's name, its values and perhaps its time.

use super::consumer::Flow;
use super::emitter::Emitter;
use super::names::Name;
use crate::error::Error;

/// Reads `name, value, ...`. Padding may stand before the time and after it.
pub fn positional(
    found: Name,
    fields: &[&str],
    timed: bool,
    line: u64,
    emitter: &mut Emitter<'_, '_>,
) -> Result<Flow, Error> {
    let (name, mut values) = (fields[0], &fields[1..]);
    let mut arity = 0;
    if let Name::Known(index) = found {
        arity = emitter.context.signature.events[index].parameters.len();
    } else if let Name::Control(control) = found {
        return emitter.control(control);
    } else if found == Name::Suspicious {
        emitter.names().check_row(fields, line)?;
    }
    let mut time = None;
    if timed {
        let (last, rest) = unpadded(values, 0).split_last().ok_or_else(no_time)?;
        (time, values) = (Some(*last), rest);
    }
    emitter.emit(name, found, unpadded(values, arity), time, line)
}

/// `values` without the empty ones at the end, but no fewer than `arity`.
#[inline(always)]
pub fn unpadded<'a, 't>(mut values: &'a [&'t str], arity: usize) -> &'a [&'t str] {
    while values.len() > arity
        && let [rest @ .., ""] = values
    {
        values = rest;
    }
    values
}

fn no_time() -> Error {
    Error::bad_event("this event has no time")
}

//! What the trace generators share: seeded choices, identifiers and output.
//!
//! Identifiers are random text and come and go in random order, as in a real log.

use fastrand::Rng;
use std::fmt::{self, Display};
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Csv,
    /// With the names of each event's fields.
    JsonLines(&'static [(&'static str, &'static [&'static str])]),
    MonPoly,
}

pub struct Trace<'a> {
    pub rng: Rng,
    /// About how many identifiers are alive at once.
    pub live: usize,
    pub length: usize,
    /// The time of the next event, in a timed trace.
    pub now: u64,
    pub(crate) issued: u64,
    pub(crate) timed: bool,
    pub(crate) long_values: bool,
    pub(crate) format: Format,
    pub(crate) out: &'a mut dyn Write,
    /// How many events are written.
    pub(crate) written: io::Result<usize>,
}

/// Writes an event: `emit!(trace, "open", file, mode)`.
macro_rules! emit {
    ($trace:ident, $name:expr $(, $value:expr)*) => {{
        let (name, values) = (&$name, [$(&$value as &dyn std::fmt::Display),*]);
        $trace.emit(name, &values)
    }};
}
pub(crate) use emit;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id {
    prefix: &'static str,
    bits: u64,
    long: bool,
}

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.long {
            f.write_str("urn:example:production:eu-central-1:tenant-000042:resources/v2/")?;
        }
        write!(f, "{}{:010x}", self.prefix, self.bits)
    }
}

impl Trace<'_> {
    pub fn wants_more(&self) -> bool {
        self.written.as_ref().is_ok_and(|&written| written < self.length)
    }

    pub fn emit(&mut self, name: &dyn Display, values: &[&dyn Display]) {
        if let (&Ok(written), true) = (&self.written, self.wants_more()) {
            self.written = self.write(name, values).map(|()| written + 1);
        }
    }

    fn write(&mut self, name: &dyn Display, values: &[&dyn Display]) -> io::Result<()> {
        let out = &mut *self.out;
        match self.format {
            Format::Csv => {
                write!(out, "{name}")?;
                let time = self.timed.then_some(&self.now as &dyn Display);
                values.iter().chain(&time).try_for_each(|value| write!(out, ",{value}"))?;
                writeln!(out)
            }
            Format::JsonLines(events) => {
                let name = name.to_string();
                let fields =
                    events.iter().filter(|event| event.0 == name).flat_map(|event| event.1);
                write!(out, r#"{{"event":"{name}""#)?;
                fields
                    .zip(values)
                    .try_for_each(|(key, value)| write!(out, r#","{key}":"{value}""#))?;
                writeln!(out, "}}")
            }
            Format::MonPoly => {
                let quoted = |value: &&dyn Display| match value.to_string() {
                    text if text.parse::<i64>().is_ok() => text,
                    text => format!("{text:?}"),
                };
                let values: Vec<_> = values.iter().map(quoted).collect();
                writeln!(out, "@{} {name}({})", self.now, values.join(","))
            }
        }
    }

    /// Scrambles a counter one to one, because ten million random draws of 40 bits would repeat.
    pub fn fresh(&mut self, prefix: &'static str) -> Id {
        let scramble = |bits: u64| (bits ^ bits >> 19).wrapping_mul(0x9e37_79b9_7f4b) % (1 << 40);
        self.issued += 1;
        Id { prefix, bits: scramble(scramble(self.issued)), long: self.long_values }
    }

    /// At least two identifiers.
    pub fn many(&mut self, prefix: &'static str, count: usize) -> Vec<Id> {
        (0..count.max(2)).map(|_| self.fresh(prefix)).collect()
    }

    /// Adds a fresh identifier to `pool`.
    pub fn add(&mut self, pool: &mut Vec<Id>, prefix: &'static str) -> Id {
        let id = self.fresh(prefix);
        pool.push(id);
        id
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.f64() < probability
    }

    /// Whether to break a rule on purpose: once in 5,000, or more often in a short trace.
    pub fn fault(&mut self) -> bool {
        self.chance((20.0 / self.length as f64).clamp(2e-4, 0.05))
    }

    /// `id`, or an unknown identifier in case of a fault.
    pub fn or_unknown(&mut self, id: Id) -> Id {
        if self.fault() { self.fresh(id.prefix) } else { id }
    }

    /// Whether to add to a pool of this size rather than take from it.
    pub fn grows(&mut self, size: usize) -> bool {
        size == 0 || self.chance(if size < self.live { 0.8 } else { 0.4 })
    }

    pub fn index<T>(&mut self, pool: &[T]) -> usize {
        self.rng.usize(..pool.len())
    }

    pub fn any<T: Copy>(&mut self, pool: &[T]) -> T {
        pool[self.index(pool)]
    }

    pub fn take<T>(&mut self, pool: &mut Vec<T>) -> T {
        pool.swap_remove(self.index(pool))
    }

    /// Moves the clock so that `live` events take about `units`.
    pub fn tick(&mut self, units: f64) {
        self.now += (units / self.live as f64 + self.rng.f64()) as u64;
    }
}

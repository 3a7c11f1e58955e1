//! The limits on a search, and the answer once it has passed one.

use std::fmt;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    start: Instant,
    time: Duration,
    size: usize,
}

/// An answer, unless the budget ran out.
pub type Decided<T> = Result<T, Undecided>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undecided {
    pub cause: Cause,
    /// Every trace of up to this many events has been examined.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Time,
    Size,
    /// The trace that was found needs later times than a trace can hold.
    TimeRange,
}

impl Budget {
    /// The time starts now. `size` limits the gates, diagram nodes or states of one search.
    pub fn new(time: Duration, size: usize) -> Self {
        Self { start: Instant::now(), time, size }
    }

    /// One of `parts` of the time that is left, so that a hard question leaves some to the others.
    pub fn share(&self, parts: usize) -> Self {
        let left = self.time.saturating_sub(self.start.elapsed());
        Self::new(left / u32::try_from(parts.max(1)).unwrap_or(u32::MAX), self.size)
    }

    pub(crate) fn at_most(&self, size: usize) -> Self {
        Self { size: self.size.min(size), ..*self }
    }

    /// Whether there is time left, and room for something of this size.
    pub(crate) fn check(&self, size: usize) -> Decided<()> {
        if size > self.size {
            Err(Cause::Size.into())
        } else if self.start.elapsed() >= self.time {
            Err(Cause::Time.into())
        } else {
            Ok(())
        }
    }
}

impl Undecided {
    pub(crate) fn after(self, depth: usize) -> Self {
        Self { depth: self.depth.max(depth), ..self }
    }
}

impl From<Cause> for Undecided {
    fn from(cause: Cause) -> Self {
        Self { cause, depth: 0 }
    }
}

impl fmt::Display for Undecided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.cause {
            Cause::Time => "the time limit",
            Cause::Size => "the size limit",
            Cause::TimeRange => "the latest time that a trace can hold",
        };
        write!(f, "undecided: the search reached {cause} at depth {}", self.depth)
    }
}

//! What ends a run with status 2.

use crate::escape::printable;
use dejavu_runtime::phase::PhaseError;
use std::fmt;
use std::path::Path;

/// A cause, with the place where it was found and what to do about it.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    cause: PhaseError,
    file: Option<String>,
    line: Option<u64>,
    hint: Option<String>,
    bad_event: bool,
}

impl Error {
    /// An error after which the run cannot go on.
    #[cold]
    pub fn new(cause: impl Into<PhaseError>) -> Self {
        let cause = cause.into();
        Self(Box::new(Details { cause, file: None, line: None, hint: None, bad_event: false }))
    }

    /// An error in one event, which `--on-bad-event skip` gets past.
    #[cold]
    pub fn bad_event(cause: impl Into<PhaseError>) -> Self {
        let mut error = Self::new(cause);
        error.0.bad_event = true;
        error
    }

    /// Adds what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    pub(crate) fn has_hint(&self) -> bool {
        self.0.hint.is_some()
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.file = Some(path.display().to_string());
        self
    }

    pub(crate) fn or_in_file(self, path: &Path) -> Self {
        if self.file().is_some() { self } else { self.in_file(path) }
    }

    /// A bad event belongs to its line. Other errors that come up at that moment do not.
    pub(crate) fn at_event(self, file: &str, line: u64) -> Self {
        if self.is_bad_event() { self.at(file, line) } else { self }
    }

    pub(crate) fn at(mut self, file: &str, line: u64) -> Self {
        (self.0.file, self.0.line) = (Some(file.into()), Some(line));
        self
    }

    pub fn is_bad_event(&self) -> bool {
        self.0.bad_event
    }

    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The cause alone. An error of a phase or an observer comes back as it was raised.
    pub fn into_cause(self) -> PhaseError {
        self.0.cause
    }
}

/// Enough for any message of ours, but not for a megabyte of the trace quoted in it.
const LONGEST_CAUSE: usize = 1000;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", printable(file))?,
            (Some(file), None) => write!(f, "{}: ", printable(file))?,
            _ => {}
        }
        let mut cause = self.0.cause.to_string();
        if cause.len() > LONGEST_CAUSE {
            let end = cause.ceil_char_boundary(cause.len() - LONGEST_CAUSE / 2);
            cause.replace_range(cause.floor_char_boundary(LONGEST_CAUSE / 2)..end, "...");
        }
        f.write_str(&printable(&cause))?;
        self.0.hint.iter().try_for_each(|hint| write!(f, "\n  hint: {}", printable(hint)))
    }
}

impl std::error::Error for Error {}

/// For `map_err`: says what could not be done to a file.
pub(crate) fn cannot<E: fmt::Display>(action: &str, path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| Error::new(format!("cannot {action}: {cause}")).in_file(path)
}

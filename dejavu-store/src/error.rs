//! Why a store could not be used.

use dejavu_driver::printable;
use rusqlite::ErrorCode;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A cause, and the database that it is about.
#[derive(Debug)]
pub struct Error {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug)]
pub(crate) enum Cause {
    Foreign,
    Newer { version: i32, known: i32 },
    NoRun(Option<i64>),
    Unexplained(String),
    Other(Box<dyn std::error::Error + Send + Sync>),
}

pub(crate) type Result<T, E = Cause> = std::result::Result<T, E>;

impl Cause {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.into(), cause: self }
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            _ => Self::Other(error.into()),
        }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Other(error.into())
    }
}

impl From<serde_json::Error> for Cause {
    fn from(error: serde_json::Error) -> Self {
        Self::Other(error.into())
    }
}

impl Error {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The message without the path.
    pub fn cause(&self) -> String {
        match &self.cause {
            Cause::Foreign => "this file is not a verdict store, and was left as it is".into(),
            Cause::Newer { version, known } => format!(
                "this verdict store has version {version}, and this release knows \
                 version {known}; use a newer release"
            ),
            Cause::NoRun(None) => "this verdict store has no run".into(),
            Cause::NoRun(Some(id)) => format!("this verdict store has no run {id}"),
            Cause::Unexplained(cause) => format!("cannot explain the violations: {cause}"),
            Cause::Other(cause) => format!("cannot use the verdict store: {cause}"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!("{}: {}", self.path.display(), self.cause())))
    }
}

impl std::error::Error for Error {}

//! Errors and warnings about a file, ready to show.

use dejavu_syntax::Diagnostic;
use std::path::Path;
use std::{fmt, io};

/// Diagnostics, with the file that they are about.
#[derive(Clone)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    path: String,
    source: String,
}

impl Report {
    pub fn new(diagnostics: Vec<Diagnostic>, path: &Path, source: &str) -> Self {
        Self { diagnostics, path: path.display().to_string(), source: source.into() }
    }

    /// One finding about a file as a whole.
    pub fn about(path: &Path, diagnostic: Diagnostic) -> Self {
        Self::new(vec![diagnostic], path, "")
    }

    /// For `map_err`. `action` completes "cannot …".
    pub fn io(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::about(path, Diagnostic::error(format!("cannot {action}: {error}")))
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Shows these warnings from a build script.
    pub fn tell_cargo(&self) {
        self.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
    }

    pub fn render(&self, colour: bool) -> String {
        dejavu_syntax::render(&self.diagnostics, &self.path, &self.source, colour)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

/// Readable, since this is what `unwrap`, and a `main` that returns an error, print.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}

//! The position in a file's text, and its line.

use super::split::{Extent, line_end};
use crate::error::Error;

/// The start of the next record.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// In the text at hand.
    pub at: usize,
    pub line: u64,
    /// Line ends to pass first.
    pub skip: u64,
    /// Whether the first of them ends a record that has been read.
    unterminated: bool,
}

impl Cursor {
    pub fn new() -> Self {
        Self { at: 0, line: 1, skip: 0, unterminated: false }
    }

    #[inline]
    pub fn pass(&mut self, record: Extent) {
        self.at = record.end;
        self.line += record.line_ends;
        if !record.terminated {
            (self.skip, self.unterminated) = (1, true);
        }
    }

    pub fn pass_line_end(&mut self, at: usize) {
        *self = Self { at, line: self.line + 1, skip: self.skip - 1, unterminated: false };
    }

    pub fn skip_lines(&mut self, text: &str) -> Result<(), Error> {
        while self.skip > 0 {
            let (length, line) = line_end(text, self.at);
            if self.unterminated && length > 0 {
                return Err(Error::new("this line has grown since it was judged")
                    .with_hint("while a file is being written, check it with --follow and rotate it between lines"));
            }
            if !line.terminated {
                self.at = line.end;
                break;
            }
            self.pass_line_end(line.end);
        }
        Ok(())
    }
}

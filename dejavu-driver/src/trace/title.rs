//! Lines above the first record.

use super::format::is_json;
use super::split::SEPARATORS;
use crate::error::Error;

/// The lines that `--skip-rows` asks to pass over. A file that continues another may lack them.
#[derive(Clone)]
pub struct Title {
    lines: u64,
    /// The first of them without its digits, which may be a date's.
    wording: Option<String>,
    is_optional: bool,
    is_pending: bool,
}

impl Title {
    pub fn new(lines: u64) -> Self {
        Self { lines, wording: None, is_optional: false, is_pending: true }
    }

    /// The title of a file that continues this one.
    pub fn continued(&self) -> Self {
        let is_optional = self.is_optional || self.wording.is_some();
        Self { is_optional, is_pending: true, ..self.clone() }
    }

    pub fn make_optional(&mut self) {
        self.is_optional = true;
    }

    pub fn is_optional(&self) -> bool {
        self.is_optional
    }

    /// Whether the first line of the file is yet to come.
    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    pub fn lines_to_skip(&mut self, first_line: &str) -> u64 {
        self.is_pending = false;
        if self.lines == 0 {
            return 0;
        }
        let wording = Some(first_line.replace(|c: char| c.is_ascii_digit(), ""));
        let mut fields: Vec<_> = first_line.split(SEPARATORS).map(str::trim).collect();
        fields.retain(|field| !field.is_empty());
        let is_prose = !fields.is_empty() && is_title(&fields) && !is_json(first_line);
        if self.is_optional && wording != self.wording && !is_prose {
            return 0;
        }
        (self.wording, self.is_optional) = (wording, false);
        self.lines
    }
}

pub fn is_fence(name: &str) -> bool {
    name.starts_with("```") || name.starts_with("~~~")
}

/// Refuses the first row of a file if it is plainly no event. `fields` has no padding.
pub fn refuse_title(fields: &[&str], line: u64) -> Result<(), Error> {
    if is_fence(fields[0]) {
        return Err(Error::bad_event("this line is a code fence, not an event")
            .with_hint(format!("delete both fences; --skip-rows {line} passes over this one")));
    }
    // DejaVu's traces divide their parts with rows of dashes and a label, which count as steps.
    if is_title(fields) && !fields[0].starts_with("--") {
        return Err(Error::bad_event("this line looks like a title or plain text, not an event")
            .with_hint(format!(
                "if it is a title, pass --skip-rows {line}; if an event, put a line `event` above \
                 it; a log of plain text has to be made into rows of `name,value,...` first"
            )));
    }
    Ok(())
}

/// Names such as `Send for Credit Collection` are common, so words alone do not make a title of a
/// row that has values.
fn is_title(fields: &[&str]) -> bool {
    let (name, words) = (fields[0], fields[0].split_whitespace().count());
    let is_markup =
        ["#", "//", "==", "**", "<", "```", "~~~"].iter().any(|it| name.starts_with(it));
    let is_label = name.ends_with(':') || name.contains(": ");
    let is_date = |text: &[u8]| matches!(text, [b'0'..=b'9', b':' | b'/' | b'-', b'0'..=b'9']);
    let has_date =
        name.as_bytes().windows(3).any(is_date) && name.starts_with(|c: char| !c.is_ascii_digit());
    // As in `Report of May 1, 2024`.
    let ends_in_year = name.ends_with(|c: char| c.is_ascii_digit())
        && matches!(fields, [_, year] if matches!(year.parse(), Ok(1970..2100)));
    is_markup
        || is_label
        || words > 1 && (fields.len() == 1 || has_date)
        || words > 2 && ends_in_year
        || words > 12
}

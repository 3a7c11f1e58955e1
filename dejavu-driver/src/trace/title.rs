//! Lines above the first record.

use crate::error::Error;

const CALENDAR: &str = "january february march april may june july august september october \
                        november december monday tuesday wednesday thursday friday saturday sunday";
/// Other titles for a column of event names than those that make a header.
const COLUMN_TITLES: &str = "action activity command date id kind op operation time timestamp";

/// The lines that `--skip-rows` asks to pass over. A file that continues another may lack them.
pub struct Title {
    lines: u64,
    /// A checksum of the file's first two words apart from a date, once they have come.
    wording: Option<u32>,
    /// That of the file that this one continues.
    pub earlier: Option<u32>,
}

impl Title {
    pub fn new(lines: u64) -> Self {
        Self { lines, wording: None, earlier: None }
    }

    /// The [`Title::earlier`] of a file that continues this one.
    pub fn passed_on(&self) -> Option<u32> {
        self.earlier.or(self.wording)
    }

    /// Whether the first line of the file is yet to come.
    pub fn is_pending(&self) -> bool {
        self.wording.is_none()
    }

    pub fn lines_to_skip(&mut self, first_line: &str) -> u64 {
        let words = first_line.split(|c: char| !c.is_alphabetic());
        let wording: String =
            words.filter(|it| !it.is_empty() && !is_month_or_day(it)).take(2).collect();
        self.wording = Some(crc32fast::hash(wording.as_bytes()));
        if self.passed_on() == self.wording { self.lines } else { 0 }
    }
}

pub fn is_fence(name: &str) -> bool {
    name.starts_with("```") || name.starts_with("~~~")
}

/// Refuses the first row of a log if it is plainly no event. `fields` has no padding, and
/// `is_spaced` tells whether a space follows a comma, as in a sentence.
pub fn refuse_title(fields: &[&str], is_spaced: bool, line: u64) -> Result<(), Error> {
    let (name, words) = (fields[0], Vec::from_iter(fields[0].split_whitespace()));
    if is_fence(name) {
        return Err(Error::bad_event("this line is a code fence, not an event")
            .with_hint(format!("delete both fences; --skip-rows {line} passes over this one")));
    }
    let has_date = words.iter().any(|word| is_date_or_time(word))
        || words.windows(2).any(|it| is_month_or_day(it[0]) && it[1].parse::<u16>().is_ok());
    let is_markup = |text: &str| ["#", "//", "==", "**"].iter().any(|it| text.starts_with(it));
    // Values make an event of nearly any name, such as `Send Fine` or `Step 1: login`.
    let is_title = if fields.len() == 1 {
        words.len() > 1 || has_date || is_markup(name) || name.ends_with(':')
    } else {
        let is_sentence = is_spaced && fields.iter().all(|field| field.contains(' '));
        let is_comment = is_markup(name) && !words[0].contains(char::is_alphanumeric);
        is_sentence || is_comment || words.len() > 12 || has_date && !is_date_or_time(words[0])
    };
    if is_title && !is_divider(name) {
        return Err(Error::bad_event("this line looks like a title or plain text, not an event")
            .with_hint(format!(
                "if it is a title, pass --skip-rows {line}; if an event, put a line `event` above \
                 it; a log of plain text has to be made into rows of `name,value,...` first"
            )));
    }
    Ok(())
}

/// The warning about a first row whose name is not spelled as programs spell those of events.
pub fn doubt(fields: &[&str], line: u64) -> Option<Error> {
    let name = fields[0];
    let is_identifier = name.starts_with(char::is_alphabetic) && !name.contains(' ');
    let is_capitalised = |word: &&str| {
        word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase)
    };
    let is_heading = fields.iter().filter(|field| !field.is_empty()).all(is_capitalised);
    let is_header = COLUMN_TITLES.split(' ').any(|title| title.eq_ignore_ascii_case(name))
        && fields.iter().all(|field| field.starts_with(char::is_alphabetic));
    (!is_identifier && !is_divider(name) || is_heading || is_header).then(|| {
        Error::new(format!("`{name}` was counted as an event, but occurs only in a first row"))
            .with_hint(format!(
                "if it is a title, pass --skip-rows {line}; if a header, --name-field"
            ))
    })
}

/// DejaVu's traces divide their parts with rows of dashes and a label, which count as steps.
fn is_divider(name: &str) -> bool {
    name.starts_with("--")
}

fn is_month_or_day(word: &str) -> bool {
    let word = word.to_lowercase();
    CALENDAR.split(' ').any(|name| name == word || name[..3] == word)
}

fn is_date_or_time(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_digit() || "-/:.+TZ".contains(c))
        && (word.trim_end_matches(':').contains(':') || word.matches(['-', '/']).count() > 1)
}

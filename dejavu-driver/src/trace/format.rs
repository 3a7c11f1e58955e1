//! Tells CSV from JSON Lines.

use super::split::line_end;
use crate::options::InputFormat;

/// Whether a line starts as a JSON object or an array of records does.
pub fn is_json(line: &str) -> bool {
    let mut marks =
        line.trim_start_matches('\u{feff}').bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), None | Some(b'"' | b'}')) | (Some(b'['), None | Some(b'"' | b'{'))
    )
}

/// Whether the first line that is not blank is whole, and JSON.
pub fn starts_as_json(text: &str, last: bool) -> bool {
    let text = text.trim_ascii_start();
    let (length, extent) = line_end(text, 0);
    extent.is_whole(text, last) && is_json(&text[..length])
}

pub fn format_of_name(file_name: &str) -> Option<InputFormat> {
    let format = |extension| match extension {
        "jsonl" | "ndjson" | "json" => Some(InputFormat::Jsonl),
        "csv" | "tsv" => Some(InputFormat::Csv),
        _ => None,
    };
    // Rotation and compression add extensions, as in `app.jsonl.1.gz`.
    file_name.split('.').skip(1).filter_map(format).last()
}

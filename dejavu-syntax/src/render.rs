//! Shows diagnostics the way rustc does.

use crate::{Diagnostic, Severity};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// Formats `diagnostics` about `source` for a terminal, each followed by an empty line.
pub fn render(diagnostics: &[Diagnostic], path: &str, source: &str, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let body = source.trim_start_matches('\u{feff}');
    let skipped = source.len() - body.len();
    let (path, body) = (printable(path), printable(&body.replace("\r\n", " \n")));
    let groups = diagnostics.iter().map(|diagnostic| group(diagnostic, &path, &body, skipped));
    let texts = groups.map(|group| renderer.render(&[group]) + "\n");
    texts.flat_map(|text| [text.replace(" \n", "\n"), "\n".into()]).collect()
}

/// `body` is the source without its first `skipped` bytes.
fn group<'a>(diagnostic: &Diagnostic, path: &'a str, body: &'a str, skipped: usize) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let offset = |at: usize| body.floor_char_boundary(at.saturating_sub(skipped));
    let annotations = diagnostic.labels.iter().enumerate().map(|(at, label)| {
        let kind = if at == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        let text = (!label.text.is_empty()).then(|| printable(&label.text));
        kind.span(offset(label.span.start)..offset(label.span.end)).label(text)
    });
    let group = Group::with_title(level.primary_title(printable(&diagnostic.message)));
    let group = if diagnostic.labels.is_empty() {
        group.element(Origin::path(path))
    } else {
        group.element(Snippet::source(body).path(path).annotations(annotations))
    };
    group.elements(diagnostic.hint.iter().map(|hint| Level::HELP.message(printable(hint))))
}

/// Whether `c` moves the cursor, starts an escape sequence or reorders text.
pub(crate) fn steers_display(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces such characters with marks of the same length in bytes, so that spans stay valid.
fn printable(text: &str) -> String {
    let replace = |c: char| match c.len_utf8() {
        _ if c == '\n' || c == '\t' || !steers_display(c) => c,
        1 => '?',
        2 => '¿',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(replace).collect()
}

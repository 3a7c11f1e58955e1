//! Text for Graphviz.

const LONGEST_LABEL: usize = 100;

/// A quoted label. Graphviz reads both backslash escapes and HTML entities in one.
pub fn dot_label(label: &str) -> String {
    let mut text: String = label.chars().take(LONGEST_LABEL).collect();
    if text.len() < label.len() {
        text.push('…');
    }
    if text.contains(';') {
        text = text.replace('&', "&amp;");
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

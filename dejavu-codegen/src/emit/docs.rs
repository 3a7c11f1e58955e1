//! Doc comments in which the spec's text stays text.

use itertools::Itertools;
use proc_macro2::TokenStream;
use quote::quote;

pub fn line(text: &str) -> TokenStream {
    let visible = |c: char| match c {
        '\t' => "    ".to_owned(),
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    let text = format!(" {}", text.chars().map(visible).join(""));
    let text = text.trim_end();
    quote!(#[doc = #text])
}

/// Inline code, between more backticks than it has in a row.
pub(super) fn code(text: &str) -> String {
    match longest_backticks(text) {
        0 => format!("`{text}`"),
        run => format!("{0} {text} {0}", "`".repeat(run + 1)),
    }
}

/// A block that rustdoc shows as it is, and does not run.
pub fn block(text: &str) -> TokenStream {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}").lines().map(line).collect()
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

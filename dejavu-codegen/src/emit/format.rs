//! Turns tokens into text.

use super::docs;
use itertools::Itertools;
use proc_macro2::TokenStream;
use quote::quote;

/// Tokens have no comments, so one travels as the documentation of this statement.
const COMMENT: &str = "__comment;";

/// A comment among statements.
pub(super) fn comment(text: &str) -> TokenStream {
    let doc = docs::line(text);
    quote!(#doc __comment;)
}

/// Formats code, with the blank lines between items that prettyplease leaves out.
pub fn format(code: TokenStream) -> String {
    let text = prettyplease::unparse(&syn::parse2(code).expect("the emitter writes valid Rust"));
    let mut spaced = String::new();
    for (line, next) in text.lines().chain([""]).tuple_windows() {
        if line.trim_start() == COMMENT {
            continue;
        } else if next.trim_start() == COMMENT {
            spaced.extend([&line.replacen("///", "//", 1), "\n"]);
            continue;
        }
        let ends_item = line.ends_with(['}', ';']) && !line.trim_start().starts_with("///");
        let starts_item = ["///", "#[", "pub ", "fn ", "impl ", "const "]
            .iter()
            .any(|start| next.trim_start().starts_with(start));
        spaced.extend([line, if ends_item && starts_item { "\n\n" } else { "\n" }]);
    }
    spaced
}

//! Writes a plan as Rust.

pub mod docs;
mod events;
mod expressions;
mod scope;
mod state;
mod statements;

use crate::plan::{Plan, Relation};
use events::Methods;
use itertools::Itertools;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use scope::{number, string};
use std::collections::BTreeSet;

/// What generated code may import from the runtime.
const RUNTIME_NAMES: [&str; 20] = [
    "Column",
    "Context",
    "Edits",
    "End",
    "EventError",
    "Flag",
    "Label",
    "Lifetime",
    "Relation",
    "Set",
    "SetMap",
    "SetWindow",
    "Signature",
    "Suspects",
    "Table",
    "Time",
    "Value",
    "Verdict",
    "at_most",
    "less",
];

/// The text of a module that defines `Monitor` and `property`, and needs only the runtime.
pub fn monitor(plan: &Plan) -> String {
    let methods = Methods::new(plan);
    let (properties, events, state) = (properties(plan), events(plan), state::definition(plan));
    let (public, private) = (methods.public(), methods.private());
    let interface = state::driver_interface(plan, &methods.step());
    let items = quote! {
        #properties
        #events
        #state

        #[allow(
            clippy::complexity,
            clippy::overly_complex_bool_expr,
            clippy::style,
            reason = "the names and the logic are the spec's"
        )]
        impl Monitor {
            #public
            #private
        }

        #[allow(clippy::complexity, clippy::style, reason = "the names are the spec's")]
        #interface
    };
    let imports = imports(&items);
    format(quote!(use dejavu_runtime::{#(#imports),*}; #items))
}

fn properties(plan: &Plan) -> TokenStream {
    let constants = plan.signature.properties.iter().enumerate().map(|(index, name)| {
        let (doc, constant) =
            (docs::block(&plan.property_texts[index]), property_constant(plan, index));
        let events = plan.signature.mentions[index].iter().copied().map(number);
        let (index, name) = (number(index), string(name));
        quote!(#doc pub const #constant: Property = Property { index: #index, name: #name, events: &[#(#events),*] };)
    });
    let import = (!plan.signature.properties.is_empty()).then(|| {
        quote!(
            use dejavu_runtime::Property;
        )
    });
    quote! {
        /// The properties of the spec.
        pub mod property {
            #import
            #(#constants)*
        }
    }
}

fn events(plan: &Plan) -> TokenStream {
    let events = plan.signature.events.iter().map(|event| {
        let (name, parameters) =
            (string(&event.name), event.parameters.iter().map(|name| string(name)));
        quote!((#name, &[#(#parameters),*]))
    });
    quote!(const EVENTS: &[(&str, &[&str])] = &[#(#events),*];)
}

fn property_constant(plan: &Plan, index: usize) -> Ident {
    format_ident!("{}", plan.property_identifiers[index].trim_end_matches('_').to_uppercase())
}

fn refresh_function(view: &Relation) -> Ident {
    format_ident!("refresh_{}", view.name)
}

/// The runtime's names that `code` uses on their own, and not as the end of a path or a field.
fn imports(code: &TokenStream) -> Vec<Ident> {
    fn collect(code: TokenStream, used: &mut BTreeSet<&'static str>) {
        let mut punctuation = String::new();
        for token in code {
            match &token {
                TokenTree::Group(group) => collect(group.stream(), used),
                TokenTree::Ident(ident)
                    if !punctuation.ends_with("::") && !punctuation.ends_with('.') =>
                {
                    used.extend(RUNTIME_NAMES.into_iter().find(|name| ident == name));
                }
                _ => {}
            }
            match token {
                TokenTree::Punct(mark) => punctuation.push(mark.as_char()),
                _ => punctuation.clear(),
            }
        }
    }
    let mut used = BTreeSet::new();
    collect(code.clone(), &mut used);
    used.into_iter().map(|name| format_ident!("{name}")).collect()
}

/// Formats code, with the blank lines between items that prettyplease leaves out.
pub fn format(code: TokenStream) -> String {
    let text = prettyplease::unparse(&syn::parse2(code).expect("the emitter writes valid Rust"));
    let mut spaced = String::new();
    for (line, next) in text.lines().chain([""]).tuple_windows() {
        let ends_item = line.ends_with(['}', ';']) && !line.trim_start().starts_with("///");
        let starts_item = ["///", "#[", "pub ", "fn ", "impl ", "const "]
            .iter()
            .any(|start| next.trim_start().starts_with(start));
        spaced.extend([line, if ends_item && starts_item { "\n\n" } else { "\n" }]);
    }
    spaced
}

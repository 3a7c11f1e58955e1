//! The module as a whole: its imports, constants and types.

use super::events::Methods;
use super::format::format;
use super::items::{Items, number, string};
use super::{docs, state};
use dejavu_planner::Plan;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use std::collections::BTreeSet;

/// What generated code may import from the runtime.
const RUNTIME_NAMES: &str = "Cell Column Context DirtyRows Edits End EventError Extremum Flag Index \
    Label Lifetime Relation Set SetMap SetWindow Signature SortedIndex Storage Table Time Type Value \
    Verdict at_most less spelling";

/// The text of a module that defines `Monitor` and `property`, and needs only the runtime.
pub fn monitor(plan: &Plan) -> String {
    let (methods, mut items) = (Methods::new(plan), Items::new(plan));
    // Writing the methods once shows which pieces of them repeat.
    methods.all(&mut items);
    items.shared.keep_repeated();
    let (functions, state) = (methods.all(&mut items), state::definition(&mut items));
    let interface = state::driver_interface(&mut items, &methods.step());
    let (properties, events, constants) = (properties(&items), events(plan), items.constants());
    let items = quote! {
        #properties
        #events
        #constants
        #state

        #[allow(
            clippy::complexity,
            clippy::overly_complex_bool_expr,
            clippy::style,
            reason = "the names and the logic are the spec's"
        )]
        impl Monitor {
            #functions
        }

        #[allow(clippy::complexity, clippy::style, reason = "the names are the spec's")]
        #interface
    };
    let imports = imports(&items);
    format(quote!(use dejavu_runtime::{#(#imports),*}; #items))
}

fn properties(Items { plan, properties, .. }: &Items) -> TokenStream {
    let constants = plan.signature.properties.iter().enumerate().map(|(index, name)| {
        let (doc, constant) =
            (docs::block(&plan.properties[index].0), &properties[index]);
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
                    used.extend(RUNTIME_NAMES.split(' ').find(|name| ident == name));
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

//! The monitor's fields, and the trait that opens them to drivers.

use super::docs;
use super::scope::{Scope, number, string};
use crate::plan::{Layout, Plan, Relation};
use dejavu_runtime::{End, Lifetime};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

fn fields(plan: &Plan) -> Vec<Ident> {
    plan.relations.values().map(|relation| format_ident!("{}", relation.name)).collect()
}

pub(super) fn definition(plan: &Plan) -> TokenStream {
    let names = fields(plan);
    let descriptions = plan.relations.values().map(|relation| {
        let columns = (!relation.columns.is_empty())
            .then(|| format!("`({})` such that ", relation.columns.join(", ")));
        docs::line(&format!(
            "{}{}",
            columns.unwrap_or("Whether ".into()),
            docs::code(&relation.formula)
        ))
    });
    let (types, values): (Vec<_>, Vec<_>) = plan.relations.values().map(constructor).unzip();
    quote! {
        /// Judges each [`property`] after every event.
        ///
        /// Each method gives the properties that its event violates. An event that is rejected
        /// leaves the monitor as it was.
        #[derive(Clone, Debug)]
        pub struct Monitor {
            context: Context,
            #(#descriptions #names: #types,)*
        }

        impl Default for Monitor {
            fn default() -> Self {
                Self::new()
            }
        }

        impl Monitor {
            /// A monitor that has seen no event.
            pub fn new() -> Self {
                Self { context: Context::default(), #(#names: #values,)* }
            }
        }
    }
}

/// The type of a relation's field, and its initial value.
fn constructor(relation: &Relation) -> (TokenStream, TokenStream) {
    let arity = number(relation.columns.len());
    match &relation.layout {
        Layout::Flag => (quote!(Flag), quote!(Flag::default())),
        Layout::Records { key, by, end: which } => {
            let (key, by, which) = (columns(key), number(*by), end(*which));
            (quote!(Table), quote!(Table::records(#arity, #key, #by, #which)))
        }
        Layout::Sets { key } => {
            let key = columns(key);
            (quote!(SetMap), quote!(SetMap::new(#arity, #key)))
        }
        Layout::SetWindow(life) => {
            let life = lifetime(*life);
            (quote!(SetWindow), quote!(SetWindow::new(#arity, #life)))
        }
        Layout::Table(layout) => {
            let table = layout
                .lifetime
                .map(lifetime)
                .map_or(quote!(new(#arity)), |life| quote!(expiring(#arity, #life)));
            let indexes = layout.indexes.iter().map(|key| columns(key));
            let ranked_keys = layout.rankings.iter().map(|(key, _)| columns(key));
            let ranked_by = layout.rankings.iter().map(|(_, by)| number(*by));
            let logged = layout.logged.then(|| quote!(.logged()));
            (
                quote!(Table),
                quote!(Table::#table #(.indexed(#indexes))* #(.ranked(#ranked_keys, #ranked_by))* #logged),
            )
        }
    }
}

fn columns(columns: &[usize]) -> TokenStream {
    let columns = columns.iter().copied().map(number);
    quote!(&[#(#columns),*])
}

pub(super) fn end(end: End) -> TokenStream {
    if end == End::Least { quote!(End::Least) } else { quote!(End::Greatest) }
}

fn lifetime(lifetime: Lifetime) -> TokenStream {
    let bound = number(lifetime.bound());
    match lifetime {
        Lifetime::FromEvent(_) => quote!(Lifetime::FromEvent(#bound)),
        Lifetime::FromPreviousEvent(_) => quote!(Lifetime::FromPreviousEvent(#bound)),
    }
}

/// The implementation of the runtime's `Monitor`, around its method `step`.
pub(super) fn driver_interface(plan: &Plan, step: &TokenStream) -> TokenStream {
    let names = fields(plan);
    let labels = plan.relations.values().map(|relation| {
        let (name, formula) = (string(&relation.name), string(&relation.formula));
        if relation.is_saved {
            quote!(Label::primary(#name, #formula))
        } else {
            quote!(Label::derived(#name, #formula))
        }
    });
    let properties =
        (0..plan.signature.properties.len()).map(|index| super::property_constant(plan, index));
    let time_bound = plan.signature.time_bound.as_ref().map_or(quote!(None), |(text, line)| {
        let (text, line) = (string(text), number(*line));
        quote!(Some((#text, #line)))
    });
    let count = number(names.len());
    let derivation = Scope::new(plan, &[] as &[&str]).ops(&plan.derivation);
    let derive = (!derivation.is_empty()).then(|| quote!(fn derive(&mut self) { #derivation }));
    let fingerprint: TokenStream =
        format!("{:#018x}", plan.signature.fingerprint).parse().unwrap_or_default();
    quote! {
        impl dejavu_runtime::Monitor for Monitor {
            fn signature(&self) -> Signature {
                Signature::new(EVENTS, &[#(property::#properties),*], #time_bound, #fingerprint)
            }

            #step

            fn restarted(&self) -> Self {
                Self::new()
            }

            fn labels(&self) -> Vec<Label<'_>> {
                Vec::from([#(#labels),*])
            }

            #derive

            fn parts(&self) -> (&Context, Vec<&dyn Relation>) {
                let relations: [&dyn Relation; #count] = [#(&self.#names),*];
                (&self.context, relations.into())
            }

            fn parts_mut(&mut self) -> (&mut Context, Vec<&mut dyn Relation>) {
                let relations: [&mut dyn Relation; #count] = [#(&mut self.#names),*];
                (&mut self.context, relations.into())
            }
        }
    }
}

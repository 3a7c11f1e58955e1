//! The monitor's fields, and the trait that opens them to drivers.

use super::docs;
use super::items::{Items, columns, end, number, string};
use super::scope::Scope;
use dejavu_planner::Plan;
use dejavu_planner::plan::{Layout, RelationId};
use dejavu_runtime::{Lifetime, Type};
use itertools::Itertools;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

fn fields(plan: &Plan) -> Vec<Ident> {
    plan.relations.values().map(|relation| format_ident!("{}", relation.name)).collect()
}

pub(super) fn definition(items: &mut Items) -> TokenStream {
    let plan = items.plan;
    let names = fields(plan);
    let descriptions = plan.relations.values().map(|relation| {
        let (columns, formula) = (relation.columns.join(", "), docs::code(&relation.formula));
        let holds = match relation.exceptions_to.as_deref().map(docs::code) {
            Some(formula) => format!(
                "The `({columns})` at which {formula} differs from what it is for fewer known values"
            ),
            None if columns.is_empty() => format!("Whether {formula}"),
            None => format!("`({columns})` such that {formula}"),
        };
        docs::line(&relation.line.iter().fold(holds, |it, line| format!("{it}, from line {line}")))
    });
    let (types, values): (Vec<_>, Vec<_>) =
        plan.relations.keys().map(|&id| constructor(items, id)).unzip();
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
fn constructor(items: &mut Items, id: RelationId) -> (TokenStream, TokenStream) {
    let relation = &items.plan.relations[&id];
    let (arity, types) = (number(relation.types.len()), types(&relation.types));
    match &relation.layout {
        Layout::Flag => (quote!(Flag), quote!(Flag::default())),
        Layout::Extremum { key, by, end: which } => {
            let (key, by, which) = (columns(*key), number(*by), end(*which));
            (quote!(Extremum), quote!(Extremum::new(#types, #key, #by, #which)))
        }
        Layout::Sets { key } => {
            let key = columns(*key);
            (quote!(SetMap), quote!(SetMap::new(#arity, #key)))
        }
        Layout::SetWindow(life) => {
            let life = lifetime(*life);
            (quote!(SetWindow), quote!(SetWindow::new(#arity, #life)))
        }
        Layout::Table(layout) => {
            let life = layout.lifetime.map(lifetime);
            let table = life.map_or(quote!(new(#types)), |life| quote!(expiring(#types, #life)));
            let indexes = layout.indexes.iter().map(|&key| items.index(id, key)).collect_vec();
            let sorted = layout.sorted.iter().map(|&(key, by)| items.sorted_index(id, key, by));
            let delta = layout.has_delta.then(|| quote!(.with_delta()));
            (
                quote!(Table),
                quote!(Table::#table #(.indexed(#indexes))* #(.sorted(#sorted))* #delta),
            )
        }
    }
}

fn types(types: &[Type]) -> TokenStream {
    let (names, count) =
        (types.iter().map(|of| format_ident!("{}", format!("{of:?}"))), number(types.len()));
    match names.clone().all_equal_value() {
        Ok(name) if types.len() > 1 => quote!(&[Type::#name; #count]),
        _ => quote!(&[#(Type::#names),*]),
    }
}

fn hash(value: u64) -> TokenStream {
    format!("{value:#018x}").parse().unwrap_or_default()
}

fn lifetime(lifetime: Lifetime) -> TokenStream {
    let bound = number(lifetime.bound());
    match lifetime {
        Lifetime::FromEvent(_) => quote!(Lifetime::FromEvent(#bound)),
        Lifetime::FromPreviousEvent(_) => quote!(Lifetime::FromPreviousEvent(#bound)),
    }
}

/// The implementation of the runtime's `Monitor`, around its method `step`.
pub(super) fn driver_interface(items: &mut Items, step: &TokenStream) -> TokenStream {
    let plan = items.plan;
    let names = fields(plan);
    let labels = plan.relations.values().map(|relation| {
        let (name, formula) = (string(&relation.name), string(&relation.formula));
        match relation.key.map(hash) {
            Some(key) => quote!(Label::saved(#name, #formula, #key)),
            None => quote!(Label::derived(#name, #formula)),
        }
    });
    let properties = items.properties.clone();
    let edition = number(plan.storage.edition);
    let (meanings, storages): (Vec<_>, Vec<_>) =
        plan.storage.properties.iter().map(|keys| (hash(keys.meaning), hash(keys.storage))).unzip();
    let time_bound = plan.signature.time_bound.as_ref().map_or(quote!(None), |(text, line)| {
        let (text, line) = (string(text), number(*line));
        quote!(Some((#text, #line)))
    });
    let count = number(names.len());
    let derivation = Scope::without_parameters(items).ops(&plan.derivation);
    let derive = (!derivation.is_empty()).then(|| quote!(fn derive(&mut self) { #derivation }));
    let fingerprint = hash(plan.signature.fingerprint);
    quote! {
        impl dejavu_runtime::Monitor for Monitor {
            fn signature(&self) -> Signature {
                Signature::new(EVENTS, &[#(property::#properties),*], #time_bound, #fingerprint)
            }

            #step

            fn restarted(&self) -> Self {
                Self::new()
            }

            fn storage(&self) -> Storage {
                Storage::new(#edition, &[#((#meanings, #storages)),*])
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

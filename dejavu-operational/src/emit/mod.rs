//! Writes a program as Rust: a struct for its variables, and a method for each clause.

mod clause;
mod expression;
mod names;

use crate::program::{Program, Variable};
use clause::Scope;
use dejavu_codegen::emit::{docs, format};
use expression::constant;
use names::{identifiers, rust_type};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// The text of a module that defines the phase `Operational`, and needs only the runtime.
pub fn emit(program: &Program) -> String {
    let fields = identifiers(program.variables.iter().map(|it| it.name.clone()), &[]);
    let names = program.clauses.iter().map(|clause| format!("on_{}", clause.event.name));
    let methods = identifiers(names, &["on"]);
    let mut uses_at = false;
    let clauses = program.clauses.iter().zip(&methods).map(|(clause, method)| {
        let mut scope = Scope::new(clause, &fields);
        let code = scope.method(method);
        uses_at |= scope.uses_at;
        code
    });
    let clauses: TokenStream = clauses.collect();
    let at = uses_at.then(|| quote!(, At as _));
    let (state, phase) = (state(program, &fields), phase(program, &methods, &fields));
    let fingerprint: Literal = format!("{:#018x}", program.fingerprint).parse().expect("a number");
    let allowances = quote! {
        #[allow(
            clippy::absurd_extreme_comparisons,
            clippy::approx_constant,
            clippy::complexity,
            clippy::eq_op,
            clippy::ifs_same_cond,
            clippy::impossible_comparisons,
            clippy::overly_complex_bool_expr,
            clippy::redundant_comparisons,
            clippy::style,
            reason = "the names, the numbers and the logic are the program's"
        )]
    };
    format(quote! {
        use dejavu_runtime::operational::{self as op #at};
        use dejavu_runtime::phase::{Next, Numbering, Phase, PhaseError};
        use dejavu_runtime::{EventSignature, Time};

        const FINGERPRINT: u64 = #fingerprint;

        #state

        #allowances
        impl Operational {
            #clauses
        }

        #phase
    })
}

fn state(program: &Program, fields: &[Ident]) -> TokenStream {
    let field = |(id, Variable { keys, initial, .. }): (usize, &Variable)| {
        let (field, ty, value) = (&fields[id], rust_type(initial.ty()), constant(initial).owned());
        match keys {
            0 => (quote!(#field: #ty), quote!(#field: #value)),
            _ => (quote!(#field: op::PerKey<#ty>), quote!(#field: op::PerKey::new(#value))),
        }
    };
    let (declared, initial): (Vec<_>, Vec<_>) = program.kept().map(field).unzip();
    let doc = docs::line("A [`Phase`] whose variables are as the last accepted event left them.");
    quote! {
        #doc
        #[derive(Clone, Debug)]
        pub struct Operational { #(#declared),* }

        #[allow(clippy::approx_constant, clippy::derivable_impls, clippy::style, reason = "the values are the program's")]
        impl Default for Operational {
            fn default() -> Self {
                Self { #(#initial),* }
            }
        }
    }
}

fn phase(program: &Program, methods: &[Ident], fields: &[Ident]) -> TokenStream {
    let events: Vec<_> = program.clauses.iter().map(|it| it.event.name.as_str()).collect();
    let pass = quote!(next.emit(name, values, time));
    let dispatch = match events[..] {
        [] => pass,
        _ => quote!(match name { #(#events => self.#methods(values, time, next),)* _ => #pass, }),
    };
    let inputs = program.clauses.iter().map(|clause| {
        let (name, parameters) =
            (&*clause.event.name, clause.event.parameters.iter().map(|it| &**it));
        quote!(EventSignature::new(#name, &[#(#parameters),*]))
    });
    let (names, kept): (Vec<_>, Vec<_>) =
        program.kept().map(|(id, it)| (&it.name, &fields[id])).unzip();
    let load = match kept[..] {
        [] => quote!(op::Saved::open(FINGERPRINT, state).map(drop)),
        _ => quote! {
            let saved = op::Saved::open(FINGERPRINT, state)?;
            let mut loaded = Self::default();
            #(saved.restore(#names, &mut loaded.#kept)?;)*
            *self = loaded;
            Ok(())
        },
    };
    quote! {
        impl Phase for Operational {
            fn process(&mut self, name: &str, values: &[&str], time: Time, next: &mut dyn Next) -> Result<(), PhaseError> {
                #dispatch
            }

            fn inputs(&self) -> Vec<EventSignature> {
                Vec::from([#(#inputs),*])
            }

            fn numbering(&self) -> Numbering {
                Numbering::Raw
            }

            fn save(&self) -> Option<Vec<u8>> {
                Some(op::save(FINGERPRINT, &[#((#names, &self.#kept)),*]))
            }

            fn load(&mut self, state: &[u8]) -> Result<(), PhaseError> {
                #load
            }
        }
    }
}

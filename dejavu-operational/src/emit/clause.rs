//! The method for one clause.

use super::names::{identifiers, rust_type};
use crate::program::{Action, Clause, Computation, Local, LocalId, Op, Store, Type};
use dejavu_codegen::emit::docs;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

const RESERVED: [&str; 4] = ["values", "time", "next", "outbox"];

/// The names in a method, and which of them its code has used so far.
pub struct Scope<'a> {
    pub(super) clause: &'a Clause,
    pub(super) fields: &'a [Ident],
    locals: Vec<Ident>,
    is_used: Vec<bool>,
    /// Of the expression that is being written.
    pub(super) line: usize,
    pub(super) uses_at: bool,
    pub(super) uses_next: bool,
    uses_time: bool,
}

impl<'a> Scope<'a> {
    pub fn new(clause: &'a Clause, fields: &'a [Ident]) -> Self {
        let locals = identifiers(clause.locals.iter().map(|it| it.name.clone()), &RESERVED);
        let (is_used, line, uses_at) = (vec![false; locals.len()], 0, false);
        Self { clause, fields, locals, is_used, line, uses_at, uses_next: false, uses_time: false }
    }

    pub fn method(&mut self, name: &Ident) -> TokenStream {
        let clause = self.clause;
        let values: Vec<_> = (0..clause.locals.len()).map(|id| self.definition(id)).collect();
        let outputs = self.outputs();
        let stores: TokenStream = clause.stores.iter().map(|store| self.store(store)).collect();
        let bindings = values.iter().zip(&clause.locals).enumerate().map(|(id, (value, local))| {
            let (name, ty) =
                (unless_unused(&self.locals[id], self.is_used[id]), rust_type(local.ty));
            let ty = (local.ty != Type::Str).then(|| quote!(: #ty));
            quote!(let #name #ty = #value;)
        });
        let (event, parameters) =
            (&*clause.event.name, &self.locals[..clause.event.parameters.len()]);
        let arguments = (!parameters.is_empty())
            .then(|| quote!(let [#(#parameters),*] = op::arguments(#event, values)?;));
        let [values, time, next] = [
            ("values", arguments.is_some()),
            ("time", self.uses_time),
            ("next", self.uses_time || self.uses_next),
        ]
        .map(|(name, is_used)| unless_unused(&format_ident!("{name}"), is_used));
        let doc = docs::block(&clause.text);
        quote! {
            #doc
            fn #name(&mut self, #values: &[&str], #time: Time, #next: &mut dyn Next) -> Result<(), PhaseError> {
                #arguments #(#bindings)* #outputs #stores
                Ok(())
            }
        }
    }

    pub(super) fn local(&mut self, id: LocalId) -> Ident {
        self.is_used[id] = true;
        self.locals[id].clone()
    }

    /// A local of type `str` is a `&str` that borrows nothing from `self`, which is about to change.
    fn definition(&mut self, id: LocalId) -> TokenStream {
        let Local { name, ty, value } = &self.clause.locals[id];
        let (event, text) = (&*self.clause.event.name, &self.locals[id]);
        let Some(computation) = value else {
            return match ty {
                Type::Str => quote!(op::trim(#text)),
                _ => quote!(op::read(#event, #name, #text)?),
            };
        };
        let code = self.computation(computation);
        if *ty != Type::Str || matches!(computation.expr.op, Op::Local(_) | Op::Constant(_)) {
            return code.borrowed();
        }
        let owned = code.owned();
        quote!(&*#owned)
    }

    fn outputs(&mut self) -> TokenStream {
        let outputs: TokenStream = self.clause.outputs.iter().map(|it| self.action(it)).collect();
        if self.clause.holds_outputs && self.uses_time {
            quote!(let mut outbox = op::Outbox::default(); #outputs outbox.send(time, next)?;)
        } else {
            outputs
        }
    }

    fn action(&mut self, action: &Action) -> TokenStream {
        match action {
            Action::Skip => quote!(),
            Action::Emit { event, arguments } => {
                self.uses_time = true;
                let arguments: Vec<_> = arguments.iter().map(|it| self.argument(it)).collect();
                if self.clause.holds_outputs {
                    quote!(outbox.push(#event, &[#(#arguments),*]);)
                } else {
                    quote!(next.emit(#event, &[#(#arguments),*], time)?;)
                }
            }
            Action::Choose { condition, branches } => {
                let condition = self.computation(condition).borrowed();
                let (then, otherwise) = (self.action(&branches[0]), self.action(&branches[1]));
                let otherwise = (!otherwise.is_empty()).then(|| quote!(else { #otherwise }));
                quote!(if #condition { #then } #otherwise)
            }
        }
    }

    fn argument(&mut self, argument: &Computation) -> TokenStream {
        let Op::Respell(id) = argument.expr.op else {
            return self.computation(argument).borrowed();
        };
        let (value, position) = (self.local(id), Literal::usize_unsuffixed(id));
        quote!(&*op::respell(#value, values[#position]))
    }

    fn store(&mut self, store: &Store) -> TokenStream {
        let (field, value) = (&self.fields[store.variable], self.local_code(store.value).owned());
        match store.key.map(|key| self.local(key)) {
            Some(key) => quote!(self.#field.set(#key, #value);),
            None => quote!(self.#field = #value;),
        }
    }
}

fn unless_unused(name: &Ident, is_used: bool) -> Ident {
    if is_used { name.clone() } else { format_ident!("_{name}") }
}

//! The names that are visible inside one generated function.

use crate::names::UniqueNames;
use crate::plan::{Local, Operand, Plan, RelationId};
use foldhash::HashMap;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

/// Names that generated functions use for themselves.
const RESERVED: [&str; 8] =
    ["at_most", "less", "property", "row", "step", "suspects", "time", "witness"];

pub(super) struct Scope<'a> {
    pub(super) plan: &'a Plan,
    names: UniqueNames,
    pub(super) arguments: Vec<Name>,
    bound: Vec<Name>,
    pub(super) step: Name,
    pub(super) locals: HashMap<Local, Ident>,
}

pub(super) struct Name {
    pub(super) ident: Ident,
    pub(super) is_used: bool,
}

impl<'a> Scope<'a> {
    pub(super) fn new(plan: &'a Plan, parameters: &[impl AsRef<str>]) -> Self {
        let names = UniqueNames::besides(&RESERVED);
        let mut scope = Self {
            plan,
            names,
            arguments: Vec::new(),
            bound: Vec::new(),
            step: Name { ident: format_ident!("step"), is_used: false },
            locals: HashMap::default(),
        };
        scope.arguments = parameters.iter().map(|name| scope.name(name.as_ref())).collect();
        scope
    }

    fn name(&mut self, wanted: &str) -> Name {
        Name { ident: self.claim(wanted), is_used: false }
    }

    pub(super) fn claim(&mut self, wanted: &str) -> Ident {
        format_ident!("{}", self.names.claim(wanted))
    }

    pub(super) fn release(&mut self, ident: &Ident) {
        self.names.release(&ident.to_string());
    }

    /// Emits `body` with the values of a row in scope. Gives the pattern for the row, and the
    /// statement that unpacks it.
    pub(super) fn with_row<T>(
        &mut self,
        names: &[String],
        body: impl FnOnce(&mut Self) -> T,
    ) -> (TokenStream, TokenStream, T) {
        let outer = self.bound.len();
        for wanted in names {
            let name = self.name(wanted);
            self.bound.push(name);
        }
        let body = body(self);
        let row = self.bound.split_off(outer);
        row.iter().for_each(|name| self.release(&name.ident));
        if !row.iter().any(|name| name.is_used) {
            return (quote!(_), quote!(), body);
        }
        let values = row
            .iter()
            .map(|Name { ident, is_used }| if *is_used { quote!(#ident) } else { quote!(_) });
        (quote!(row), quote!(let [#(#values),*] = row.values();), body)
    }

    pub(super) fn operand(&mut self, operand: &Operand) -> TokenStream {
        let name = match operand {
            Operand::Constant(text) => return string(text),
            Operand::Argument(position) => &mut self.arguments[*position],
            Operand::Step => &mut self.step,
            Operand::Bound(position) => &mut self.bound[*position],
        };
        name.is_used = true;
        let ident = &name.ident;
        quote!(#ident)
    }

    pub(super) fn optional(&mut self, operand: Option<&Operand>) -> TokenStream {
        operand
            .map(|operand| self.operand(operand))
            .map_or(quote!(None), |value| quote!(Some(#value)))
    }

    pub(super) fn row<'o>(&mut self, row: impl IntoIterator<Item = &'o Operand>) -> TokenStream {
        let values = row.into_iter().map(|operand| self.operand(operand));
        quote!(&[#(#values),*])
    }

    pub(super) fn pattern(&mut self, pattern: &[Option<Operand>]) -> TokenStream {
        let values = pattern.iter().map(|operand| self.optional(operand.as_ref()));
        quote!(&[#(#values),*])
    }

    pub(super) fn field(&self, relation: RelationId) -> TokenStream {
        let name = format_ident!("{}", self.plan.relations[&relation].name);
        quote!(self.#name)
    }
}

pub(super) fn string(text: &str) -> TokenStream {
    let literal = Literal::string(text);
    quote!(#literal)
}

pub(super) fn number(value: impl TryInto<u64>) -> Literal {
    Literal::u64_unsuffixed(value.try_into().unwrap_or(u64::MAX))
}

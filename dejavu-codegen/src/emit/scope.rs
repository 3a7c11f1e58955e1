//! The names that are visible inside one generated function.

use super::items::{Items, string};
use super::shared::{Method, Piece};
use dejavu_planner::plan::{Local, Operand, RelationId};
use dejavu_planner::{Plan, UniqueNames};
use dejavu_runtime::{Type, spelling};
use foldhash::HashMap;
use indexmap::IndexMap;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// Names that generated functions use for themselves.
const RESERVED: [&str; 7] = ["at_most", "dirty", "less", "property", "row", "spelling", "time"];

pub(super) struct Scope<'a, 'p> {
    pub(super) plan: &'p Plan,
    pub(super) items: &'a mut Items<'p>,
    names: UniqueNames,
    pub(super) arguments: Vec<Name>,
    /// The cells that have to be computed from the event.
    pub(super) cells: IndexMap<Operand, Name>,
    pub(super) bound: Vec<Name>,
    pub(super) locals: HashMap<Local, Ident>,
    /// The property or relation that a condition here is for, if it may become a method.
    pub(super) owner: Option<String>,
    /// Whether the conditions here, as wholes, pick the changes that a view has to look at.
    pub(super) is_filter: bool,
}

pub(super) struct Name {
    pub(super) ident: Ident,
    pub(super) is_used: bool,
}

/// The identifiers for a function's parameters.
pub(super) fn parameters(wanted: &[impl AsRef<str>]) -> (Vec<Ident>, UniqueNames) {
    let mut names = UniqueNames::besides(&RESERVED);
    (wanted.iter().map(|it| format_ident!("{}", names.claim(it.as_ref()))).collect(), names)
}

impl<'a, 'p> Scope<'a, 'p> {
    pub(super) fn new(items: &'a mut Items<'p>, wanted: &[impl AsRef<str>]) -> Self {
        let (idents, names) = parameters(wanted);
        let arguments = idents.into_iter().map(|ident| Name { ident, is_used: false }).collect();
        let (cells, bound, locals, owner, is_filter) = Default::default();
        Self { plan: items.plan, items, names, arguments, cells, bound, locals, owner, is_filter }
    }

    pub(super) fn without_parameters(items: &'a mut Items<'p>) -> Self {
        Self::new(items, &[] as &[&str])
    }

    pub(super) fn name(&mut self, wanted: &str) -> Name {
        Name { ident: self.claim(wanted), is_used: false }
    }

    pub(super) fn claim(&mut self, wanted: &str) -> Ident {
        format_ident!("{}", self.names.claim(wanted))
    }

    pub(super) fn release(&mut self, ident: &Ident) {
        self.names.release(&ident.to_string());
    }

    /// A call of the method for a piece that repeats.
    pub(super) fn call(
        &mut self,
        (piece, values): (Piece, Vec<Operand>),
        (name, doc): (String, String),
    ) -> Option<TokenStream> {
        let parameters = values.iter().map(|value| self.word(value)).collect();
        let owner = self.owner.clone();
        let method = self.items.shared.method(piece, || Method { name, doc, parameters, owner })?;
        let values = values.iter().map(|value| self.operand(value));
        Some(quote!(self.#method(#(#values),*)))
    }

    /// What to call a variable that holds `operand`.
    pub(super) fn word(&self, operand: &Operand) -> String {
        match *operand {
            Operand::Constant(..) => "constant".into(),
            Operand::Argument(at, Type::Text) => self.arguments[at].ident.to_string(),
            Operand::Argument(at, _) => format!("{}_number", self.arguments[at].ident),
            Operand::Step(Type::Step) => "step".into(),
            Operand::Step(Type::Text) => "step_text".into(),
            Operand::Step(Type::Number) => "step_number".into(),
            Operand::Bound(at) | Operand::Spelling(at) => self.bound[at].ident.to_string(),
        }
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
            Operand::Constant(text, Type::Text) => return string(text),
            Operand::Constant(cell, _) if spelling(cell) == cell => return string(cell),
            Operand::Constant(cell, _) => return self.items.number(cell).into_token_stream(),
            Operand::Argument(position, Type::Text) => &mut self.arguments[*position],
            Operand::Argument(..) | Operand::Step(_) => &mut self.cells[operand],
            Operand::Bound(position) | Operand::Spelling(position) => &mut self.bound[*position],
        };
        name.is_used = true;
        let ident = &name.ident;
        if let Operand::Spelling(_) = operand { quote!(spelling(#ident)) } else { quote!(#ident) }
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

    pub(super) fn field(&self, relation: RelationId) -> TokenStream {
        let name = format_ident!("{}", self.plan.relations[&relation].name);
        quote!(self.#name)
    }
}

//! The items of a module that its functions refer to: constants, and pieces that they share.

use super::docs;
use super::shared::Shared;
use dejavu_planner::plan::{Layout, Relation, RelationId, TableLayout};
use dejavu_planner::{Plan, UniqueNames};
use dejavu_runtime::{End, KeyColumns, spelling};
use indexmap::IndexMap;
use itertools::Itertools;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

pub(super) struct Items<'a> {
    pub plan: &'a Plan,
    /// The constant of each property.
    pub properties: Vec<Ident>,
    pub shared: Shared,
    /// Each constant with its definition, by the name that it would like and its value.
    constants: IndexMap<(String, String), (Ident, TokenStream)>,
    names: UniqueNames,
}

impl<'a> Items<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut names = UniqueNames::default();
        let properties =
            plan.signature.properties.iter().map(|it| upper_case(&names.claim(it))).collect();
        let (shared, constants) = Default::default();
        Self { plan, properties, shared, constants, names: UniqueNames::besides(&["events"]) }
    }

    pub fn index(&mut self, relation: RelationId, key: KeyColumns) -> Ident {
        let (relation, table) = self.table(relation);
        let position = table.indexes.iter().position(|it| *it == key).map(number);
        let (name, key) = (by(relation, key).unwrap_or("all_rows".into()), columns(key));
        self.constant(
            &relation.name,
            name,
            quote!(),
            quote!(Index),
            quote!(Index::new(#position, #key)),
        )
    }

    pub fn sorted_index(
        &mut self,
        relation: RelationId,
        key: KeyColumns,
        order: Option<usize>,
    ) -> Ident {
        let (relation, table) = self.table(relation);
        let position = table.sorted.iter().position(|it| *it == (key, order)).map(number);
        let column = order.map(|it| relation.columns[it].clone());
        let name =
            [Some("sorted".into()), column, by(relation, key)].into_iter().flatten().join("_");
        let (key, order) =
            (columns(key), order.map(number).map_or(quote!(None), |it| quote!(Some(#it))));
        let value = quote!(SortedIndex::new(#position, #key, #order));
        self.constant(&relation.name, name, quote!(), quote!(SortedIndex), value)
    }

    /// The constant for the cell of a number.
    pub fn number(&mut self, cell: &str) -> Ident {
        let doc =
            docs::line(&format!("The cell of {}, ready to compare.", docs::code(spelling(cell))));
        let name = format!("number_{}", spelling(cell).replace('-', "minus_"));
        self.constant("other", name, doc, quote!(&str), string(cell))
    }

    /// Tables share a constant that has the same name and value. Others get `owner` before the name.
    fn constant(
        &mut self,
        owner: &str,
        name: String,
        doc: TokenStream,
        of: TokenStream,
        value: TokenStream,
    ) -> Ident {
        let key = (name.clone(), value.to_string());
        let define = || {
            let wanted = if self.names.is_free(&name) { name } else { format!("{owner}_{name}") };
            let ident = upper_case(&self.names.claim(&wanted));
            (ident.clone(), quote!(#doc const #ident: #of = #value;))
        };
        self.constants.entry(key).or_insert_with(define).0.clone()
    }

    pub fn constants(&self) -> TokenStream {
        let sorted = self.constants.values().sorted_by_key(|(name, _)| name);
        sorted.map(|(_, definition)| definition.clone()).collect()
    }

    fn table(&self, id: RelationId) -> (&'a Relation, &'a TableLayout) {
        let relation = &self.plan.relations[&id];
        let Layout::Table(table) = &relation.layout else {
            unreachable!("only tables have indexes")
        };
        (relation, table)
    }
}

fn by(relation: &Relation, key: KeyColumns) -> Option<String> {
    (key.count() > 0)
        .then(|| format!("by_{}", key.iter().map(|it| &relation.columns[it]).join("_")))
}

fn upper_case(name: &str) -> Ident {
    format_ident!("{}", name.trim_end_matches('_').to_uppercase())
}

pub(super) fn refresh_function(view: &Relation) -> Ident {
    format_ident!("refresh_{}", view.name)
}

pub(super) fn columns(columns: KeyColumns) -> TokenStream {
    let columns = columns.iter().map(number);
    quote!(&[#(#columns),*])
}

pub(super) fn end(end: End) -> TokenStream {
    if end == End::Least { quote!(End::Least) } else { quote!(End::Greatest) }
}

pub(super) fn string(text: &str) -> TokenStream {
    let literal = Literal::string(text);
    quote!(#literal)
}

pub(super) fn number(value: impl TryInto<u64>) -> Literal {
    Literal::u64_unsuffixed(value.try_into().unwrap_or(u64::MAX))
}

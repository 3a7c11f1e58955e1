//! The ops of a plan, as Rust statements.

use super::expressions::always_finds;
use super::scope::{Scope, number, string};
use super::{property_constant, refresh_function};
use crate::plan::{
    Case, Change, Computation, Condition, Derivation, Edits, Layout, Local, Op, Operand,
    RelationId, Search, Step, Witness,
};
use itertools::Itertools;
use proc_macro2::TokenStream;
use quote::quote;

/// Emits what to do with a result of a search.
type Sink<'a> = &'a dyn Fn(&mut Scope, &[Option<Operand>]) -> TokenStream;

impl Scope<'_> {
    pub(super) fn ops(&mut self, ops: &[Op]) -> TokenStream {
        ops.iter().map(|op| self.op(op)).collect()
    }

    pub(super) fn guarded(&mut self, when: &Condition, body: TokenStream) -> TokenStream {
        if *when == Condition::ALWAYS {
            return body;
        }
        let when = self.condition(when);
        quote!(if #when { #body })
    }

    fn op(&mut self, op: &Op) -> TokenStream {
        match op {
            Op::Check { property, cases } => self.check(*property, cases),
            Op::Let { local, purpose, value } => self.define(*local, *purpose, value),
            Op::Write { relation, when, change } => {
                let change = self.change(*relation, change);
                self.guarded(when, change)
            }
            Op::Expire { window, into } => {
                let into = into
                    .map(|into| self.field(into))
                    .map_or(quote!(None), |into| quote!(Some(&mut #into)));
                let window = self.field(*window);
                quote!(#window.expire(&self.context.clock, #into);)
            }
            Op::Refresh(relation) => match &self.plan.relations[relation].derivation {
                Some(Derivation::Mirror(table)) => {
                    let (mirror, table) = (self.field(*relation), self.field(*table));
                    quote!(#mirror.follow(&#table, &mut self.context.codes);)
                }
                _ => {
                    let refresh = refresh_function(&self.plan.relations[relation]);
                    quote!(self.#refresh();)
                }
            },
            Op::Rest { idler, busy, windows } => {
                let idler = number(*idler);
                let alarms = windows
                    .iter()
                    .filter(|_| *busy != Condition::ALWAYS)
                    .map(|&window| self.field(window));
                let alarms = quote!(#(self.context.agenda.wake_for(#idler, &#alarms);)*);
                let wake = self.guarded(busy, quote!(self.context.agenda.wake(#idler);));
                if alarms.is_empty() { wake } else { quote!(#wake else { #alarms }) }
            }
            Op::Settle(relation) => {
                let field = self.field(*relation);
                quote!(#field.settle();)
            }
        }
    }

    fn define(&mut self, local: Local, purpose: RelationId, value: &Computation) -> TokenStream {
        let suffix = match value {
            Computation::Truth(_) => "test",
            Computation::Edits(_) => "edits",
            Computation::Set(_) => "next",
        };
        let name = self.claim(&format!("{}_{suffix}", self.plan.relations[&purpose].name));
        self.locals.insert(local, name.clone());
        let value = match value {
            Computation::Truth(condition) => self.condition(condition),
            Computation::Set(query) => self.set_then(query, |set| set),
            Computation::Edits(edits) => {
                let edits = self.edits(edits, &quote!(#name));
                return quote!(let mut #name = Edits::default(); #edits);
            }
        };
        quote!(let #name = #value;)
    }

    fn change(&mut self, relation: RelationId, change: &Change) -> TokenStream {
        let field = self.field(relation);
        let is_flag = self.plan.relations[&relation].layout == Layout::Flag;
        let local = |scope: &Self, local| scope.locals[local].clone();
        let (method, arguments) = match change {
            Change::Edit(edits) => return self.edits(edits, &field),
            Change::Insert(_) if is_flag => (quote!(set), quote!(true)),
            Change::Remove(_) if is_flag => (quote!(set), quote!(false)),
            Change::Put(_, value) if is_flag => (quote!(set), self.condition(value)),
            Change::Insert(row) => (quote!(insert), self.row(row)),
            Change::Remove(pattern) if pattern.contains(&None) => {
                (quote!(remove_all), self.pattern(pattern))
            }
            Change::Remove(row) => (quote!(remove), self.row(row.iter().flatten())),
            Change::Put(row, value) => {
                let (row, value) = (self.row(row), self.condition(value));
                (quote!(put), quote!(#row, #value))
            }
            Change::Assign(key, set) => {
                let (key, set) = (self.row(key), local(self, set));
                (quote!(assign), quote!(#key, #set))
            }
            Change::Apply(source) | Change::InsertSet(source) | Change::RemoveSet(source) => {
                let source = local(self, source);
                let method = match change {
                    Change::InsertSet(_) => quote!(insert),
                    Change::RemoveSet(_) => quote!(remove),
                    _ => quote!(apply),
                };
                (method, quote!(&#source))
            }
        };
        quote!(#field.#method(#arguments);)
    }

    /// Loops that remove from and insert into `target`: a table, or edits that are kept aside.
    fn edits(&mut self, edits: &Edits, target: &TokenStream) -> TokenStream {
        let removals = self.each(&edits.removals, &quote!(#target.remove));
        let insertions = self.each(&edits.insertions, &quote!(#target.insert));
        quote!(#removals #insertions)
    }

    /// The body of the function that keeps a view current.
    pub(super) fn refresh(
        &mut self,
        view: RelationId,
        suspects: &Search,
        test: &Condition,
    ) -> TokenStream {
        let (field, columns) = (self.field(view), &self.plan.relations[&view].columns);
        let suspects = self.each(suspects, &quote!(suspects.add));
        let (row, unpack, put) = self.with_row(columns, |scope| {
            let row = scope.row(&(0..columns.len()).map(Operand::Bound).collect_vec());
            let test = scope.condition(test);
            quote!(#field.put(#row, #test);)
        });
        quote! {
            let mut suspects = Suspects::default();
            #suspects
            for #row in suspects.rows() { #unpack #put }
        }
    }

    /// Calls `function` with every result of a search.
    fn each(&mut self, search: &Search, function: &TokenStream) -> TokenStream {
        self.search(search, false, &|scope, row| {
            let row = scope.row(row.iter().flatten());
            quote!(#function(#row);)
        })
    }

    /// If `stops`, the sink leaves the search.
    fn search(&mut self, search: &Search, stops: bool, sink: Sink) -> TokenStream {
        let step = |step: &Step| match step {
            Step::Found(values) => sink(self, values),
            Step::If(condition, body) => {
                let body = self.search(body, stops, sink);
                self.guarded(condition, body)
            }
            Step::For(rows, body) => {
                let source = self.rows(rows);
                let (row, unpack, inner) =
                    self.with_row(&rows.names, |scope| scope.search(body, stops, sink));
                match (stops && always_finds(body), unpack.is_empty()) {
                    (true, true) => quote!(if !#source.is_empty() { #inner }),
                    (true, false) => quote!(if let Some(#row) = #source.first() { #unpack #inner }),
                    (false, _) => quote!(for #row in #source { #unpack #inner }),
                }
            }
        };
        search.iter().map(step).collect()
    }

    fn check(&mut self, property: usize, cases: &[Case]) -> TokenStream {
        let cases = merged(cases);
        let needs_exit = cases.len() > 1
            || matches!(&cases[0].witness, Witness::Search(search) if !is_linear(search));
        let exit = needs_exit.then(|| quote!(break 'check;));
        let property = property_constant(self.plan, property);
        let report = |case: &Case, values: Vec<TokenStream>| {
            let names = case.variables.iter().map(|name| string(name));
            quote!(self.context.report(property::#property, &[#((#names, #values)),*]); #exit)
        };
        let body = cases.iter().map(|case| match &case.witness {
            Witness::Search(search) => self.search(search, true, &|scope, values| {
                report(case, values.iter().map(|value| scope.optional(value.as_ref())).collect())
            }),
            Witness::Set(query) => {
                let count = number(case.variables.len());
                let witness =
                    self.set_then(query, |set| quote!(#set.witness(#count, &self.context.codes)));
                let values =
                    (0..case.variables.len()).map(number).map(|at| quote!(witness[#at].as_deref()));
                let report = report(case, values.collect());
                quote!(if let Some(witness) = #witness { #report })
            }
        });
        let body: TokenStream = body.collect();
        if needs_exit { quote!('check: { #body }) } else { body }
    }
}

/// Turns searches whose results need no loop into one condition, and drops unreachable cases.
fn merged(cases: &[Case]) -> Vec<Case> {
    let mut joined: Vec<Case> = Vec::new();
    for case in cases {
        match (joined.last_mut(), &case.witness) {
            (Some(Case { witness: Witness::Search(last), .. }), _) if always_finds(last) => break,
            (Some(Case { witness: Witness::Search(last), variables }), Witness::Search(search))
                if *variables == case.variables =>
            {
                last.extend_from_slice(search);
            }
            _ => joined.push(case.clone()),
        }
    }
    let condense = |mut case: Case| {
        if let Witness::Search(search) = &mut case.witness
            && let Ok(result) = results(search).into_iter().all_equal_value()
            && !result.iter().any(|value| matches!(value, Some(Operand::Bound(_))))
        {
            let found = vec![Step::Found(result.to_vec())];
            *search = if always_finds(search) {
                found
            } else {
                vec![Step::If(Condition::Finds(search.clone()), found)]
            };
        }
        case
    };
    joined.into_iter().map(condense).collect()
}

fn results(search: &Search) -> Vec<&[Option<Operand>]> {
    let results = search.iter().flat_map(|step| match step {
        Step::Found(values) => vec![values.as_slice()],
        Step::If(_, body) | Step::For(_, body) => results(body),
    });
    results.collect()
}

/// Whether a search ends by itself after its first result.
fn is_linear(search: &Search) -> bool {
    match search.as_slice() {
        [Step::Found(_)] => true,
        [Step::If(_, body)] => is_linear(body),
        [Step::For(_, body)] => matches!(body[..], [Step::Found(_)]),
        _ => false,
    }
}

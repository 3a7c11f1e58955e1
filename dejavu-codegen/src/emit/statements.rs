//! The ops of a plan, as Rust statements.

use super::docs;
use super::format::comment;
use super::items::{number, refresh_function, string};
use super::scope::Scope;
use super::shared::Piece;
use dejavu_planner::plan::{
    Access, Branch, Case, Change, Computation, Condition, Derivation, Edits, Layout, Local, Op,
    Operand, RelationId, Search, Witness, always_finds,
};
use dejavu_runtime::KeyColumns;
use itertools::Itertools;
use proc_macro2::TokenStream;
use quote::quote;

/// In characters. The documentation of a field has its whole formula.
const LONGEST_FORMULA: usize = 80;

/// Emits what to do with a result of a search.
type Sink<'a> = &'a dyn Fn(&mut Scope, &[Option<Operand>]) -> TokenStream;

impl Scope<'_, '_> {
    pub(super) fn ops(&mut self, ops: &[Op]) -> TokenStream {
        ops.chunk_by(|a, b| target(a).is_some() && target(a) == target(b))
            .map(|run| self.run(run))
            .collect()
    }

    /// A check, or the ops for one relation, under a comment that says where they come from.
    fn run(&mut self, ops: &[Op]) -> TokenStream {
        let (line, text, name) = match (&ops[0], target(&ops[0])) {
            (&Op::Check { property, .. }, _) => {
                let name = &self.plan.signature.properties[property];
                (
                    Some(self.plan.properties[property].1),
                    docs::code(&format!("prop {name}")),
                    format!("check_{name}"),
                )
            }
            (_, Some(relation)) => {
                let relation = &self.plan.relations[&relation];
                let text = match &relation.exceptions_to {
                    Some(it) => format!(
                        "exceptions by `({})` to {}",
                        relation.columns.join(", "),
                        abridged(it)
                    ),
                    None => abridged(&relation.formula),
                };
                (relation.line, text, format!("update_{}", relation.name))
            }
            _ => return self.ops_in_full(ops),
        };
        let origin = format!("Line {}: {text}", line.unwrap_or(0));
        let call = Piece::of_ops(ops).and_then(|piece| self.call(piece, (name, origin.clone())));
        let statements = call.map_or_else(|| self.ops_in_full(ops), |call| quote!(#call;));
        [comment(&origin), statements].into_iter().collect()
    }

    pub(super) fn ops_in_full(&mut self, ops: &[Op]) -> TokenStream {
        let statements = ops.iter().map(|op| {
            self.owner = match op {
                Op::Check { property, .. } => {
                    Some(self.plan.signature.properties[*property].to_string())
                }
                _ => target(op).map(|relation| self.plan.relations[&relation].name.clone()),
            };
            self.op(op)
        });
        statements.collect()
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
            Op::Check { property, cases, .. } => self.check(*property, cases),
            Op::Let { local, purpose, value } => self.define(*local, *purpose, value),
            Op::Write { relation, when, change } => {
                let change = self.change(*relation, change);
                self.guarded(when, change)
            }
            Op::Expire { window, into } => {
                let is_table = |into: &RelationId| !self.plan.relations[into].layout.holds_sets();
                let clear = into.filter(is_table).map(|into| {
                    let (field, index) =
                        (self.field(into), self.items.index(into, KeyColumns::NONE));
                    quote!(#field.remove_all(#index, &[]);)
                });
                let into = into.map(|into| self.field(into));
                let (window, into) =
                    (self.field(*window), into.map_or(quote!(None), |it| quote!(Some(&mut #it))));
                quote!(#clear #window.expire(&self.context.clock, #into);)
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
            Op::Sleep { task, busy, windows } => {
                let (task, alarms) =
                    (number(*task), windows.iter().map(|&window| self.field(window)));
                let alarms = quote!(#(self.context.agenda.wake_for(#task, &#alarms);)*);
                let wake = self.guarded(busy, quote!(self.context.agenda.wake(#task);));
                if alarms.is_empty() { wake } else { quote!(#wake else { #alarms }) }
            }
            Op::ClearDelta(relation) => {
                let field = self.field(*relation);
                quote!(#field.clear_delta();)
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
        let layout = &self.plan.relations[&relation].layout;
        let is_flag = *layout == Layout::Flag;
        let local = |scope: &Self, local| scope.locals[local].clone();
        let (method, arguments) = match change {
            Change::Edit(edits) => return self.edits(edits, &field),
            Change::Insert(_) if is_flag => (quote!(set), quote!(true)),
            Change::Remove(_) if is_flag => (quote!(set), quote!(false)),
            Change::Put(_, value) if is_flag => (quote!(set), self.condition(value)),
            Change::Insert(row) => (quote!(insert), self.row(row)),
            Change::Remove(row) => (quote!(remove), self.row(row)),
            Change::RemoveAll(key) => {
                let index = matches!(layout, Layout::Table(_))
                    .then(|| self.items.index(relation, key.columns));
                let (index, key) = (index.into_iter(), self.row(&key.values));
                (quote!(remove_all), quote!(#(#index,)* #key))
            }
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
        dirty: &Search,
        test: &Condition,
    ) -> TokenStream {
        let (field, columns) = (self.field(view), &self.plan.relations[&view].columns);
        (self.owner, self.is_filter) = (Some(self.plan.relations[&view].name.clone()), true);
        let may_leave = |branch: &Branch| {
            let reads = Condition::Finds(vec![branch.clone()]).reads();
            reads.iter().any(|read| read.relation() == Some(view))
        };
        let dirty = dirty.chunk_by(|a, b| may_leave(a) == may_leave(b)).map(|branches| {
            let verb = if may_leave(&branches[0]) { "take out" } else { "bring in" };
            let why = comment(&format!("The rows that each change may {verb}."));
            [why, self.each(&branches.to_vec(), &quote!(dirty.add))]
        });
        let dirty: TokenStream = dirty.flatten().collect();
        let why = comment("Each of those is tested against the whole formula.");
        self.is_filter = false;
        let (row, unpack, put) = self.with_row(columns, |scope| {
            let row = scope.row(&(0..columns.len()).map(Operand::Bound).collect_vec());
            let test = scope.condition(test);
            let belongs = scope.claim("belongs");
            quote!(let #belongs = #test; #field.put(#row, #belongs);)
        });
        quote! {
            let mut dirty = DirtyRows::default();
            #dirty
            #why
            for #row in dirty.rows() { #unpack #put }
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
        let branch = |branch: &Branch| match branch {
            Branch::Found(values) => sink(self, values),
            Branch::If(condition, body) => {
                let body = self.search(body, stops, sink);
                self.guarded(condition, body)
            }
            Branch::For(rows, body) => {
                let source = self.rows(rows);
                let (row, unpack, inner) =
                    self.with_row(&rows.names, |scope| scope.search(body, stops, sink));
                let first =
                    if rows.access == Access::Sorted { quote!(next()) } else { quote!(first()) };
                match (stops && always_finds(body), unpack.is_empty()) {
                    (true, true) => quote!(if #source.#first.is_some() { #inner }),
                    (true, false) => quote!(if let Some(#row) = #source.#first { #unpack #inner }),
                    (false, _) => quote!(for #row in #source { #unpack #inner }),
                }
            }
        };
        search.iter().map(branch).collect()
    }

    fn check(&mut self, property: usize, cases: &[Case]) -> TokenStream {
        let needs_exit = cases.len() > 1
            || matches!(&cases[0].witness, Witness::Search(search) if !is_linear(search));
        let exit = needs_exit.then(|| quote!(break 'check;));
        let property = self.items.properties[property].clone();
        let report = |case: &Case, values: Vec<TokenStream>| {
            let names = case.variables.iter().map(|name| string(name));
            quote!(self.context.report(property::#property, &[#((#names, #values)),*]); #exit)
        };
        let body = cases.iter().map(|case| match &case.witness {
            Witness::Search(search) => self.search(search, true, &|scope, values| {
                report(case, values.iter().map(|value| scope.optional(value.as_ref())).collect())
            }),
            Witness::Set(query) => {
                let (names, set) =
                    (case.variables.iter().map(|it| string(it)), self.claim("offenders"));
                let members = self.set_then(query, |set| set);
                self.release(&set);
                let report =
                    quote!(self.context.report_member(property::#property, &[#(#names),*], &#set));
                match &exit {
                    Some(exit) => quote!(let #set = #members; if #report { #exit }),
                    None => quote!(let #set = #members; #report;),
                }
            }
        });
        let body: TokenStream = body.collect();
        if needs_exit { quote!('check: { #body }) } else { body }
    }
}

/// The relation that an op is for, if it is part of an update.
fn target(op: &Op) -> Option<RelationId> {
    if let Op::Let { purpose: it, .. } | Op::Write { relation: it, .. } = op {
        Some(*it)
    } else {
        None
    }
}

fn abridged(formula: &str) -> String {
    let end = formula.char_indices().nth(LONGEST_FORMULA);
    docs::code(&end.map_or(formula.into(), |(end, _)| format!("{} ...", &formula[..end])))
}

/// Whether a search ends by itself after its first result.
fn is_linear(search: &Search) -> bool {
    match search.as_slice() {
        [Branch::Found(_)] => true,
        [Branch::If(_, body)] => is_linear(body),
        [Branch::For(_, body)] => matches!(body[..], [Branch::Found(_)]),
        _ => false,
    }
}

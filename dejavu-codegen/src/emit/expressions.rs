//! Conditions and sets, as Rust expressions.

use super::items::{end, number};
use super::scope::Scope;
use super::shared::Piece;
use dejavu_planner::plan::{
    Access, Branch, Column, Condition, Connective, Layout, Operand, Ordering, Read, Rows, Search,
    SetExpression, SetInput, SetQuery, always_finds,
};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

const COUNTING: &str = " A table that has only rows of another has them all if it is no smaller.";

/// A boolean expression, and how tightly it binds.
struct Expression(TokenStream, Precedence);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    /// At the start of a statement, a block would end it.
    Block,
    Or,
    And,
    Comparison,
    Unary,
}

impl Expression {
    fn within(self, context: Precedence) -> TokenStream {
        let Self(tokens, precedence) = self;
        if precedence < context { quote!((#tokens)) } else { tokens }
    }

    /// A call, negated unless `sign` is true.
    fn call(tokens: TokenStream, sign: bool) -> Self {
        Self(if sign { tokens } else { quote!(!#tokens) }, Precedence::Unary)
    }

    fn comparison(left: TokenStream, right: TokenStream, sign: bool) -> Self {
        Self(
            if sign { quote!(#left == #right) } else { quote!(#left != #right) },
            Precedence::Comparison,
        )
    }

    /// All of the operands, or any of them.
    fn junction(mut operands: Vec<Self>, all: bool) -> Self {
        if operands.len() == 1 {
            return operands.remove(0);
        }
        let operands = operands.into_iter();
        match all {
            true => {
                let operands = operands.map(|operand| operand.within(Precedence::And));
                Self(quote!(#(#operands)&&*), Precedence::And)
            }
            false => {
                let operands = operands.map(|operand| match operand.1 {
                    Precedence::And => operand.within(Precedence::Comparison),
                    _ => operand.within(Precedence::Or),
                });
                Self(quote!(#(#operands)||*), Precedence::Or)
            }
        }
    }
}

impl Scope<'_, '_> {
    pub(super) fn condition(&mut self, condition: &Condition) -> TokenStream {
        // A closure that changes the codes cannot also borrow the whole monitor, as a call would.
        let held = self.owner.take_if(|_| condition.reads().contains(&Read::Codes));
        let is_filter = self.is_filter;
        let tokens = self.signed(condition, true).0;
        self.is_filter = is_filter;
        self.owner = held.or(self.owner.take());
        tokens
    }

    /// The body of the method for a condition.
    pub(super) fn condition_in_full(&mut self, condition: &Condition) -> TokenStream {
        self.in_full(condition, true).0
    }

    /// The condition, or its negation if `sign` is false.
    fn signed(&mut self, condition: &Condition, sign: bool) -> Expression {
        let method = self.owner.clone().map(|owner| match std::mem::take(&mut self.is_filter) {
            true => (
                format!("may_affect_{owner}"),
                format!("A necessary condition for a row of `{owner}` with these values, which spares a loop."),
            ),
            false => (
                format!("condition_for_{owner}"),
                format!("A condition that `{owner}` depends on."),
            ),
        });
        let is_count = |read: &Read| matches!(read, Read::Rows { access: Access::Count, .. });
        let remark = if condition.reads().iter().any(is_count) { COUNTING } else { "" };
        let method = method.map(|(name, doc)| (name, doc + remark));
        let call =
            method.and_then(|it| self.call(Piece::of_condition(condition, self.bound.len())?, it));
        call.map_or_else(|| self.in_full(condition, sign), |call| Expression::call(call, sign))
    }

    fn in_full(&mut self, condition: &Condition, sign: bool) -> Expression {
        let call = match condition {
            Condition::Constant(value) => {
                let value = *value == sign;
                return Expression::call(quote!(#value), true);
            }
            Condition::Not(operand) => return self.signed(operand, !sign),
            Condition::All(operands) => {
                return Expression::junction(
                    operands.iter().map(|c| self.signed(c, sign)).collect(),
                    sign,
                );
            }
            Condition::Iff(operands) => {
                let [left, right] =
                    operands.each_ref().map(|c| self.signed(c, true).within(Precedence::Unary));
                return Expression::comparison(left, right, sign);
            }
            Condition::Equal(a, b) => {
                return Expression::comparison(self.operand(a), self.operand(b), sign);
            }
            Condition::Outnumbers(groups) => {
                let [all, some] = groups.each_ref().map(|rows| self.rows(rows));
                let operator = if sign { quote!(>) } else { quote!(<=) };
                return Expression(
                    quote!(#all.len() #operator #some.len()),
                    Precedence::Comparison,
                );
            }
            Condition::Finds(search) => return self.finds(search, sign),
            Condition::Occupied(table) => {
                let table = self.field(*table);
                return Expression::call(quote!(#table.is_empty()), !sign);
            }
            Condition::Inhabited(query) => {
                let test =
                    self.set_then(query, |set| Expression::call(quote!(#set.is_empty()), !sign).0);
                let is_block = matches!(test.clone().into_iter().next(), Some(TokenTree::Group(_)));
                return Expression(
                    test,
                    if is_block { Precedence::Block } else { Precedence::Unary },
                );
            }
            Condition::Local(local) => {
                let name = &self.locals[local];
                quote!(#name)
            }
            Condition::Ordered(a, ordering, b) => {
                let (test, a, b) = (test(*ordering), self.operand(a), self.operand(b));
                quote!(#test(#a, #b))
            }
            Condition::HasPrevious => quote!(self.context.clock.has_previous()),
            Condition::PreviousWithin(bound) => {
                let bound = number(*bound);
                quote!(self.context.clock.previous_is_within(#bound))
            }
            Condition::Changed(flag) => {
                let flag = self.field(*flag);
                quote!(#flag.changed())
            }
            Condition::Contains(relation, row) => {
                let (field, row) = (self.field(*relation), self.row(row));
                match &self.plan.relations[relation].layout {
                    Layout::Flag => quote!(#field.get()),
                    layout if layout.holds_sets() => {
                        quote!(#field.contains(#row, &self.context.codes))
                    }
                    _ => quote!(#field.contains(#row)),
                }
            }
        };
        Expression::call(call, sign)
    }

    fn finds(&mut self, search: &Search, sign: bool) -> Expression {
        let alternatives = search.iter().map(|branch| match branch {
            Branch::Found(_) => self.signed(&Condition::ALWAYS, sign),
            Branch::If(condition, body) if always_finds(body) => self.signed(condition, sign),
            Branch::If(condition, body) => Expression::junction(
                vec![self.signed(condition, sign), self.finds(body, sign)],
                sign,
            ),
            Branch::For(rows, body) if always_finds(body) => {
                let (source, is_sorted) = (self.rows(rows), rows.access == Access::Sorted);
                let is_empty =
                    if is_sorted { quote!(next().is_none()) } else { quote!(is_empty()) };
                Expression::call(quote!(#source.#is_empty), !sign)
            }
            Branch::For(rows, body) => {
                let (source, iter) =
                    (self.rows(rows), (rows.access != Access::Sorted).then(|| quote!(.iter())));
                let (row, unpack, body) =
                    self.with_row(&rows.names, |scope| scope.finds(body, true).0);
                Expression::call(quote!(#source #iter.any(|#row| { #unpack #body })), sign)
            }
        });
        Expression::junction(alternatives.collect(), !sign)
    }

    /// A slice or, for sorted rows, an iterator.
    pub(super) fn rows(&mut self, &Rows { table: id, access, ref key, .. }: &Rows) -> TokenStream {
        let (table, values) = (self.field(id), self.row(&key.values));
        match access {
            Access::Gained => quote!(#table.gained()),
            Access::Lost => quote!(#table.lost()),
            Access::Index | Access::Count => {
                let index = self.items.index(id, key.columns);
                quote!(#table.rows(#index, #values))
            }
            Access::Sorted => {
                let index = self.items.sorted_index(id, key.columns, None);
                quote!(#table.sorted_rows(#index, #values))
            }
            Access::End(..)
                if matches!(self.plan.relations[&id].layout, Layout::Extremum { .. }) =>
            {
                quote!(#table.rows(#values))
            }
            Access::End(by, which) => {
                let (index, which) =
                    (self.items.sorted_index(id, key.columns, Some(by)), end(which));
                quote!(#table.end(#index, #values, #which))
            }
        }
    }

    /// An expression that computes a set and goes on with `then`.
    pub(super) fn set_then(
        &mut self,
        query: &SetQuery,
        then: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let inputs: Vec<_> = query.inputs.iter().map(|input| self.input(input)).collect();
        if let (SetExpression::Input(_), [only]) = (&query.result, inputs.as_slice()) {
            return then(only.clone());
        }
        let names: Vec<_> =
            query.inputs.iter().map(|input| self.claim(&self.input_name(input))).collect();
        let result = then(self.set(&query.result, &names));
        names.iter().for_each(|name| self.release(name));
        if names.is_empty() { result } else { quote!({ #(let #names = #inputs;)* #result }) }
    }

    fn input_name(&self, input: &SetInput) -> String {
        match input {
            SetInput::Select(relation, _) => self.plan.relations[relation].name.clone(),
            SetInput::Single(_, value @ Operand::Argument(..)) => {
                format!("just_{}", self.word(value))
            }
            SetInput::Single(..) => "single".into(),
            SetInput::EverythingIf(_) => "all_or_none".into(),
        }
    }

    fn input(&mut self, input: &SetInput) -> TokenStream {
        match input {
            SetInput::Select(relation, columns) => {
                let field = self.field(*relation);
                let is_table = !self.plan.relations[relation].layout.holds_sets();
                let index =
                    is_table.then(|| self.items.index(*relation, Column::key(columns))).into_iter();
                let columns = columns.iter().map(|column| self.column(column));
                quote!(#field.select(#(#index,)* &[#(#columns),*], &mut self.context.codes))
            }
            SetInput::Single(slot, value) => {
                let (slot, value) = (number(*slot), self.operand(value));
                quote!(Set::single(#slot, #value, &mut self.context.codes))
            }
            SetInput::EverythingIf(condition) => {
                let condition = self.condition(condition);
                quote!(Set::everything_if(#condition))
            }
        }
    }

    fn column(&mut self, column: &Column) -> TokenStream {
        match column {
            Column::Value(operand) => {
                let value = self.operand(operand);
                quote!(Column::Value(#value))
            }
            Column::Variable(slot) => {
                let slot = number(*slot);
                quote!(Column::Variable(#slot))
            }
        }
    }

    fn set(&mut self, expression: &SetExpression, inputs: &[Ident]) -> TokenStream {
        match expression {
            SetExpression::Constant(false) => quote!(Set::EMPTY),
            SetExpression::Constant(true) => quote!(Set::EVERYTHING),
            SetExpression::Input(position) => {
                let name = &inputs[*position];
                quote!(#name)
            }
            SetExpression::Equal(a, b) => {
                let (a, b) = (number(*a), number(*b));
                quote!(Set::equal(#a, #b))
            }
            SetExpression::Complement(operand) => {
                let operand = self.set(operand, inputs);
                quote!(#operand.complement())
            }
            SetExpression::Exists(slot, operand) => {
                let (slot, operand) = (number(*slot), self.set(operand, inputs));
                quote!(#operand.exists(#slot))
            }
            SetExpression::Combine(connective, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.set(operand, inputs));
                let method = match connective {
                    Connective::And => quote!(and),
                    Connective::Or => quote!(or),
                    Connective::Without => quote!(without),
                    Connective::Iff => quote!(iff),
                };
                quote!(#left.#method(&#right))
            }
            SetExpression::Filter { set, operands, ordering, wanted } => {
                let (set, test) = (self.set(set, inputs), test(*ordering));
                let [left, right] = operands.each_ref().map(|column| self.column(column));
                quote!(#set.filter([#left, #right], #test, #wanted, &mut self.context.codes))
            }
        }
    }
}

fn test(ordering: Ordering) -> TokenStream {
    match ordering {
        Ordering::Less => quote!(less),
        Ordering::AtMost => quote!(at_most),
    }
}

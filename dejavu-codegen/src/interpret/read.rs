//! Evaluates the parts of a plan that only read.

use super::{Computed, Stored};
use crate::plan::{
    Access, Column, Condition, Connective, Edits, Operand, Ordering, RelationId, Rows, Search,
    SetExpression, SetInput, SetQuery, Step,
};
use dejavu_runtime::{self as runtime, Context, Row, Set, at_most, less};
use smallvec::SmallVec;

pub(super) type Few<T> = SmallVec<[T; 4]>;

/// What a search does with a result. It returns whether to stop.
type Sink<'a, 'b> = &'b mut dyn FnMut(&[Option<&'a str>]) -> bool;

pub(super) struct Reader<'a, 'c> {
    pub(super) stored: &'a [Stored],
    pub(super) locals: &'a [Computed],
    pub(super) arguments: &'a [&'a str],
    pub(super) bound: SmallVec<[&'a str; 8]>,
    pub(super) context: &'c mut Context,
}

/// The value of an operand that no loop binds. The step, if needed, is the last argument.
#[inline]
pub(super) fn given<'a>(operand: &'a Operand, arguments: &[&'a str]) -> &'a str {
    match operand {
        Operand::Constant(text) => text,
        Operand::Argument(position) => arguments[*position],
        Operand::Step => arguments[arguments.len() - 1],
        Operand::Bound(_) => unreachable!("only a search binds values"),
    }
}

/// Calls `then` with the converted items. Short rows, which are most, stay in registers.
#[inline(always)]
pub(super) fn with_each<'a, I, T, R>(
    items: &'a [I],
    convert: impl Fn(&'a I) -> T,
    then: impl FnOnce(&[T]) -> R,
) -> R {
    match items {
        [] => then(&[]),
        [a] => then(&[convert(a)]),
        [a, b] => then(&[convert(a), convert(b)]),
        [a, b, c] => then(&[convert(a), convert(b), convert(c)]),
        _ => then(&items.iter().map(convert).collect::<Few<_>>()),
    }
}

impl<'a> Reader<'a, '_> {
    #[inline]
    fn value(&self, operand: &'a Operand) -> &'a str {
        if let Operand::Bound(at) = operand {
            self.bound[*at]
        } else {
            given(operand, self.arguments)
        }
    }

    #[inline]
    fn with_pattern<R>(
        &self,
        pattern: &'a [Option<Operand>],
        then: impl FnOnce(&[Option<&'a str>]) -> R,
    ) -> R {
        with_each(pattern, |operand| Some(self.value(operand.as_ref()?)), then)
    }

    pub(super) fn holds(&mut self, condition: &'a Condition) -> bool {
        match condition {
            Condition::Constant(value) => *value,
            Condition::Local(local) => matches!(self.locals[local.0], Computed::Truth(true)),
            Condition::Not(operand) => !self.holds(operand),
            Condition::All(operands) => operands.iter().all(|operand| self.holds(operand)),
            Condition::Iff(operands) => self.holds(&operands[0]) == self.holds(&operands[1]),
            Condition::Equal(a, b) => self.value(a) == self.value(b),
            Condition::Ordered(a, ordering, b) => test(*ordering)(self.value(a), self.value(b)),
            Condition::HasPrevious => self.context.clock.has_previous(),
            Condition::PreviousWithin(bound) => self.context.clock.previous_is_within(*bound),
            Condition::Contains(relation, row) => {
                with_each(row, |operand| self.value(operand), |row| self.contains(*relation, row))
            }
            Condition::Outnumbers(groups) => {
                self.rows(&groups[0]).len() > self.rows(&groups[1]).len()
            }
            Condition::Occupied(table) => !self.stored[table.0].table().is_empty(),
            Condition::Changed(flag) => {
                matches!(&self.stored[flag.0], Stored::Flag(flag) if flag.changed())
            }
            Condition::Finds(search) => self.search(search, &mut |_| true),
            Condition::Inhabited(query) => !self.set(query).is_empty(),
        }
    }

    #[inline]
    fn contains(&self, relation: RelationId, row: &[&str]) -> bool {
        match &self.stored[relation.0] {
            Stored::Flag(flag) => flag.get(),
            Stored::Table(table) => table.contains(row),
            Stored::Sets(sets) => sets.contains(row, &self.context.codes),
            Stored::SetWindow(window) => window.contains(row, &self.context.codes),
        }
    }

    /// Returns whether `sink` stopped the search.
    pub(super) fn search(&mut self, search: &'a Search, sink: Sink<'a, '_>) -> bool {
        search.iter().any(|step| match step {
            Step::If(condition, body) => self.holds(condition) && self.search(body, sink),
            Step::For(rows, body) => self.rows(rows).iter().any(|row| {
                let outer = self.bound.len();
                row.unpack(rows.names.len()).for_each(|value| self.bound.push(value));
                let is_stopped = self.search(body, sink);
                self.bound.truncate(outer);
                is_stopped
            }),
            Step::Found(values) => self.with_pattern(values, &mut *sink),
        })
    }

    #[inline]
    fn rows(&self, rows: &'a Rows) -> &'a [Row] {
        let table = self.stored[rows.table.0].table();
        match rows.access {
            Access::Gained => table.gained(),
            Access::Lost => table.lost(),
            _ if table.is_empty() => &[],
            Access::Index | Access::Count => {
                self.with_pattern(&rows.pattern, |pattern| table.rows(pattern))
            }
            Access::End(by, end) => {
                self.with_pattern(&rows.pattern, |pattern| table.end(pattern, by, end))
            }
        }
    }

    pub(super) fn edits(&mut self, edits: &'a Edits, into: &mut runtime::Edits) {
        self.each(&edits.removals, |row| into.remove(row));
        self.each(&edits.insertions, |row| into.insert(row));
    }

    /// Runs a search for all its results.
    pub(super) fn each(&mut self, search: &'a Search, mut sink: impl FnMut(&[&str])) {
        self.search(search, &mut |row| {
            with_each(row, |value| value.unwrap_or_default(), &mut sink);
            false
        });
    }

    pub(super) fn set(&mut self, query: &'a SetQuery) -> Set {
        let inputs: Few<_> = query.inputs.iter().map(|input| self.input(input)).collect();
        self.expression(&query.result, &inputs)
    }

    fn input(&mut self, input: &'a SetInput) -> Set {
        match input {
            SetInput::EverythingIf(condition) => Set::everything_if(self.holds(condition)),
            SetInput::Single(slot, value) => {
                Set::single(*slot, self.value(value), &mut self.context.codes)
            }
            SetInput::Select(relation, columns) => {
                let columns: Few<_> = columns.iter().map(|column| self.column(column)).collect();
                let codes = &mut self.context.codes;
                match &self.stored[relation.0] {
                    Stored::Sets(sets) => sets.select(&columns, codes),
                    Stored::SetWindow(window) => window.select(&columns, codes),
                    other => other.table().select(&columns, codes),
                }
            }
        }
    }

    fn column(&self, column: &'a Column) -> runtime::Column<'a> {
        match column {
            Column::Value(operand) => runtime::Column::Value(self.value(operand)),
            Column::Variable(slot) => runtime::Column::Variable(*slot),
        }
    }

    fn expression(&self, expression: &'a SetExpression, inputs: &[Set]) -> Set {
        let evaluate = |operand| self.expression(operand, inputs);
        match expression {
            SetExpression::Constant(value) => Set::everything_if(*value),
            SetExpression::Input(position) => inputs[*position].clone(),
            SetExpression::Equal(a, b) => Set::equal(*a, *b),
            SetExpression::Complement(operand) => evaluate(operand).complement(),
            SetExpression::Exists(slot, operand) => evaluate(operand).exists(*slot),
            SetExpression::Combine(connective, operands) => {
                let combine = match connective {
                    Connective::And => Set::and,
                    Connective::Or => Set::or,
                    Connective::Without => Set::without,
                    Connective::Iff => Set::iff,
                };
                combine(&evaluate(&operands[0]), &evaluate(&operands[1]))
            }
            SetExpression::Filter { set, operands, ordering, wanted } => {
                let operands = operands.each_ref().map(|column| self.column(column));
                evaluate(set).filter(operands, test(*ordering), *wanted, &self.context.codes)
            }
        }
    }
}

fn test(ordering: Ordering) -> fn(&str, &str) -> bool {
    match ordering {
        Ordering::Less => less,
        Ordering::AtMost => at_most,
    }
}

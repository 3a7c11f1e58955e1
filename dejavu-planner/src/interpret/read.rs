//! Evaluates the parts of a plan that only read.

use super::stored::{Computed, Stored, index, sorted_index};
use crate::plan::{
    Access, Branch, Column, Condition, Connective, Edits, Operand, Ordering, Plan, RelationId,
    Rows, Search, SetExpression, SetInput, SetQuery,
};
use compact_str::ToCompactString;
use dejavu_runtime::{
    self as runtime, Cell, Context, Row, Set, Text, Type, at_most, less, spelling,
};
use smallvec::SmallVec;

pub(super) type Few<T> = SmallVec<[T; 4]>;

/// What a search does with a result. It returns whether to stop.
type Sink<'a, 'b> = &'b mut dyn FnMut(&[Option<&'a str>]) -> bool;

pub(super) struct Reader<'a, 'c> {
    pub(super) stored: &'a [Stored],
    pub(super) locals: &'a [Computed],
    pub(super) arguments: Arguments<'a>,
    pub(super) bound: SmallVec<[&'a str; 8]>,
    pub(super) context: &'c mut Context,
}

/// The cells that are computed from the current event.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    /// By position in the event. A plain number is its own cell.
    numbers: Vec<Option<Text>>,
    step: Text,
    /// For sets, which hold only text. It is a plain number.
    step_as_text: Text,
}

impl Cells {
    pub(super) fn new(plan: &Plan) -> Self {
        let widest = plan.signature.events.iter().map(|event| event.parameters.len()).max();
        Self { numbers: vec![None; widest.unwrap_or(0)], ..Self::default() }
    }

    #[inline]
    pub(super) fn compute(&mut self, wanted: &[Operand], values: &[&str], step: u64) {
        for operand in wanted {
            match *operand {
                Operand::Argument(position, _) => {
                    self.numbers[position] = match Cell::number(values[position]) {
                        Cell::Plain(_) => None,
                        Cell::Ranked(cell) => Some(cell),
                    }
                }
                Operand::Step(Type::Step) => self.step = (*Cell::step(step)).into(),
                _ => self.step_as_text = step.to_compact_string(),
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub(super) values: &'a [&'a str],
    pub(super) cells: &'a Cells,
}

impl<'a> Arguments<'a> {
    /// The value of an operand that no loop binds.
    #[inline(always)]
    pub(super) fn value(self, operand: &'a Operand) -> &'a str {
        match operand {
            Operand::Argument(position, Type::Text) => self.values[*position],
            Operand::Argument(position, _) => self.number(*position),
            _ => self.rare_value(operand),
        }
    }

    #[inline]
    pub(super) fn number(self, position: usize) -> &'a str {
        self.cells.numbers[position].as_deref().unwrap_or(self.values[position])
    }

    fn rare_value(self, operand: &'a Operand) -> &'a str {
        match operand {
            Operand::Constant(cell, _) => cell,
            Operand::Step(Type::Step) => &self.cells.step,
            Operand::Step(_) => &self.cells.step_as_text,
            _ => unreachable!("only a search binds values"),
        }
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
        match operand {
            Operand::Bound(at) => self.bound[*at],
            Operand::Spelling(at) => spelling(self.bound[*at]),
            _ => self.arguments.value(operand),
        }
    }

    #[inline(always)]
    fn with_values<R>(&self, row: &'a [Operand], then: impl FnOnce(&[&'a str]) -> R) -> R {
        with_each(row, |operand| self.value(operand), then)
    }

    pub(super) fn holds(&mut self, condition: &'a Condition) -> bool {
        match condition {
            Condition::Constant(value) => *value,
            Condition::Local(local) => self.locals[local.0].truth(),
            Condition::Not(operand) => !self.holds(operand),
            Condition::All(operands) => operands.iter().all(|operand| self.holds(operand)),
            Condition::Iff(operands) => self.holds(&operands[0]) == self.holds(&operands[1]),
            Condition::Equal(a, b) => self.value(a) == self.value(b),
            Condition::Ordered(a, ordering, b) => test(*ordering)(self.value(a), self.value(b)),
            Condition::HasPrevious => self.context.clock.has_previous(),
            Condition::PreviousWithin(bound) => self.context.clock.previous_is_within(*bound),
            Condition::Contains(relation, row) => {
                self.with_values(row, |row| self.contains(*relation, row))
            }
            Condition::Outnumbers(groups) => {
                self.rows(&groups[0]).len() > self.rows(&groups[1]).len()
            }
            Condition::Occupied(table) => match &self.stored[table.0] {
                Stored::Extremum(table) => !table.is_empty(),
                other => !other.table().is_empty(),
            },
            Condition::Changed(flag) => match &self.stored[flag.0] {
                Stored::Flag(flag) => flag.changed(),
                _ => unreachable!("the plan asks this of flags only"),
            },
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
            Stored::Extremum(_) => unreachable!("the plan reads only one end of an extremum table"),
        }
    }

    /// Returns whether `sink` stopped the search.
    pub(super) fn search(&mut self, search: &'a Search, sink: Sink<'a, '_>) -> bool {
        search.iter().any(|branch| match branch {
            Branch::If(condition, body) => self.holds(condition) && self.search(body, sink),
            Branch::For(rows, body) if rows.access == Access::Sorted => {
                let table = self.stored[rows.table.0].table();
                let index = sorted_index(table, rows.key.columns, None);
                !table.is_empty()
                    && (self.with_values(&rows.key.values, |key| table.sorted_rows(index, key)))
                        .any(|row| self.search_with(row, rows.names.len(), body, sink))
            }
            Branch::For(rows, body) => self
                .rows(rows)
                .iter()
                .any(|row| self.search_with(row, rows.names.len(), body, sink)),
            Branch::Found(values) => {
                with_each(values, |it| Some(self.value(it.as_ref()?)), &mut *sink)
            }
        })
    }

    #[inline(always)]
    fn search_with(
        &mut self,
        row: &'a Row,
        count: usize,
        body: &'a Search,
        sink: Sink<'a, '_>,
    ) -> bool {
        let outer = self.bound.len();
        row.unpack(count).for_each(|value| self.bound.push(value));
        let is_stopped = self.search(body, sink);
        self.bound.truncate(outer);
        is_stopped
    }

    #[inline]
    fn rows(&self, Rows { table, access, key, .. }: &'a Rows) -> &'a [Row] {
        let table = match &self.stored[table.0] {
            Stored::Extremum(table) => return self.with_values(&key.values, |key| table.rows(key)),
            other => other.table(),
        };
        match *access {
            Access::Gained => table.gained(),
            Access::Lost => table.lost(),
            _ if table.is_empty() => &[],
            Access::Index | Access::Count | Access::Sorted => self
                .with_values(&key.values, |values| table.rows(index(table, key.columns), values)),
            Access::End(by, end) => {
                let index = sorted_index(table, key.columns, Some(by));
                self.with_values(&key.values, |values| table.end(index, values, end))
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
                let key = || Column::key(columns);
                let columns: Few<_> = columns.iter().map(|column| self.column(column)).collect();
                let codes = &mut self.context.codes;
                match &self.stored[relation.0] {
                    Stored::Sets(sets) => sets.select(&columns, codes),
                    Stored::SetWindow(window) => window.select(&columns, codes),
                    other => other.table().select(index(other.table(), key()), &columns, codes),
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

    fn expression(&mut self, expression: &'a SetExpression, inputs: &[Set]) -> Set {
        let mut evaluate = |operand| self.expression(operand, inputs);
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
                let (set, operands) =
                    (evaluate(set), operands.each_ref().map(|it| self.column(it)));
                set.filter(operands, test(*ordering), *wanted, &mut self.context.codes)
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

//! The operations on sets that look at the values behind the codes.

use super::algebra::{Column, Form, Set};
use super::codes::Codes;
use super::runs::{Runs, UNSEEN};
use crate::cell::{Cell, Type};
use crate::relation::show_row;
use crate::row::{Row, Values};
use crate::state::Slot;
use crate::table::{Index, Table};

impl Table {
    /// The rows that match, as a set over the variables among `columns`.
    pub fn select(&self, index: Index, columns: &[Column], codes: &mut Codes) -> Set {
        let key: Values = columns.iter().filter_map(|column| column.value()).collect();
        let open = columns.iter().zip(&self.types.0).filter_map(|(it, of)| Some((it.slot()?, *of)));
        let open: Vec<_> = open.collect();
        Set::union_of(self.rows(index, &key).iter().map(|row| Set::of_row(&open, row, codes)))
    }
}

impl Set {
    /// `columns` has the slot and the type of each cell.
    pub(super) fn of_row(columns: &[(Slot, Type)], row: &Row, codes: &mut Codes) -> Self {
        let cells = columns.iter().zip(row.unpack(columns.len()));
        cells.fold(Self::EVERYTHING, |set, (&(slot, column), cell)| {
            set.and(&Self::single(slot, &column.text(cell), codes))
        })
    }

    /// The members for which `test` of two operands gives `wanted`. With an unseen value, it is
    /// taken to be false. An operand that is given is the cell of a number.
    pub fn filter(
        &self,
        operands: [Column; 2],
        test: fn(&str, &str) -> bool,
        wanted: bool,
        codes: &mut Codes,
    ) -> Self {
        let mut numbers = std::mem::take(&mut codes.numbers);
        for slot in operands.iter().filter_map(|operand| operand.slot()) {
            for (code, value) in self.known_in(slot, codes) {
                numbers.entry(code).or_insert_with(|| (*Cell::number(value)).into());
            }
        }
        codes.numbers = numbers;
        let passing = self.passing(operands, test, codes);
        if wanted { self.and(&passing) } else { self.without(&passing) }
    }

    /// A set that agrees with `test` on the members.
    fn passing(&self, operands: [Column; 2], test: fn(&str, &str) -> bool, codes: &Codes) -> Self {
        let Some(slot) = operands.iter().find_map(|operand| operand.slot()) else {
            let [left, right] = operands.map(|operand| operand.value().unwrap_or_default());
            return Self::everything_if(test(left, right));
        };
        let relevant = self.project(|other| operands.iter().all(|o| o.slot() != Some(other)));
        Self::union_of(relevant.known_in(slot, codes).map(|(code, _)| {
            let value = Column::Value(&codes.numbers[&code]);
            let operands = operands.map(|o| if o.slot() == Some(slot) { value } else { o });
            let rest = relevant.restrict(slot, code).passing(operands, test, codes);
            rest.and(&Self::from_runs(slot, Runs::single(code)))
        }))
    }

    /// At least the first `most` bounds of the codes that members have in `slot`.
    fn bounds_in(&self, slot: Slot, most: usize) -> Vec<u32> {
        match self.project(|other| other != slot).0 {
            Form::Constant(value) => vec![0; usize::from(value)],
            Form::Runs(_, runs) => runs.bounds(),
            Form::Diagram(diagram) => diagram.bounds(most),
        }
    }

    /// The values that members have in `slot`, but for unseen ones.
    pub(super) fn known_in<'a>(
        &self,
        slot: Slot,
        codes: &'a Codes,
    ) -> impl Iterator<Item = (u32, &'a str)> + use<'a> {
        let bounds = self.bounds_in(slot, codes.end() as usize + 1);
        let end = |at: usize| bounds.get(at).map_or(codes.end(), |&bound| bound.min(codes.end()));
        let runs: Vec<_> = (0..bounds.len()).step_by(2).map(|at| bounds[at]..end(at + 1)).collect();
        runs.into_iter().flatten().filter_map(|code| Some((code, codes.decode(code)?)))
    }

    /// A line for each member, after `fill` has put in the columns that are not in the set.
    /// In each slot, `*` stands for the values that no other line names there.
    pub(super) fn show<'a>(
        &self,
        slots: usize,
        codes: &'a Codes,
        fill: impl Fn(&[Option<&'a str>]) -> Vec<Option<&'a str>>,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        let mut pending = vec![(Vec::new(), self.clone())];
        while let Some((prefix, rest)) = pending.pop() {
            let slot = prefix.len() as Slot;
            let then = |value| [&prefix[..], &[value]].concat();
            if rest.is_empty() {
                if prefix.last().is_some_and(Option::is_some) {
                    lines.push(format!("not {}", show_row(fill(&prefix).into_iter())));
                }
            } else if prefix.len() == slots {
                lines.push(show_row(fill(&prefix).into_iter()));
            } else {
                let default = rest.restrict(slot, UNSEEN - u32::from(slot));
                let exceptions = rest.iff(&default).complement();
                let known = exceptions.known_in(slot, codes);
                pending.extend(
                    known.map(|(code, value)| (then(Some(value)), rest.restrict(slot, code))),
                );
                pending.push((then(None), default));
            }
        }
        lines
    }
}

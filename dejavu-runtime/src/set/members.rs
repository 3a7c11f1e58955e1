//! The operations on sets that look at the values behind the codes.

use super::codes::UNSEEN;
use super::{Codes, Column, Form, Runs, Set, Slot};
use crate::Text;
use crate::relation::show_row;

impl Set {
    /// The members for which `test` of two operands gives `wanted`. With an unseen value, it is
    /// taken to be false.
    pub fn filter(
        &self,
        operands: [Column; 2],
        test: fn(&str, &str) -> bool,
        wanted: bool,
        codes: &Codes,
    ) -> Self {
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
        Self::union_of(relevant.known_in(slot, codes).map(|(code, value)| {
            let operands =
                operands.map(|o| if o.slot() == Some(slot) { Column::Value(value) } else { o });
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
    fn known_in<'a>(&self, slot: Slot, codes: &'a Codes) -> impl Iterator<Item = (u32, &'a str)> {
        let bounds = self.bounds_in(slot, codes.end() as usize + 1);
        let end = |at: usize| bounds.get(at).map_or(codes.end(), |&bound| bound.min(codes.end()));
        let runs: Vec<_> = (0..bounds.len()).step_by(2).map(|at| bounds[at]..end(at + 1)).collect();
        runs.into_iter().flatten().filter_map(|code| Some((code, codes.decode(code)?)))
    }

    /// The values in the first `slots` slots of the least member. `None` is an unseen value.
    pub fn witness(&self, slots: Slot, codes: &Codes) -> Option<Vec<Option<Text>>> {
        let mut rest = (!self.is_empty()).then(|| self.clone())?;
        (0..slots)
            .map(|slot| {
                let code = *rest.bounds_in(slot, 1).first()?;
                rest = rest.restrict(slot, code);
                Some(codes.decode(code).map(Text::from))
            })
            .collect()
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
                let usual = rest.restrict(slot, UNSEEN - u32::from(slot));
                let unusual = rest.iff(&usual).complement();
                let known = unusual.known_in(slot, codes);
                pending.extend(
                    known.map(|(code, value)| (then(Some(value)), rest.restrict(slot, code))),
                );
                pending.push((then(None), usual));
            }
        }
        lines
    }
}

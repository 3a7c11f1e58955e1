//! Stores when things happened, where storing which came after which would take a row per pair.

use super::define::Definer;
use super::definitions::{Defined, Formula};
use super::events::is_momentary;
use super::keys::Retention;
use dejavu_logic::{Comparison, Limit, Operator, Term, Variable};
use dejavu_runtime::MOST_COLUMNS;
use itertools::Itertools;

impl Definer<'_> {
    /// `left S right` as a comparison of event numbers, if it relates two independent events.
    pub(super) fn by_stamps(&mut self, left: &Formula, right: &Formula) -> Option<Formula> {
        // A stamp adds a column.
        if left.free().len() + right.free().len() >= MOST_COLUMNS {
            return None;
        }
        if left.is(true) { self.once_after(right) } else { self.not_cancelled(left, right) }
    }

    /// `!cancel(y) S start(x)`: the last `start(x)` came no earlier than the last `cancel(y)`.
    fn not_cancelled(&mut self, left: &Formula, start: &Formula) -> Option<Formula> {
        let is_independent =
            |keep: &Formula| is_momentary(&!keep.clone()) && is_product(keep, start);
        let (independent, others): (Vec<_>, Vec<_>) =
            left.conjuncts().iter().cloned().partition(is_independent);
        let others = Formula::and(others);
        let applies = is_momentary(start) && others.free().is_subset(start.free());
        if independent.is_empty() || !applies {
            return None;
        }
        let (started, last_start) = self.last(start, others, Retention::WhileTrue);
        let mut conjuncts = vec![last_start.clone()];
        for keep in independent {
            let (cancelled, last_cancel) =
                self.last(&!keep, Formula::constant(true), Retention::WhileNeeded);
            let is_later = before(Comparison::Less, started, cancelled);
            self.keep_only_after(&last_cancel, cancelled, &last_start, started);
            conjuncts.push(!Formula::exists(cancelled, Formula::and([last_cancel, is_later])));
        }
        Some(Formula::exists(started, Formula::and(conjuncts)))
    }

    /// Lets a cancellation go once no start is left from before it.
    fn keep_only_after(
        &mut self,
        cancel: &Formula,
        cancelled: Variable,
        start: &Formula,
        started: Variable,
    ) {
        let (Some((Defined::Now(cancels), terms)), Some((Defined::Now(starts), start_terms))) =
            (cancel.as_atom(), start.as_atom())
        else {
            return;
        };
        let start = Formula::atom(Defined::Old(starts), start_terms.to_vec());
        let variables = start.parameters();
        let earlier = Formula::and([start, before(Comparison::Less, started, cancelled)]);
        let (matters, free) =
            Formula::exists_all(&variables, earlier).with_own_variables(&mut self.variables);
        let definition = &mut self.history.definitions[cancels.0];
        let column =
            terms.iter().position(|term| term.variable() == Some(cancelled)).unwrap_or_default();
        let obsolete = !matters.instantiate(&free, &[definition.parameters[column].into()]);
        definition.obsolete =
            Some(Formula::and(definition.obsolete.take().into_iter().chain([obsolete])));
    }

    /// `P (later(k, x) & P earlier(k, y))`: the first `earlier(k, y)` came before the last
    /// `later(k, x)`. Without a key `k`, a set for each `x` is just as small, and faster.
    fn once_after(&mut self, both: &Formula) -> Option<Formula> {
        let (later, others): (Vec<_>, Vec<_>) =
            both.conjuncts().iter().cloned().partition(is_momentary);
        let (later, once) = (Formula::and(later), others.into_iter().exactly_one().ok()?);
        let (reading @ (Defined::Now(definition) | Defined::Old(definition)), terms) =
            once.as_atom()?
        else {
            return None;
        };
        let stored = &self.history[definition];
        let Operator::Since(keep, Limit::None, earlier) = stored.source.operator()? else {
            return None;
        };
        let is_keyed = !later.free().is_disjoint(once.free());
        if !keep.is(true) || !is_momentary(earlier) || !is_keyed || !is_product(&later, &once) {
            return None;
        }
        let is_first = Formula::and([earlier.clone(), !self.history.old(definition)])
            .instantiate(&stored.parameters, terms);
        let (first, stamped) = self.stamped(&is_first);
        let first_earlier = self.untimed(Formula::constant(true), stamped, Retention::WhileTrue);
        let (last, last_later) = self.last(&later, Formula::constant(true), Retention::WhileTrue);
        let order =
            if reading == Defined::Now(definition) { Comparison::AtMost } else { Comparison::Less };
        let earlier =
            Formula::exists(first, Formula::and([first_earlier, before(order, first, last)]));
        Some(Formula::exists(last, Formula::and([last_later, earlier])))
    }

    /// A variable, and the formula that makes it the last step of `moment`, while `keep` holds.
    fn last(
        &mut self,
        moment: &Formula,
        keep: Formula,
        retention: Retention,
    ) -> (Variable, Formula) {
        let (step, stamped) = self.stamped(moment);
        let keep = Formula::and([keep, !moment.clone()]);
        (step, self.untimed(keep, stamped, retention))
    }

    fn stamped(&mut self, moment: &Formula) -> (Variable, Formula) {
        let step = self.variables.add_step();
        (step, Formula::and([moment.clone(), Formula::equal(step.into(), Term::Step)]))
    }
}

fn before(order: Comparison, earlier: Variable, later: Variable) -> Formula {
    Formula::compare(earlier.into(), order, later.into())
}

/// Whether each formula has a variable that the other lacks.
fn is_product(a: &Formula, b: &Formula) -> bool {
    !a.free().is_subset(b.free()) && !b.free().is_subset(a.free())
}

//! Finds the events that decide `S`, and the operators that are defined by it.

use super::prover::{Prover, Reason, Remark, Step};
use crate::claim::{Claim, Events};
use crate::probe::{Answer, Failure};
use crate::tree::{Basis, Timing};
use dejavu_runtime::Time;
use dejavu_syntax::ast::{Bound, FormulaKind};

/// A claim about `kept S start`.
struct Since<'c> {
    claim: &'c Claim,
    /// That the operands are true. Their events are still to be set.
    start: Claim,
    kept: Option<Claim>,
    /// The events at which a start counts, for the claim's first event and for its last.
    windows: [Events; 2],
}

impl Prover<'_, '_> {
    pub(super) fn since(&mut self, claim: &Claim) -> Step<Reason> {
        let (kind, operands) = (&claim.formula.kind, claim.formula.operands());
        let is_dual = matches!(kind, FormulaKind::Historically(..));
        let (start, kept) = match (kind, &operands[..]) {
            (FormulaKind::Interval { .. }, [start, end]) => {
                (*start, Some(claim.operand(end, false)))
            }
            (_, [kept, start]) => (*start, Some(claim.operand(kept, true))),
            _ => (operands[0], None),
        };
        let kept = kept.filter(
            |it| !matches!(it.formula.kind, FormulaKind::Constant(truth) if truth == it.holds),
        );
        let windows = [self.window(claim, claim.from)?, self.window(claim, claim.to)?];
        let since = Since { claim, start: claim.operand(start, !is_dual), kept, windows };
        if claim.holds == is_dual { self.since_fails(&since) } else { self.since_holds(&since) }
    }

    fn window(&mut self, claim: &Claim, event: u64) -> Step<Events> {
        let is_strict = matches!(claim.formula.kind, FormulaKind::StrictlySince { .. });
        let mut first_within = |bound| self.passes.recording.first_within(bound, event);
        Ok(match claim.formula.bound() {
            None => 1..=event,
            Some(Bound::AtMost(bound)) => first_within(bound)?..=event - u64::from(is_strict),
            Some(Bound::MoreThan(bound)) => 1..=first_within(bound)? - 1,
        })
    }

    /// One start serves all events of the claim, or each event is its own.
    fn since_holds(&mut self, since: &Since) -> Step<Reason> {
        let Since { claim, start, kept, windows: [first, last] } = since;
        let mut alternatives = Vec::new();
        let no_start = start.negated().at(*last.start()..=*first.end());
        if let Answer::Fails { last: Failure { event, .. }, .. } = self.test(&no_start)? {
            let kept =
                kept.iter().filter(|_| event < claim.to).map(|it| it.at(event + 1..=claim.to));
            let claims = [start.at(event..=event)].into_iter().chain(kept).collect();
            if claim.is_single() {
                return Ok(Reason::Because(claims, self.remark(claim, event, None)?));
            }
            alternatives.push(claims);
        }
        if first.contains(&claim.from) {
            alternatives.push(vec![start.clone()]);
        }
        self.first_that_holds(alternatives)
    }

    /// Nothing starts in time, or the last start is cut off.
    fn since_fails(&mut self, since: &Since) -> Step<Reason> {
        let Since { claim, start, kept, windows: [first, last] } = since;
        let no_start = start.negated().at(*first.start()..=*last.end());
        let opening = match self.test(&no_start)? {
            Answer::Holds => return self.never_starts(since, no_start),
            Answer::Fails { last, .. } => last,
            Answer::Unknown => return Ok(Reason::Leaf(Basis::Summary)),
        };
        let otherwise = opening.case().map_or(Reason::Leaf(Basis::Summary), Reason::Case);
        let Some(kept) = kept else { return Ok(otherwise) };
        let afterwards = kept.pinned(&opening.values).at(opening.event + 1..=claim.from);
        let Answer::Fails { first: Failure { event: closed, .. }, .. } = self.test(&afterwards)?
        else {
            return Ok(otherwise);
        };
        let cut = kept.negated().at(closed..=closed);
        if !cut.is_closed() && !matches!(self.test(&cut)?, Answer::Holds) {
            return Ok(otherwise);
        }
        let remark = self.remark(claim, opening.event, Some(closed))?;
        let no_restart = Some(no_start.at(closed..=no_start.to)).filter(|it| it.from <= it.to);
        let claims = [self.instance(start, opening)?, Some(cut), no_restart];
        Ok(Reason::Because(claims.into_iter().flatten().collect(), remark))
    }

    /// Under a time bound, adds the start that comes nearest to meeting it.
    fn never_starts(&mut self, since: &Since, no_start: Claim) -> Step<Reason> {
        let Since { claim, start, .. } = since;
        let nearest = match claim.formula.bound().filter(|_| claim.from == claim.to) {
            None => None,
            Some(Bound::AtMost(_)) => match self.test(&no_start.at(1..=no_start.from - 1))? {
                Answer::Fails { last, .. } => Some(last),
                _ => None,
            },
            Some(Bound::MoreThan(_)) => {
                match self.test(&no_start.at(no_start.to + 1..=claim.to))? {
                    Answer::Fails { first, .. } => Some(first),
                    _ => None,
                }
            }
        };
        let (mut claims, mut remark) = (Vec::new(), None);
        if let Some(nearest) = nearest {
            remark = self.remark(claim, nearest.event, None)?;
            claims.extend(self.instance(start, nearest)?);
        }
        if no_start.from > no_start.to {
            return Ok(Reason::Because(claims, remark.or(Some(Remark::NoEvent))));
        }
        claims.push(no_start);
        claims.sort_by_key(|claim| claim.from);
        Ok(Reason::Because(claims, remark))
    }

    /// `claim` at the event and for the values that refute its opposite.
    fn instance(&mut self, claim: &Claim, failure: Failure) -> Step<Option<Claim>> {
        let claim = claim.at(failure.event..=failure.event);
        let values = self.counterexample(&claim.negated(), failure.values)?;
        Ok(values.map(|values| claim.pinned(&values)))
    }

    fn remark(&mut self, claim: &Claim, opened: u64, closed: Option<u64>) -> Step<Option<Remark>> {
        if matches!(claim.formula.kind, FormulaKind::Interval { .. }) {
            return Ok(Some(Remark::Interval { opened, closed }));
        }
        let Some(bound) = claim.formula.bound().filter(|_| closed.is_none()) else {
            return Ok(None);
        };
        let (Bound::AtMost(length) | Bound::MoreThan(length)) = bound;
        let (then, now) =
            (self.passes.recording.time(opened)?, self.passes.recording.time(claim.to)?);
        let elapsed = now.ticks() - then.ticks();
        let margin = (elapsed - Time::from(length).ticks()).abs();
        let [Ok(elapsed), Ok(margin)] = [elapsed, margin].map(Time::from_ticks) else {
            return Ok(None);
        };
        let meets_bound = now.is_within(length, then) == matches!(bound, Bound::AtMost(_));
        let (elapsed, margin) = (elapsed.to_string(), margin.to_string());
        Ok(Some(Remark::Timing(Timing { event: opened, elapsed, meets_bound, margin })))
    }
}

//! Follows macros, `@` and rules, without a node for each step of a long chain.

use super::prover::{Prover, Reason, Remark, Step};
use crate::claim::Claim;
use crate::probe::Answer;
use crate::scope::is_rule;
use crate::tree::{Basis, Binding, Value};
use dejavu_syntax::tree::{FormulaKind, Rule, Target, Term, Variable};
use std::iter;

/// A longer chain of macros and `@` is shown by its two ends.
const LONGEST_CHAIN: usize = 6;

impl Prover<'_, '_> {
    /// The reason for a macro call or an `@`.
    pub(super) fn inside(&self, claim: &Claim) -> Reason {
        let is_previous = |claim: &Claim| matches!(claim.formula.kind, FormulaKind::Previous(_));
        let mut chain: Vec<_> =
            iter::successors(self.unwrap(claim), |it| self.unwrap(it)).collect();
        let Some(last) = chain.pop() else {
            return Reason::Because(Vec::new(), Some(Remark::NoEvent));
        };
        let is_short = chain.len() < LONGEST_CHAIN;
        let next =
            chain.into_iter().find(|it| is_short && !(is_previous(claim) && is_previous(it)));
        Reason::Because(vec![next.unwrap_or(last)], None)
    }

    fn unwrap(&self, claim: &Claim) -> Option<Claim> {
        match (&claim.formula.kind, claim.formula.target()) {
            (FormulaKind::Previous(operand), _) if claim.to > 1 => {
                Some(claim.part(operand, claim.holds, claim.from.max(2) - 1..=claim.to - 1))
            }
            (_, Some(Target::Macro(body))) => Some(claim.operand(body, claim.holds)),
            _ => None,
        }
    }

    /// A recursive rule is explained where it last changed, and by induction from there on.
    pub(super) fn rule(&mut self, claim: &mut Claim, rule: &Rule) -> Step<Reason> {
        if !claim.is_closed() {
            return Ok(Reason::Leaf(Basis::Summary));
        }
        let bind = |(name, value): (&Variable, _)| Binding { variable: name.to_string(), value };
        let values: Vec<_> = rule.parameters.iter().zip(arguments(claim)).map(bind).collect();
        let body = Claim::new(&rule.body, claim.holds, claim.events(), &values);
        if !rule.body.parts().any(is_rule) {
            return Ok(Reason::Because(vec![body], None));
        }
        if self.calls.iter().any(|above| covers(above, claim)) {
            return Ok(Reason::Leaf(Basis::Induction));
        }
        match self.test(&claim.at(1..=claim.to))? {
            Answer::Holds => claim.from = 1,
            Answer::Fails { last, .. } => claim.from = last.event + 1,
            Answer::Unknown => {}
        }
        if self.calls.len() >= self.depth {
            return Ok(Reason::Leaf(Basis::Limit));
        }
        let (from, to) = (claim.from, claim.to);
        // `@` is false at the first event, as the rule's earlier values are here.
        let stretches = match (from, claim.holds) {
            (1, false) => vec![from..=to],
            _ => vec![from..=from, from + 1..=to],
        };
        let stretches = stretches.into_iter().filter(|events| !events.is_empty());
        Ok(Reason::Because(stretches.map(|events| body.at(events)).collect(), None))
    }
}

fn arguments(call: &Claim) -> impl Iterator<Item = Value> {
    call.formula.terms().into_iter().map(|term| match term {
        Term::Constant { text, .. } => Value::Text(text.clone()),
        Term::Variable(variable) => call.value(&variable.name).unwrap_or(&Value::Every).clone(),
    })
}

/// Whether one claim about a rule includes another, which ends earlier.
fn covers(above: &Claim, below: &Claim) -> bool {
    let (FormulaKind::Call { callee, .. }, FormulaKind::Call { callee: other, .. }) =
        (&above.formula.kind, &below.formula.kind)
    else {
        return false;
    };
    (&callee.name.text, above.holds) == (&other.name.text, below.holds)
        && arguments(above).eq(arguments(below))
        && above.from <= below.from
        && below.to < above.to
}

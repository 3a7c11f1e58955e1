//! Finds values for quantified variables.

use super::prover::{Prover, Reason, Step};
use crate::claim::{Claim, value_of};
use crate::probe::{Answer, Failure};
use crate::scope::Prefix;
use crate::tree::{Basis, Binding, Citation, Value};
use dejavu_syntax::ast::{FormulaKind, Quantifier};
use dejavu_syntax::tree::{Formula, Target};

impl Prover<'_, '_> {
    pub(super) fn quantifier(&mut self, claim: &Claim, kind: Quantifier) -> Step<Reason> {
        let hint = std::mem::take(&mut self.hint);
        let prefix = Prefix::of(kind, &claim.formula);
        let [body, matrix] = [prefix.body, prefix.matrix()].map(|p| claim.operand(p, claim.holds));
        if claim.holds == (kind == Quantifier::Forall) {
            let is_enough = prefix.confined.is_none() || matches!(self.test(&body)?, Answer::Holds);
            return Ok(Reason::Because(vec![if is_enough { body } else { matrix }], None));
        }
        if !claim.is_closed() {
            return Ok(Reason::Leaf(Basis::Summary));
        }
        // A value that is seen at the first event stays seen.
        let opposite = matrix.negated().at(claim.from..=claim.from);
        let Some(values) = self.counterexample(&opposite, hint)? else {
            return Ok(Reason::Leaf(Basis::Summary));
        };
        let witness = vec![body.pinned(&values)];
        if claim.is_single() {
            return Ok(Reason::Because(witness, None));
        }
        self.first_that_holds(vec![witness])
    }

    /// Completes `values` to a choice for all open variables for which `claim`, about one event,
    /// fails. A monitor reports only some of them at a time.
    pub(super) fn counterexample(
        &mut self,
        claim: &Claim,
        mut values: Vec<Binding>,
    ) -> Step<Option<Vec<Binding>>> {
        loop {
            let rest = claim.pinned(&values);
            if rest.is_closed() {
                return Ok(Some(values));
            }
            match self.test(&rest)? {
                Answer::Fails { last, .. } if !last.values.is_empty() => values.extend(last.values),
                // One at a time, since two unseen values may have to be the same.
                Answer::Fails { last: Failure { unseen: Some(variable), .. }, .. } => {
                    values.push(Binding { variable, value: rest.fresh_value() });
                }
                _ => return Ok(None),
            }
        }
    }

    /// Where only the values of the event could refute a claim, tests those alone. Its monitor then
    /// has nothing to remember about all the others.
    pub(super) fn test(&mut self, claim: &Claim) -> Step<Answer> {
        let mut given = Vec::new();
        if claim.from == claim.to && !claim.is_closed() {
            let event = self.passes.recording.cite(claim.to)?;
            let mut demands = Demands { claim, event: &event, given: &mut given };
            if !demands.are_met(&claim.formula, !claim.holds) {
                return Ok(Answer::Holds);
            }
        }
        let mut answer = self.passes.test(self.scope, &claim.pinned(&given))?;
        if let Answer::Fails { first, last } = &mut answer {
            first.values.extend(given.iter().cloned());
            last.values.extend(given);
        }
        Ok(answer)
    }
}

/// What a formula demands of the current event.
struct Demands<'a> {
    claim: &'a Claim,
    event: &'a Citation,
    /// The values that this forces on the open variables.
    given: &'a mut Vec<Binding>,
}

impl Demands<'_> {
    /// If not, `formula` cannot have this truth value.
    fn are_met(&mut self, formula: &Formula, truth: bool) -> bool {
        use FormulaKind::*;
        match (&formula.kind, formula.target(), truth) {
            (Not(operand), ..) => self.are_met(operand, !truth),
            (And(all), _, true) | (Or(all), _, false) => all.iter().all(|p| self.are_met(p, truth)),
            (Implies(p, q), _, false) => self.are_met(p, true) && self.are_met(q, false),
            (_, Some(Target::Macro(body)), _) => self.are_met(body, truth),
            (Call { callee, arguments }, Some(Target::Event(_)), true) => {
                if callee.name.text != self.event.name {
                    return false;
                }
                for (term, text) in arguments.iter().zip(&self.event.values) {
                    if let Some(variable) = term.variable().map(|it| &*it.name)
                        && self.claim.value(variable) == Some(&Value::Every)
                        && value_of(self.given, variable).is_none()
                    {
                        let value = Value::Text(text.clone());
                        self.given.push(Binding { variable: variable.into(), value });
                    }
                }
                true
            }
            _ => true,
        }
    }
}

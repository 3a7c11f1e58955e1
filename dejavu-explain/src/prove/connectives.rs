//! Picks the operands that decide.

use super::prover::{Prover, Reason, Step};
use crate::claim::Claim;
use crate::probe::Answer;
use crate::scope::is_local;
use crate::tree::Basis;
use dejavu_syntax::tree::FormulaKind;
use itertools::Itertools;

impl Prover<'_, '_> {
    pub(super) fn connective(&mut self, claim: &Claim) -> Step<Reason> {
        let (kind, operands) = (&claim.formula.kind, claim.formula.operands());
        if let FormulaKind::Iff(left, right) = kind {
            let pair = |it| vec![claim.operand(left, it), claim.operand(right, it == claim.holds)];
            return self.first_that_holds(vec![pair(true), pair(false)]);
        }
        let is_and = matches!(kind, FormulaKind::And(_));
        let parts = operands.iter().enumerate().map(|(at, operand)| {
            let is_premise = at == 0 && matches!(kind, FormulaKind::Implies(..));
            claim.operand(operand, claim.holds != is_premise)
        });
        if claim.holds == is_and {
            Ok(Reason::Because(parts.collect(), None))
        } else {
            self.first_that_holds(parts.map(|part| vec![part]).collect())
        }
    }

    /// Each alternative is a list of claims that would be a reason. Those that need only the last
    /// few events come first, being simpler to read and to test.
    pub(super) fn first_that_holds(&mut self, alternatives: Vec<Vec<Claim>>) -> Step<Reason> {
        let are_local = |all: &Vec<Claim>| all.iter().all(|it| is_local(&it.formula));
        let (local, others): (Vec<_>, Vec<_>) = alternatives.into_iter().partition(are_local);
        for stage in [local, others] {
            // Ask for every answer before stopping for any, so that one pass gives them all.
            let answers = stage.iter().flatten().map(|claim| self.test(claim)).collect_vec();
            let mut answers = answers.into_iter().collect::<Step<Vec<_>>>()?.into_iter();
            let mut case = None;
            for claims in stage {
                let answers = answers.by_ref().take(claims.len()).collect_vec();
                if answers.iter().all(|answer| matches!(answer, Answer::Holds)) {
                    return Ok(Reason::Because(claims, None));
                }
                let mut cases = claims.iter().zip(answers).filter_map(|pair| match pair {
                    // Formulas are commonly true of few values, so those are the cases to show.
                    (Claim { holds: false, .. }, Answer::Fails { last, .. }) => last.case(),
                    (claim, Answer::Fails { last, .. }) if claim.formula.event().is_none() => {
                        last.case().filter(|_| last.unseen.is_none())
                    }
                    _ => None,
                });
                case = case.or_else(|| cases.next());
            }
            if let Some(values) = case {
                return Ok(Reason::Case(values));
            }
        }
        Ok(Reason::Leaf(Basis::Summary))
    }
}

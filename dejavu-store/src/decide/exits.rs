//! The places where evaluation from left to right can end.

use dejavu_syntax::ast::FormulaKind;
use dejavu_syntax::tree::Formula;

/// A subformula and its truth value.
pub type Literal<'a> = (&'a Formula, bool);

pub struct Exit<'a> {
    /// What must be tested to know that evaluation ends here.
    pub path: Vec<Literal<'a>>,
    pub atom: Literal<'a>,
    /// How many operands had to be passed that could have settled the matter.
    pub depth: usize,
}

/// The ways for a formula to have a truth value, from left to right.
///
/// `is_known` says that it has that value whenever it is reached, which saves tests.
pub fn exits((formula, value): Literal<'_>, is_known: bool) -> Vec<Exit<'_>> {
    // Each connective is a conjunction, of these literals, or its negation.
    let (conjuncts, is_true): (Vec<Literal>, _) = match &formula.kind {
        FormulaKind::Not(operand) => return exits((operand, !value), is_known),
        FormulaKind::And(operands) => (operands.iter().map(|it| (it, true)).collect(), value),
        FormulaKind::Or(operands) => (operands.iter().map(|it| (it, false)).collect(), !value),
        FormulaKind::Implies(left, right) => (vec![(left, true), (right, false)], !value),
        _ => {
            let atom = (formula, value);
            return vec![Exit {
                path: Vec::from_iter((!is_known).then_some(atom)),
                atom,
                depth: 0,
            }];
        }
    };
    let mut all = Vec::new();
    for (at, &(operand, sign)) in conjuncts.iter().enumerate() {
        let (before, after) = (&conjuncts[..at], &conjuncts[at + 1..]);
        let is_operand_known = is_known && (is_true || after.is_empty());
        for Exit { path, atom, depth } in exits((operand, sign == is_true), is_operand_known) {
            if !is_true {
                all.push(Exit { path: [before, &path].concat(), atom, depth: depth + at });
            } else if depth > 0 || after.is_empty() {
                // All conjuncts are needed, so the one that had most to check is of most interest.
                let path = if is_known { path } else { [before, after, &path].concat() };
                all.push(Exit { path, atom, depth });
            }
        }
    }
    all
}

/// The number of operands at which evaluation could end.
pub fn atom_count(formula: &Formula) -> usize {
    use FormulaKind::*;
    match formula.kind {
        Not(_) | And(_) | Or(_) | Implies(..) => {
            formula.operands().into_iter().map(atom_count).sum()
        }
        _ => 1,
    }
}

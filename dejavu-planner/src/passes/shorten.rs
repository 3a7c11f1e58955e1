//! Shortens checks. What a dropped case has read stays stored, since checkpoints count on it.

use crate::plan::{Branch, Case, Condition, Op, Program, Witness, always_finds, constant_result};

pub fn checks(mut program: Program) -> Program {
    for op in program.steps_mut().flatten() {
        if let Op::Check { cases, .. } = op {
            *cases = merged(std::mem::take(cases)).into_iter().map(condensed).collect();
        }
    }
    program
}

/// Joins the searches for the same variables, and drops the cases after one that always applies.
fn merged(cases: Vec<Case>) -> Vec<Case> {
    let mut merged: Vec<Case> = Vec::new();
    for case in cases {
        match (merged.last_mut(), &case.witness) {
            (Some(Case { witness: Witness::Search(last), .. }), _) if always_finds(last) => break,
            (Some(Case { witness: Witness::Search(last), variables }), Witness::Search(search))
                if *variables == case.variables =>
            {
                last.extend_from_slice(search);
            }
            _ => merged.push(case),
        }
    }
    merged
}

/// A search that can have only one result is a condition on it.
fn condensed(mut case: Case) -> Case {
    if let Witness::Search(search) = &mut case.witness
        && let Some(result) = constant_result(search)
    {
        let found = vec![Branch::Found(result.to_vec())];
        *search = match Condition::finds(std::mem::take(search)) {
            Condition::Constant(true) => found,
            condition => vec![Branch::If(condition, found)],
        };
    }
    case
}

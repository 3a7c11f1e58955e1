//! Decision diagrams over a cone's latches, with operations that stop when the budget runs out.

use crate::machine::{Cone, Value};
use crate::{Budget, Cause, Decided};
use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};
use itertools::Itertools;
use std::cell::Cell;
use std::cmp::Reverse;

type Operation = fn(Option<bool>, Option<bool>) -> Option<bool>;

/// Each latch has three neighbouring variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Whether its clock, if it has one, has expired.
    Expired,
    Now,
    Next,
}

const ROLES: [Role; 3] = [Role::Expired, Role::Now, Role::Next];
/// The library numbers variables with 16 bits.
const MOST_LATCHES: usize = 20_000;
const CALLS_BETWEEN_CHECKS: usize = 1 << 12;
/// The library calls an operation about this often for each pair of nodes that it remembers.
const CALLS_PER_NODE: usize = 4;

pub struct Diagrams<'a> {
    pub budget: &'a Budget,
    pub variables: BddVariableSet,
    /// The latches in the order of their variables, and the inverse of that.
    order: Vec<usize>,
    rank: Vec<usize>,
}

impl<'a> Diagrams<'a> {
    /// The latches are grouped by the values of the `leading` sort first.
    pub fn new(cone: &Cone, leading: Option<usize>, budget: &'a Budget) -> Decided<Self> {
        if cone.latches.len() > MOST_LATCHES {
            return Err(Cause::Size.into());
        }
        let order = order(cone, leading);
        let rank = (0..order.len()).sorted_by_key(|&rank| order[rank]).collect();
        let variables = BddVariableSet::new_anonymous((ROLES.len() * order.len()) as u16);
        Ok(Self { budget, variables, order, rank })
    }

    pub fn variable(&self, latch: usize, role: Role) -> BddVariable {
        BddVariable::from_index(ROLES.len() * self.rank[latch] + role as usize)
    }

    pub fn literal(&self, latch: usize, role: Role) -> Bdd {
        self.variables.mk_var(self.variable(latch, role))
    }

    pub fn apply(&self, left: &Bdd, operation: Operation, right: &Bdd) -> Decided<Bdd> {
        self.metered(|meter| Bdd::binary_op(left, right, |a, b| meter(operation(a, b))))
    }

    /// The states that `relation` leads to from `states`. It sets the latches that are `changed`.
    pub fn image(&self, states: &Bdd, relation: &Bdd, changed: &[bool]) -> Decided<Bdd> {
        let role = |variable: BddVariable| ROLES[variable.to_index() % ROLES.len()];
        let is_dropped = |variable: BddVariable| match role(variable) {
            Role::Expired => true,
            Role::Now => changed[self.order[variable.to_index() / ROLES.len()]],
            Role::Next => false,
        };
        let image = self.metered(|meter| {
            let and = |a, b| meter(op_function::and(a, b));
            let or = |a, b| meter(op_function::or(a, b));
            Bdd::binary_op_nested(states, relation, is_dropped, and, or)
        })?;
        let mut nodes = image.to_nodes();
        for node in nodes.iter_mut().filter(|node| role(node.var) == Role::Next) {
            node.var = BddVariable::from_index(node.var.to_index() - 1);
        }
        Ok(Bdd::from_nodes(&nodes).expect("the variable before each of these was dropped"))
    }

    /// The library cannot interrupt an operation. So once the budget is spent, the meter answers
    /// "false" for every pair of nodes, which ends the operation at once with a result to discard.
    fn metered(
        &self,
        run: impl FnOnce(&dyn Fn(Option<bool>) -> Option<bool>) -> Bdd,
    ) -> Decided<Bdd> {
        let (calls, status) = (Cell::new(0), Cell::new(self.budget.check(0)));
        let result = run(&|answer| {
            calls.update(|calls| calls + 1);
            if calls.get() % CALLS_BETWEEN_CHECKS == 0 && status.get().is_ok() {
                status.set(self.budget.check(calls.get() / CALLS_PER_NODE));
            }
            if status.get().is_ok() { answer } else { Some(false) }
        });
        status.get().map(|()| result)
    }
}

/// The sorts that latches are about, from the most common one down.
pub fn sorts(cone: &Cone) -> Vec<usize> {
    let sorts = cone.latches.iter().flat_map(|latch| &latch.about).filter_map(|value| value.sort());
    let counts = sorts.counts().into_iter();
    counts.sorted_by_key(|&(sort, count)| (Reverse(count), sort)).map(|(sort, _)| sort).collect()
}

/// Choices come first. Latches about the same values stay together, as events change them together.
/// Later values come sooner, so that the least valuation of a set is about the first ones.
fn order(cone: &Cone, leading: Option<usize>) -> Vec<usize> {
    let sorts = leading.into_iter().chain(sorts(cone)).collect_vec();
    let rank = |value: &Value| sorts.iter().take_while(|&&sort| Some(sort) != value.sort()).count();
    let key = |&latch: &usize| {
        let latch = &cone.latches[latch];
        let about = latch.about.iter().map(|value| (rank(value), Reverse(*value)));
        (Reverse(latch.choice), about.sorted().collect_vec())
    };
    (0..cone.latches.len()).sorted_by_cached_key(key).collect()
}

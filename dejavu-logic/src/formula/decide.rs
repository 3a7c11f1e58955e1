//! Propositional reasoning, which takes atoms and quantified parts as unknowns.

use super::atom::Atom;
use super::node::{Formula, Kind};
use biodivine_lib_bdd::{Bdd, BddVariableSet, op_function};
use indexmap::IndexSet;

/// Beyond these sizes, a formula counts as satisfiable. That only costs an optimisation.
const MOST_UNKNOWNS: usize = 200;
const MOST_NODES: usize = 2000;

impl<A: Atom> Formula<A> {
    /// Whether this formula is certainly false.
    pub fn is_contradiction(&self) -> bool {
        let formula = self.simplified();
        let mut unknowns = IndexSet::new();
        // Where no unknown occurs twice, the simplifier has found any contradiction.
        if formula.collect_unknowns(&mut unknowns) == unknowns.len() {
            return formula.is(false);
        }
        unknowns.len() <= MOST_UNKNOWNS && {
            let variables = BddVariableSet::new_anonymous(unknowns.len() as u16);
            formula.diagram(&unknowns, &variables).is_some_and(|diagram| diagram.is_false())
        }
    }

    /// Whether the two formulas certainly agree.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        Self::xor(self.simplified(), other.simplified()).is_contradiction()
    }

    /// Returns the number of occurrences.
    fn collect_unknowns<'a>(&'a self, unknowns: &mut IndexSet<&'a Self>) -> usize {
        match self.kind() {
            Kind::True | Kind::Not(_) | Kind::And(_) | Kind::Iff(..) => {
                self.kind().operands().map(|operand| operand.collect_unknowns(unknowns)).sum()
            }
            Kind::Atom(..) | Kind::Exists(..) | Kind::Temporal(_) => {
                unknowns.insert(self);
                1
            }
        }
    }

    fn diagram(&self, unknowns: &IndexSet<&Self>, variables: &BddVariableSet) -> Option<Bdd> {
        let diagram = |operand: &Self| operand.diagram(unknowns, variables);
        match self.kind() {
            Kind::True => Some(variables.mk_true()),
            Kind::Not(operand) => Some(diagram(operand)?.into_not()),
            Kind::And(operands) => {
                operands[1..].iter().try_fold(diagram(&operands[0])?, |all, next| {
                    Bdd::binary_op_with_limit(MOST_NODES, &all, &diagram(next)?, op_function::and)
                })
            }
            Kind::Iff(a, b) => {
                Bdd::binary_op_with_limit(MOST_NODES, &diagram(a)?, &diagram(b)?, op_function::iff)
            }
            _ => Some(variables.mk_var(variables.variables()[unknowns.get_index_of(self)?])),
        }
    }
}

//! Compiles a formula whose variables all have values.

use super::compiler::{Compiled, Compiler, Goal, Scope, operand, operands, ordering, when};
use crate::plan::{Access, Branch, Condition, Key, Operand, RelationId, Rows};
use crate::storage::{Formula, Storage, Stored};
use dejavu_logic::{Atom, Kind, Term};
use itertools::Itertools;

impl Compiler<'_> {
    /// This fails only where an unseen value would have to be looked up in a set.
    pub fn condition(&mut self, formula: &Formula, scope: &Scope) -> Compiled<Condition> {
        Ok(match formula.kind() {
            Kind::True => Condition::ALWAYS,
            Kind::Not(operand) => !self.condition(operand, scope)?,
            Kind::And(conjuncts) => {
                let cheapest_first = conjuncts.iter().sorted_by_key(|conjunct| expense(conjunct));
                Condition::all(cheapest_first.map(|it| self.condition(it, scope)).try_collect()?)
            }
            Kind::Iff(left, right) => {
                Condition::iff(self.condition(left, scope)?, self.condition(right, scope)?)
            }
            Kind::Exists(variable, body) => {
                let body = body.pinned(*variable, &self.catalog.variables.copy(*variable).into());
                self.satisfiable(&body, scope)?
            }
            Kind::Atom(predicate, terms) => self.test(*predicate, terms, scope)?,
            Kind::Temporal(temporal) => match temporal.stage {},
        })
    }

    /// Whether some values of the variables outside `scope` satisfy `formula`.
    pub(super) fn satisfiable(&mut self, formula: &Formula, scope: &Scope) -> Compiled<Condition> {
        self.search(formula, &Goal::first(&[]), scope).map(Condition::finds)
    }

    fn test(&self, predicate: Stored, terms: &[Term], scope: &Scope) -> Compiled<Condition> {
        if predicate.is_equality() && terms.iter().any(Term::is_unseen) {
            return Ok(Condition::Constant(false));
        }
        let row = operands(terms, scope)?;
        Ok(match predicate {
            Stored::Compare(comparison) => {
                let (a, b) = (operand(&terms[0], scope)?, operand(&terms[1], scope)?);
                match ordering(comparison) {
                    Some(ordering) => Condition::Ordered(a, ordering, b),
                    None => Condition::Equal(a, b),
                }
            }
            Stored::HasPrevious => Condition::HasPrevious,
            Stored::PreviousWithin(bound) => Condition::PreviousWithin(bound),
            Stored::Row(relation) => Condition::Contains(relation, row),
            Stored::Gained(it) | Stored::Lost(it) if self.catalog[it].storage == Storage::Flag => {
                Condition::Changed(it)
            }
            Stored::Gained(table) => in_delta(table, Access::Gained, row, scope),
            Stored::Lost(table) => in_delta(table, Access::Lost, row, scope),
        })
    }
}

fn expense(formula: &Formula) -> (bool, bool) {
    let quantifies = formula.parts().any(|part| matches!(part.kind(), Kind::Exists(..)));
    (quantifies, formula.has(Stored::is_row))
}

fn in_delta(table: RelationId, access: Access, row: Vec<Operand>, scope: &Scope) -> Condition {
    let rows = Rows { table, access, key: Key::new([]), names: vec!["changed".into(); row.len()] };
    let equal = |(value, at)| Condition::Equal(Operand::Bound(at), value);
    let same =
        row.into_iter().zip(scope.len()..).map(equal).fold(Condition::ALWAYS, Condition::and);
    Condition::Finds(vec![Branch::For(rows, when(same, vec![Branch::Found(Vec::new())]))])
}

//! Compiles a formula into operations on sets. This works for every formula.

use super::compiler::{Compiled, Compiler, Scope, Unlistable, is_bound, operand, ordering};
use crate::plan::{Column, Connective, Derivation, RelationId, SetExpression, SetInput, SetQuery};
use crate::storage::{Entry, Formula, Population, Role, Storage, Stored};
use dejavu_logic::{Atom, Comparison, Kind, Term, Variable};
use dejavu_runtime::Slot;

struct SetCompiler<'a, 'b> {
    compiler: &'a mut Compiler<'b>,
    scope: &'a Scope,
    slots: Vec<Variable>,
    inputs: Vec<SetInput>,
}

impl Compiler<'_> {
    /// The set of values of `slots` that satisfy `formula`.
    pub fn set_query(
        &mut self,
        formula: &Formula,
        slots: &[Variable],
        scope: &Scope,
    ) -> Compiled<SetQuery> {
        let mut sets =
            SetCompiler { compiler: self, scope, slots: slots.to_vec(), inputs: Vec::new() };
        let result = sets.expression(&formula.simplified())?;
        Ok(SetQuery { inputs: sets.inputs, result })
    }

    /// Converting a whole table at each read would take too long, so a set follows its changes.
    fn mirror(&mut self, table: RelationId) -> RelationId {
        let entry = Entry::new(self.catalog[table].columns.clone(), Storage::Sets);
        let derivation = Some(Derivation::Mirror(table));
        self.catalog.find_or_add(Role::Mirror(table), || Entry { derivation, ..entry })
    }
}

impl SetCompiler<'_, '_> {
    fn expression(&mut self, formula: &Formula) -> Compiled<SetExpression> {
        Ok(match formula.kind() {
            Kind::True => SetExpression::Constant(true),
            _ if formula.is(false) => SetExpression::Constant(false),
            _ if is_bound(formula, self.scope) => {
                let condition = self.compiler.condition(formula, self.scope)?;
                self.input(SetInput::EverythingIf(condition))
            }
            Kind::Not(_) if is_union(formula) => {
                let disjuncts = formula
                    .disjuncts()
                    .iter()
                    .map(|d| self.expression(d))
                    .collect::<Compiled<Vec<_>>>()?;
                disjuncts
                    .into_iter()
                    .reduce(|a, b| combine(Connective::Or, a, b))
                    .ok_or(Unlistable)?
            }
            Kind::Not(operand) => SetExpression::Complement(Box::new(self.expression(operand)?)),
            Kind::And(conjuncts) => self.intersection(conjuncts)?,
            Kind::Iff(left, right) => {
                combine(Connective::Iff, self.expression(left)?, self.expression(right)?)
            }
            Kind::Exists(variable, body) => {
                self.slots.push(*variable);
                let body = self.expression(body)?;
                self.slots.pop();
                SetExpression::Exists(self.slots.len() as Slot, Box::new(body))
            }
            Kind::Atom(predicate, _) if predicate.is_ordering() => {
                self.intersection(formula.conjuncts())?
            }
            Kind::Atom(predicate, terms) => self.atom(*predicate, self.columns(terms)?)?,
            Kind::Temporal(temporal) => match temporal.stage {},
        })
    }

    /// Orderings come last, so that they test only the values that the other conjuncts allow.
    fn intersection(&mut self, conjuncts: &[Formula]) -> Compiled<SetExpression> {
        let as_ordering = |conjunct: &Formula| {
            let (predicate, terms) = conjunct.literal().0.as_atom()?;
            let ordering = ordering(predicate.comparison()?)?;
            (!is_bound(conjunct, self.scope)).then(|| (ordering, terms.to_vec()))
        };
        let mut conjuncts: Vec<_> =
            conjuncts.iter().map(|conjunct| (as_ordering(conjunct), conjunct)).collect();
        conjuncts.sort_by_key(|(ordering, conjunct)| (ordering.is_some(), !conjunct.literal().1));
        let mut set = SetExpression::Constant(true);
        for (comparison, conjunct) in conjuncts {
            let (positive, sign) = conjunct.literal();
            set = match comparison {
                Some((ordering, terms)) => {
                    let operands = self.columns(&terms)?.try_into().or(Err(Unlistable))?;
                    SetExpression::Filter { set: Box::new(set), operands, ordering, wanted: sign }
                }
                None if set == SetExpression::Constant(true) => self.expression(conjunct)?,
                None if sign || is_union(conjunct) => {
                    combine(Connective::And, set, self.expression(conjunct)?)
                }
                None => combine(Connective::Without, set, self.expression(positive)?),
            };
        }
        Ok(set)
    }

    fn atom(&mut self, predicate: Stored, columns: Vec<Column>) -> Compiled<SetExpression> {
        use Column::{Value, Variable};
        let input = match (predicate, columns.as_slice()) {
            (Stored::Compare(Comparison::Equal), [Variable(a), Variable(b)]) => {
                return Ok(SetExpression::Equal(*a, *b));
            }
            (
                Stored::Compare(Comparison::Equal),
                [Variable(slot), Value(value)] | [Value(value), Variable(slot)],
            ) => SetInput::Single(*slot, value.clone()),
            (Stored::Row(relation), _) => {
                let is_large =
                    self.compiler.catalog.population(predicate) > Some(Population::Transient);
                let reads_all = columns.iter().all(|column| matches!(column, Variable(_)));
                let is_mirrored = is_large && reads_all && !self.compiler.catalog.is_view(relation);
                SetInput::Select(
                    if is_mirrored { self.compiler.mirror(relation) } else { relation },
                    columns,
                )
            }
            _ => return Err(Unlistable),
        };
        Ok(self.input(input))
    }

    fn columns(&self, terms: &[Term]) -> Compiled<Vec<Column>> {
        let column =
            |term: &Term| match self.slots.iter().rposition(|&v| Some(v) == term.variable()) {
                Some(slot) => Ok(Column::Variable(slot as Slot)),
                None => operand(term, self.scope).map(Column::Value),
            };
        terms.iter().map(column).collect()
    }

    fn input(&mut self, input: SetInput) -> SetExpression {
        let position = self.inputs.iter().position(|known| *known == input).unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        });
        SetExpression::Input(position)
    }
}

fn combine(connective: Connective, left: SetExpression, right: SetExpression) -> SetExpression {
    SetExpression::Combine(connective, Box::new([left, right]))
}

/// Whether a formula is an `Or` that needs no complement.
fn is_union(formula: &Formula) -> bool {
    let disjuncts = formula.disjuncts();
    disjuncts.len() > 1 && disjuncts.iter().all(|disjunct| disjunct.literal().1)
}

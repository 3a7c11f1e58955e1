//! How each event can violate a property.

use super::events::{given_by_event, match_event, never_if_event};
use super::history::History;
use super::query::{Compiler, Goal};
use super::shapes::{Phase, Shapes, without_start};
use crate::formula::{Formula, Predicate, Variable};
use crate::lower::Property;
use crate::plan::{Case, Op, Witness};
use std::collections::{BTreeMap, BTreeSet};

/// One way to violate a property, over definitions.
#[derive(Clone)]
struct Violation {
    /// The variables to report.
    variables: Vec<Variable>,
    /// Whether the event gives their values, or a witness has to be found.
    is_given: bool,
    formula: Formula,
}

/// The violations of a property at each event that it names, and at `None`, any other.
pub(super) struct Checks {
    pub(super) property: usize,
    by_event: BTreeMap<Option<usize>, Vec<Violation>>,
}

impl Checks {
    pub(super) fn new(history: &mut History, index: usize, property: &Property) -> Self {
        let mut events = BTreeSet::from([None]);
        property.violation.map_atoms(|predicate, _| {
            events.insert(predicate.event());
            None
        });
        let by_event =
            events.into_iter().map(|event| (event, violations(history, property, event)));
        Self { property: index, by_event: by_event.collect() }
    }

    pub(super) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.by_event.values().flatten().map(|violation| &violation.formula)
    }

    /// The events for which the check may differ from that at `None`, `None` first.
    pub(super) fn steps(&self, history: &History) -> BTreeSet<Option<usize>> {
        let mut steps: BTreeSet<_> = self.by_event.keys().copied().collect();
        let unguarded = self.by_event[&None].iter().map(|violation| &violation.formula);
        // Storing a temporal operator can bring an event atom to the top.
        steps.extend(
            unguarded.clone().flat_map(Formula::atoms).map(|(predicate, _)| predicate.event()),
        );
        for definition in unguarded.flat_map(|formula| history.definitions_of(formula)) {
            steps.extend(history.steps_of(definition));
        }
        steps
    }

    /// Gives no op where the event cannot violate the property.
    pub(super) fn op(
        &self,
        shapes: &mut Shapes,
        event: Option<usize>,
        optimises: bool,
    ) -> Option<(Phase, Op)> {
        let violations = self.by_event.get(&event).unwrap_or(&self.by_event[&None]);
        // An invariant is best checked on the new state, where its view is up to date.
        let is_invariant = violations.iter().any(|violation| !violation.is_given)
            && violations
                .iter()
                .all(|violation| survives_writes(shapes.history, &violation.formula, event));
        let phase = if is_invariant { Phase::AfterWrites } else { Phase::BeforeWrites };
        let mut cases = Vec::new();
        for Violation { variables, formula, .. } in violations {
            let formula = match phase {
                Phase::AfterWrites => shapes.lay_out_check(
                    &formula.map_atoms(|p, terms| match_event(p, terms, event)),
                    phase,
                ),
                Phase::BeforeWrites => {
                    let formula = shapes.history.at(formula, event);
                    without_start(&shapes.lay_out_check(&formula, phase))
                }
            };
            let names =
                variables.iter().map(|&v| shapes.history.variables.name(v).into()).collect();
            let mut compiler =
                Compiler::new(shapes.catalog, &mut shapes.history.variables, optimises);
            let witness = match compiler.search(&formula, &Goal::first(variables), &[]) {
                Some(search) if search.is_empty() => continue,
                Some(search) => Witness::Search(search),
                None => Witness::Set(
                    compiler
                        .set_query(&formula, variables, &[])
                        .expect("a check has no unseen terms"),
                ),
            };
            cases.push(Case { variables: names, witness });
        }
        (!cases.is_empty()).then_some((phase, Op::Check { property: self.property, cases }))
    }
}

fn violations(history: &mut History, property: &Property, event: Option<usize>) -> Vec<Violation> {
    let possible = property
        .violation
        .map_atoms(|predicate, _| never_if_event(predicate).filter(|_| predicate.event() != event));
    let mut violations: Vec<_> = (possible.disjuncts().into_iter())
        .map(|disjunct| {
            let given = given_by_event(&disjunct).unwrap_or_default();
            let is_reported = |variable: &&Variable| given.is_empty() || given.contains(variable);
            let (variables, others): (Vec<_>, Vec<_>) =
                property.outer.iter().partition(is_reported);
            let formula = history.store(&Formula::exists_all(&others, disjunct));
            Violation { variables, is_given: !given.is_empty(), formula }
        })
        .collect();
    violations.sort_by_key(|violation| !violation.is_given);
    violations
}

/// Whether the old values that `formula` reads are still there after the event's writes.
fn survives_writes(history: &mut History, formula: &Formula, event: Option<usize>) -> bool {
    formula.atoms().all(|(predicate, _)| match predicate {
        Predicate::Old(definition) => {
            history.next(definition, event).is_equivalent(&history.old(definition))
        }
        _ => true,
    })
}

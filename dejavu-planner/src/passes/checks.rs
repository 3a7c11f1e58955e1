//! What each kind of event has to read to find a violation.

use super::groups::Group;
use crate::history::{ByEvent, Defined, EventKind, History, Violation, Violations, for_event};
use crate::plan::{Access, Branch, Case, Moment, Op, Search, Witness, constant_result};
use crate::query::{Compiler, Goal, Unlistable};
use crate::storage::{Catalog, Shapes};
use crate::strategy::Layouts;

/// The check of one property, at each kind of event that can violate it.
pub struct Checks {
    pub property: usize,
    pub by_event: ByEvent<Option<Op>>,
}

impl Checks {
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.by_event.values().flatten()
    }
}

pub fn compile(
    group: &Group,
    shapes: &Shapes,
    layouts: Layouts,
    catalog: &mut Catalog,
) -> Vec<Checks> {
    let checks = |violations: &Violations| {
        let at = |event| (event, check(violations, event, shapes, layouts, catalog));
        let by_event = violations.events(shapes.history).into_iter().map(at).collect();
        Checks { property: violations.property, by_event }
    };
    group.violations.iter().map(checks).collect()
}

fn check(
    Violations { property, by_event, .. }: &Violations,
    event: EventKind,
    shapes: &Shapes,
    layouts: Layouts,
    catalog: &mut Catalog,
) -> Option<Op> {
    let violations = for_event(by_event, event);
    // An invariant is best checked on the new state, where its view is up to date.
    let is_invariant = violations.iter().any(|violation| !violation.is_given)
        && violations.iter().all(|violation| survives_writes(violation, event, shapes.history));
    let moment = if is_invariant { Moment::AfterWrites } else { Moment::BeforeWrites };
    let mut cases = Vec::new();
    for Violation { variables, formula, .. } in violations {
        let formula = shapes.check_at(catalog, formula, (event, moment));
        let names = variables.iter().map(|&it| catalog.variables.name(it).into()).collect();
        let mut compiler = Compiler::new(catalog, layouts.optimises());
        let witness = match compiler.search(&formula, &Goal::first(variables), &[]) {
            Ok(search) if search.is_empty() => continue,
            Ok(search) => Witness::Search(in_fixed_order(search)),
            Err(Unlistable) => Witness::Set(
                compiler.set_query(&formula, variables, &[]).expect("a check has no unseen terms"),
            ),
        };
        cases.push(Case { variables: names, witness });
    }
    (!cases.is_empty()).then_some(Op::Check { property: *property, moment, cases })
}

/// Whether the old values that a violation reads are still there after the event's writes.
fn survives_writes(violation: &Violation, event: EventKind, history: &History) -> bool {
    violation.formula.atoms().all(|(predicate, _)| match predicate {
        Defined::Old(it) => history.next(it, event).is_equivalent(&history.old(it)),
        _ => true,
    })
}

/// The order of an index follows from its history, which a checkpoint does not keep. So a loop whose
/// order decides what is reported runs over sorted rows.
fn in_fixed_order(search: Search) -> Search {
    let sorted = |branch| match branch {
        Branch::If(condition, body) => Branch::If(condition, in_fixed_order(body)),
        Branch::For(mut rows, body) if constant_result(&body).is_none() => {
            if rows.access == Access::Index {
                rows.access = Access::Sorted;
            }
            Branch::For(rows, in_fixed_order(body))
        }
        Branch::For(..) | Branch::Found(_) => branch,
    };
    search.into_iter().map(sorted).collect()
}

//! Joins the drafts of all groups into one program.

use super::draft::Draft;
use super::labels::Labeller;
use super::{needs, schedule, sleep};
use crate::history::{EventKind, History};
use crate::plan::{Condition, Event, IdleTask, Program, Relation, RelationId};
use crate::query::Compiler;
use crate::storage::{Catalog, Formula, Population, Role, Storage, Stored};
use crate::strategy::{Layouts, Strategy};
use dejavu_logic::{Core, Leaf, Predicate};
use dejavu_runtime::Type;
use std::collections::BTreeMap;

/// Up to this many idle tasks, running all is cheaper than keeping an agenda.
const MOST_TASKS_AWAKE: usize = 4;

pub fn program(
    core: &Core,
    mut drafts: Vec<Draft>,
    history: &History,
    &Strategy { edition, layouts, .. }: &Strategy,
    mut catalog: Catalog,
) -> Program {
    let mut events: Vec<_> = core.numbers.iter().map(|it| event(it, &mut catalog)).collect();
    let tasks = drafts.iter().filter(|draft| !draft.steps[&EventKind::Other].is_empty()).count();
    let has_agenda = tasks > if let Layouts::Mixed(_) = layouts { 0 } else { MOST_TASKS_AWAKE };
    let mut idle_tasks = Vec::new();
    for draft in &mut drafts {
        let task = idle_tasks.len();
        for (event, mut ops) in std::mem::take(&mut draft.steps) {
            match event {
                EventKind::Other if ops.is_empty() => {}
                EventKind::Other => {
                    ops.extend(has_agenda.then(|| sleep::op(task, &draft.work, &draft.layouts)));
                    let properties = draft.work.checks.iter().map(|it| it.property).collect();
                    idle_tasks.push(IdleTask { properties, ops });
                }
                EventKind::Named(event) => {
                    events[event].ops.extend(ops);
                    events[event].concerns.extend(task..idle_tasks.len());
                }
            }
        }
    }
    let loading = |draft: &Draft| schedule::refreshes(|_| true, &draft.work.derivations);
    Program {
        signature: core.signature.clone(),
        storage: storage(edition, core, &drafts, history, &catalog),
        properties: core.properties.iter().map(|it| (it.text.clone(), it.line)).collect(),
        derivation: drafts.iter().flat_map(loading).collect(),
        relations: relations(core, &drafts, history, &catalog),
        events,
        idle_tasks,
        has_agenda,
        locals: catalog.locals,
    }
}

/// An event with its checks for numbers, and no ops yet.
fn event(numbers: &[dejavu_logic::Formula<Predicate>], catalog: &mut Catalog) -> Event {
    let conditions = numbers.iter().map(|when| {
        let when = when.translate(&mut |leaf| match leaf {
            Leaf::Atom(Predicate::Compare(it), terms) => {
                Formula::atom(Stored::Compare(it), terms.into())
            }
            _ => unreachable!("an event matches an atom by equalities alone"),
        });
        Compiler::new(catalog, false).condition(&when, &[]).unwrap_or(Condition::ALWAYS)
    });
    let numbers = conditions.enumerate().filter(|(_, when)| *when != Condition::Constant(false));
    Event { numbers: numbers.collect(), ..Event::default() }
}

fn storage(
    edition: u32,
    core: &Core,
    drafts: &[Draft],
    history: &History,
    catalog: &Catalog,
) -> dejavu_runtime::Storage {
    let mut keys: Vec<_> =
        core.properties.iter().map(|property| (property.fingerprint, 0)).collect();
    for Draft { work, .. } in drafts {
        work.checks
            .iter()
            .for_each(|it| keys[it.property].1 = needs::hash(it, work, history, catalog));
    }
    dejavu_runtime::Storage::new(edition, &keys)
}

fn relations(
    core: &Core,
    drafts: &[Draft],
    history: &History,
    catalog: &Catalog,
) -> BTreeMap<RelationId, Relation> {
    let shapes =
        drafts.iter().flat_map(|draft| &draft.shapes.of).map(|(id, it)| (*id, it)).collect();
    let mut labeller = Labeller::new(history, catalog, shapes, &core.signature);
    for checks in drafts.iter().flat_map(|draft| &draft.work.checks) {
        labeller.name_violations(checks);
    }
    let mut relations = BTreeMap::new();
    for (draft, (&id, layout)) in
        drafts.iter().flat_map(|it| it.layouts.iter().map(move |layout| (it, layout)))
    {
        let stamp = catalog[id].columns.iter().position(|&it| catalog.variables.is_step(it));
        let is_step = |&column| catalog.variables.is_step(column) && !layout.holds_sets();
        let types =
            catalog[id].columns.iter().map(|it| if is_step(it) { Type::Step } else { Type::Text });
        let window = if let Role::Expired(window) = catalog.role(id) { *window } else { id };
        let relation = Relation {
            name: labeller.name(id),
            columns: labeller.column_names(id),
            types: types.collect(),
            formula: labeller.formula(id),
            exceptions_to: labeller.exceptions_to(id),
            line: catalog.definition(window).map(|definition| history[definition].line),
            layout: layout.clone(),
            has_few_rows: catalog[id].storage == Storage::Table(Population::Transient),
            stamp,
            key: catalog.role(id).key(history),
            derivation: draft.work.derivations.get(&id).cloned(),
        };
        relations.insert(id, relation);
    }
    relations
}

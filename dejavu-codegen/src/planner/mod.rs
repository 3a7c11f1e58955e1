//! From the core formula to the plan. All the cleverness of the compiler is here.
//!
//! `history` turns temporal operators into definitions, and `shapes` splits those into finite
//! tables. For each event, `checks` and `updates` then say what to read and write, `query`
//! compiles that into loops, and `schedule` puts it in order.

mod catalog;
mod checks;
mod component;
mod draft;
mod events;
mod history;
mod labels;
mod layouts;
mod query;
mod rest;
mod schedule;
mod shapes;
mod stamps;
mod updates;

use crate::lower::Core;
use crate::plan::{Condition, Event, Idler, Op, Plan, Relation};
use catalog::{Catalog, Population, Role, Storage};
use checks::Checks;
use component::Component;
use dejavu_runtime::{EventSignature, Signature};
use dejavu_syntax::{Diagnostic, Spec};
use history::History;
use labels::Labeller;
use query::Compiler;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// Up to this many idlers, running all is cheaper than keeping an agenda.
const MOST_IDLERS_AWAKE: usize = 4;

/// Which layouts the planner may use. All but `Best` exist so that tests can compare them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layouts {
    Best,
    /// Tables where they are possible, without views and rankings.
    Tables,
    /// A set for each key.
    KeyedSets,
    /// One BDD for each relation.
    SingleSets,
    /// Any of these for each relation, chosen by a seed, and always an agenda.
    Mixed(u64),
}

/// The best layout that one definition may have.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rung {
    Tables,
    KeyedSets,
    SingleSet,
}

impl Layouts {
    fn optimises(self) -> bool {
        matches!(self, Self::Best | Self::Mixed(_))
    }

    fn rung(self, definition: usize) -> Rung {
        match self {
            Self::Best | Self::Tables => Rung::Tables,
            Self::KeyedSets => Rung::KeyedSets,
            Self::SingleSets => Rung::SingleSet,
            Self::Mixed(seed) => {
                let roll = foldhash::quality::FixedState::with_seed(seed).hash_one(definition);
                [Rung::Tables, Rung::Tables, Rung::KeyedSets, Rung::SingleSet][roll as usize % 4]
            }
        }
    }
}

pub(crate) fn plan(spec: &Spec, core: &Core, layouts: Layouts) -> Result<Plan, Diagnostic> {
    let (mut history, mut catalog) = (History::new(core, layouts.optimises()), Catalog::default());
    let mut identifiers = crate::names::UniqueNames::default();
    let mut plan = Plan {
        signature: signature(spec),
        property_texts: spec.properties.iter().map(|p| spec.text(p.span).to_owned()).collect(),
        property_identifiers: spec
            .properties
            .iter()
            .map(|p| identifiers.claim(&p.name.text))
            .collect(),
        locals: 0,
        numbers_steps: false,
        relations: BTreeMap::new(),
        has_agenda: false,
        derivation: Vec::new(),
        events: (core.ordered.iter())
            .map(|ordered| event(ordered, &mut history, &mut catalog))
            .collect(),
        idlers: Vec::new(),
    };
    let (mut stored, mut derivations, mut shapes) =
        (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    let mut rests = Vec::new();
    for component in components(spec, core, &mut history)? {
        let mut draft = component.plan(&mut history, &mut catalog, layouts);
        let properties: Vec<_> = component.checks.iter().map(|checks| checks.property).collect();
        check_size(spec, properties[0], &history)?;
        let idle = draft.steps.remove(&None).filter(|ops| !ops.is_empty());
        for (event, ops) in draft.steps.into_iter().filter_map(|(event, ops)| Some((event?, ops))) {
            plan.events[event].ops.extend(ops);
            plan.events[event].concerns.extend(idle.is_some().then_some(plan.idlers.len()));
        }
        if let Some(ops) = idle {
            rests.push(Op::Rest {
                idler: plan.idlers.len(),
                busy: draft.busy,
                windows: draft.windows,
            });
            plan.idlers.push(Idler { properties, ops });
        }
        stored.extend(draft.layouts);
        plan.derivation.extend(schedule::refreshes_after(|_| true, &draft.derivations));
        derivations.extend(draft.derivations);
        shapes.extend(draft.shapes);
    }
    plan.has_agenda =
        rests.len() > if let Layouts::Mixed(_) = layouts { 0 } else { MOST_IDLERS_AWAKE };
    if plan.has_agenda {
        plan.idlers.iter_mut().zip(rests).for_each(|(idler, rest)| idler.ops.push(rest));
    }
    let mut labeller = Labeller::new(&history, &catalog, &shapes, &plan.signature);
    let relations = stored.into_iter().map(|(id, layout)| {
        let (name, columns, formula) =
            (labeller.name(id), labeller.column_names(id), labeller.formula(id));
        let has_few_rows = catalog[id].storage == Storage::Table(Population::Transient);
        (
            id,
            Relation {
                name,
                columns,
                formula,
                layout,
                has_few_rows,
                stamp: catalog[id]
                    .columns
                    .iter()
                    .position(|&column| history.variables.is_step(column)),
                is_saved: matches!(catalog.role(id), Role::Part(..) | Role::Sets(_)),
                derivation: derivations.remove(&id),
            },
        )
    });
    let numbers_steps = history.variables.has_steps();
    Ok(Plan { relations: relations.collect(), locals: catalog.locals, numbers_steps, ..plan })
}

fn signature(spec: &Spec) -> Signature {
    let event = |head: &dejavu_syntax::ast::Head| EventSignature {
        name: head.name.text.as_str().into(),
        parameters: head.parameters.iter().map(|name| name.text.as_str().into()).collect(),
    };
    Signature {
        events: spec.events.iter().map(event).collect(),
        properties: spec
            .properties
            .iter()
            .map(|property| property.name.text.as_str().into())
            .collect(),
        mentions: spec.properties.iter().map(|property| spec.events_of(property)).collect(),
        time_bound: spec.first_time_bound().map(|(text, line)| (text.into(), line)),
        fingerprint: spec.fingerprint(),
    }
}

/// An event with its checks for numbers, and no ops yet.
fn event(
    ordered: &[crate::formula::Formula],
    history: &mut History,
    catalog: &mut Catalog,
) -> Event {
    let mut compiler = Compiler::new(catalog, &mut history.variables, false);
    let numbers =
        ordered.iter().map(|when| compiler.condition(when, &[]).unwrap_or(Condition::ALWAYS));
    let numbers = numbers.enumerate().filter(|(_, when)| *when != Condition::Constant(false));
    Event { numbers: numbers.collect(), ..Event::default() }
}

/// Groups the properties that share definitions, in the order of the spec.
fn components(
    spec: &Spec,
    core: &Core,
    history: &mut History,
) -> Result<Vec<Component>, Diagnostic> {
    let mut components: Vec<Component> = Vec::new();
    for (index, property) in core.properties.iter().enumerate() {
        let checks = Checks::new(history, index, property);
        check_size(spec, index, history)?;
        let definitions =
            checks.formulas().flat_map(|formula| history.definitions_of(formula)).collect();
        let mut merged = Component { checks: vec![checks], definitions };
        let shared = merged.definitions.clone();
        for other in components.extract_if(.., |other| !other.definitions.is_disjoint(&shared)) {
            merged.checks.extend(other.checks);
            merged.definitions.extend(other.definitions);
        }
        merged.checks.sort_by_key(|checks| checks.property);
        components.push(merged);
    }
    components.sort_by_key(|component| component.checks[0].property);
    Ok(components)
}

fn check_size(spec: &Spec, property: usize, history: &History) -> Result<(), Diagnostic> {
    if !history.overflowed {
        return Ok(());
    }
    Err(Diagnostic::error(format!("a formula grows past {} parts when it is compiled", history.size_limit))
        .label(spec.properties[property].name.span, "in this property, or one that shares state with it")
        .hint("nest fewer time bounds and comparisons under temporal operators, or call large rules less often"))
}

//! The passes, in order. Each takes the results of earlier ones and gives its own. All that they share
//! is the [`Catalog`], which hands out names.

use crate::history::{self, DefinitionId, History};
use crate::passes::draft::Draft;
use crate::passes::groups::{self, Group};
use crate::passes::updates::{self, Infinite};
use crate::passes::{assemble, checks, indexes, prune, schedule, sets, shorten, types};
use crate::plan::Plan;
use crate::storage::{self, Catalog};
use crate::strategy::{Layouts, Strategy};
use dejavu_logic::{Core, lower};
use dejavu_syntax::tree::Property;
use dejavu_syntax::{Diagnostic, Spec};
use std::collections::BTreeSet;

pub fn plan(core: &Core, strategy: &Strategy) -> Result<Plan, Diagnostic> {
    let (history, violations, variables) = history::define(core, strategy.layouts.optimises())?;
    let (mut catalog, mut drafts) = (Catalog::new(variables), Vec::new());
    for group in groups::by_shared_state(violations) {
        drafts.push(sets::choose(&group, &history, strategy, |as_sets| {
            draft(&group, as_sets, &history, strategy.layouts, &mut catalog)
        }));
        history.check_size(&core.properties[group.violations[0].property])?;
    }
    let program = assemble::program(core, drafts, &history, strategy, catalog);
    let program = shorten::checks(program);
    let program = types::assign(program);
    Plan::verify(program).map_err(internal_error)
}

/// Plans one group of properties, with the definitions `as_sets` as sets and all others in tables.
fn draft<'a>(
    group: &Group,
    as_sets: &BTreeSet<DefinitionId>,
    history: &'a History,
    layouts: Layouts,
    catalog: &mut Catalog,
) -> Result<Draft<'a>, Infinite> {
    let shapes = storage::decompose(history, &group.definitions, as_sets, catalog);
    let updates = updates::compile(&shapes, layouts, catalog)?;
    let checks = checks::compile(group, &shapes, layouts, catalog);
    let work = prune::keep_what_is_read(checks, updates, history, catalog);
    let layouts = indexes::choose(&work, catalog);
    let steps = schedule::order(&work, catalog);
    Ok(Draft::new(shapes, work, layouts, steps, catalog))
}

/// Plans a spec, or says why it cannot be evaluated.
pub fn compile(spec: &Spec) -> Result<Plan, Vec<Diagnostic>> {
    compile_with(spec, &Strategy::default())
}

pub fn compile_with(spec: &Spec, strategy: &Strategy) -> Result<Plan, Vec<Diagnostic>> {
    plan(&lower(spec, &spec.properties)?, strategy).map_err(|error| vec![error])
}

/// Plans properties that were made from parts of the spec's.
pub fn compile_properties(spec: &Spec, properties: &[Property]) -> Result<Plan, Vec<Diagnostic>> {
    plan(&lower(spec, properties)?, &Strategy::default()).map_err(|error| vec![error])
}

fn internal_error(fault: String) -> Diagnostic {
    Diagnostic::error(format!("the planner has made a faulty plan: {fault}"))
        .hint("this is a bug in dejavu, and no fault of the spec; please report it with the spec")
}

//! Plans a spec so that its monitor can take up a snapshot.

use crate::pipeline::compile_with;
use crate::plan::Plan;
use crate::strategy::{STORAGE_EDITION, Strategy};
use dejavu_runtime::snapshot::read_manifest;
use dejavu_syntax::Spec;
use std::io::Read;

/// A plan that stores the properties as the snapshot does. It is the `ordinary` one if that does, or if
/// none does: loading the snapshot then says what is wrong.
pub fn plan_for_snapshot(snapshot: impl Read, spec: &Spec, ordinary: Plan) -> Plan {
    let Ok(manifest) = read_manifest(snapshot) else { return ordinary };
    let suits = |plan: &Plan| manifest.origins(&plan.signature, &plan.storage).is_ok();
    if suits(&ordinary) {
        return ordinary;
    }
    let old_rules = Strategy { edition: manifest.edition.min(STORAGE_EDITION), ..<_>::default() };
    let saved = manifest.relations.iter().copied().collect();
    let old_layouts = Strategy { saved, ..old_rules.clone() };
    let has_old_rules = old_rules.edition != ordinary.storage.edition;
    let strategies = has_old_rules.then_some(old_rules).into_iter().chain([old_layouts]);
    strategies
        .filter_map(|strategy| compile_with(spec, &strategy).ok())
        .find(suits)
        .unwrap_or(ordinary)
}

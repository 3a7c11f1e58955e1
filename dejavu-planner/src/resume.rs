//! Plans a spec so that its monitor can take up a snapshot.

use crate::pipeline::compile_with;
use crate::plan::Plan;
use crate::strategy::{STORAGE_EDITION, Strategy};
use dejavu_runtime::snapshot::Manifest;
use dejavu_syntax::Spec;

/// A plan that stores the properties as the snapshot does, if the `ordinary` one does not and there is
/// one. Loading the snapshot says what is wrong with a plan that does not suit it.
pub fn replan_for(manifest: &Manifest, spec: &Spec, ordinary: &Plan) -> Option<Plan> {
    let suits = |plan: &Plan| manifest.origins(&plan.signature, &plan.storage).is_ok();
    if suits(ordinary) {
        return None;
    }
    let old_rules = Strategy { edition: manifest.edition.min(STORAGE_EDITION), ..<_>::default() };
    let saved = manifest.relations.iter().copied().collect();
    let old_layouts = Strategy { saved, ..old_rules.clone() };
    let has_old_rules = old_rules.edition != ordinary.storage.edition;
    let strategies = has_old_rules.then_some(old_rules).into_iter().chain([old_layouts]);
    strategies.filter_map(|strategy| compile_with(spec, &strategy).ok()).find(suits)
}

//! Groups the properties that share state. Groups are planned apart, and an event runs only those that
//! mention it.

use crate::history::{DefinitionId, Violations};
use std::collections::BTreeSet;

/// Properties that share no definition with any others, in the order of the spec.
pub struct Group {
    pub violations: Vec<Violations>,
    pub definitions: BTreeSet<DefinitionId>,
}

pub fn by_shared_state(properties: Vec<Violations>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for property in properties {
        let shared = property.definitions.clone();
        let mut merged = Group { violations: vec![property], definitions: shared.clone() };
        for mut other in groups.extract_if(.., |other| !other.definitions.is_disjoint(&shared)) {
            merged.violations.append(&mut other.violations);
            merged.definitions.append(&mut other.definitions);
        }
        merged.violations.sort_by_key(|violations| violations.property);
        groups.push(merged);
    }
    groups.sort_by_key(|group| group.violations[0].property);
    groups
}

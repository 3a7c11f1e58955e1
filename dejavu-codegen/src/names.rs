//! Rust identifiers for the names in a spec.

use dejavu_runtime::Signature;
use foldhash::HashSet;
use heck::ToSnakeCase;
use itertools::Itertools;
use std::cmp::Reverse;

/// Hands out snake-case identifiers, each at most once and none a keyword.
#[derive(Clone, Default)]
pub struct UniqueNames(HashSet<String>);

impl UniqueNames {
    pub fn besides(reserved: &[&str]) -> Self {
        Self(reserved.iter().map(|&name| name.to_owned()).collect())
    }

    pub fn claim(&mut self, wanted: &str) -> String {
        let mut stem = deunicode::deunicode(wanted)
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
            .to_snake_case();
        if !stem.starts_with(|c: char| c.is_ascii_lowercase()) {
            stem.insert(0, 'v');
        }
        if stem == "gen" || syn::parse_str::<syn::Ident>(&stem).is_err() {
            stem.push('_');
        }
        let numbered = (2..).map(|number| format!("{}_{number}", stem.trim_end_matches('_')));
        let mut candidates = std::iter::once(stem.clone()).chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }

    pub(crate) fn release(&mut self, name: &str) {
        self.0.remove(name);
    }
}

/// The method for each event. Where two names collide, lower case wins and not the order of the
/// spec, so that moving a declaration cannot swap two methods under their callers.
pub(crate) fn event_methods(signature: &Signature) -> Vec<String> {
    let mut names = UniqueNames::besides(&["on", "on_other_event"]);
    let mut methods = vec![String::new(); signature.events.len()];
    for (at, event) in
        signature.events.iter().enumerate().sorted_by_key(|(_, event)| Reverse(&event.name))
    {
        methods[at] = names.claim(&format!("on_{}", event.name));
    }
    methods
}

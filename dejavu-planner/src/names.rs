//! Identifiers for the names in a spec.

use foldhash::HashSet;
use heck::ToSnakeCase;

pub const RUST_KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return self static struct super trait true try type typeof unsafe unsized use virtual where \
    while yield";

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
        if RUST_KEYWORDS.split(' ').any(|keyword| keyword == stem) {
            stem.push('_');
        }
        let numbered = (2..).map(|number| format!("{}_{number}", stem.trim_end_matches('_')));
        let mut candidates = std::iter::once(stem.clone()).chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.0.contains(name)
    }

    pub fn release(&mut self, name: &str) {
        self.0.remove(name);
    }
}

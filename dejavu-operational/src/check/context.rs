//! What the checks of all clauses share.

use dejavu_syntax::Spec;
use dejavu_syntax::ast::{Head, Span};
use foldhash::HashMap;

pub struct Context<'a> {
    source: &'a str,
    line_ends: Vec<usize>,
    pub spec: &'a Spec,
    pub events: HashMap<&'a str, &'a Head>,
}

impl<'a> Context<'a> {
    pub fn new(source: &'a str, spec: &'a Spec) -> Self {
        let events = spec.events.iter().map(|event| (event.name.text.as_str(), event)).collect();
        let line_ends = source.match_indices('\n').map(|(at, _)| at).collect();
        Self { source, line_ends, spec, events }
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source[span.start..span.end]
    }

    pub fn line(&self, span: Span) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }
}

/// `1 key`, `2 keys`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Like collecting into an `Option`, but every item gets its turn to report.
pub fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

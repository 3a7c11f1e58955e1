//! What a monitor tells about its spec.

use crate::value::Text;

/// The outside of a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub events: Vec<EventSignature>,
    pub properties: Vec<Text>,
    /// For each property, the positions in `events` of those that it mentions.
    pub mentions: Vec<Vec<usize>>,
    /// The first time bound, such as `P[<=5]`, and its line in the spec. With one, events need times.
    pub time_bound: Option<(Text, usize)>,
    /// Identifies the spec, whatever its comments and layout.
    pub fingerprint: u64,
}

impl Signature {
    pub fn new(
        events: &[(&str, &[&str])],
        properties: &[Property],
        time_bound: Option<(&str, usize)>,
        fingerprint: u64,
    ) -> Self {
        Self {
            events: events.iter().map(|(name, names)| EventSignature::new(name, names)).collect(),
            properties: properties.iter().map(|property| property.name.into()).collect(),
            mentions: properties.iter().map(|property| property.events.into()).collect(),
            time_bound: time_bound.map(|(text, line)| (text.into(), line)),
            fingerprint,
        }
    }
}

/// A property of the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property<'a> {
    /// Its position in the spec, from 0.
    pub index: usize,
    pub name: &'a str,
    /// The events that it mentions, by position in the spec.
    pub events: &'a [usize],
}

/// An event's name and parameter names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventSignature {
    pub name: Text,
    pub parameters: Vec<Text>,
}

impl EventSignature {
    pub fn new(name: &str, parameters: &[&str]) -> Self {
        Self { name: name.into(), parameters: parameters.iter().map(|&p| p.into()).collect() }
    }
}

/// How a monitor keeps its history. A saved state suits any monitor that agrees on this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Storage {
    /// The edition of the planner's storage rules.
    pub edition: u32,
    pub properties: Vec<PropertyKeys>,
}

/// What identifies a property in a saved state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PropertyKeys {
    /// A hash of what it says, under any name.
    pub meaning: u64,
    /// A hash of the saved relations that it depends on, and of how much of each it needs.
    pub storage: u64,
}

impl Storage {
    pub fn new(edition: u32, properties: &[(u64, u64)]) -> Self {
        let keys = |&(meaning, storage)| PropertyKeys { meaning, storage };
        Self { edition, properties: properties.iter().map(keys).collect() }
    }
}

//! How much of the spec a trace has exercised, and which names may be to blame.

use crate::error::Error;
use crate::escape::printable;
use crate::options::TraceOptions;
use crate::summary::{EventCount, Summary};
use std::cmp::Reverse;

/// How many names are shown of a trace that has none of the spec's.
const FEW_NAMES: usize = 5;

/// In characters.
pub(crate) const WIDEST_NAME: usize = 40;

/// The share of their letters in which two names must agree to be near.
const NEAR: f64 = 0.6;

impl Summary {
    /// How often the spec's events at these positions occurred. If none is given, as for
    /// `prop p : true`, every event counts.
    pub fn occurrences(&self, events: &[usize]) -> u64 {
        match events {
            [] => self.unlisted + self.counts.iter().map(|event| event.count).sum::<u64>(),
            _ => events.iter().filter_map(|&at| self.counts.get(at)).map(|it| it.count).sum(),
        }
    }

    /// Whether one of the events that a property mentions has occurred since it began.
    pub fn is_exercised(&self, property: usize) -> bool {
        self.scopes.get(property).is_none_or(|it| self.occurrences(&it.events) > it.missed)
    }

    /// The properties that were neither violated nor exercised.
    pub fn unexercised(&self) -> Vec<&str> {
        let properties = self.properties.iter().enumerate();
        let idle = properties.filter(|&(at, &(_, count))| count == 0 && !self.is_exercised(at));
        idle.map(|(_, (name, _))| name.as_str()).collect()
    }

    /// Whether none of the spec's events occurred, or no property was exercised.
    pub fn is_vacuous(&self) -> bool {
        let mut properties = 0..self.scopes.len();
        self.is_foreign() || !properties.is_empty() && !properties.any(|it| self.is_exercised(it))
    }

    /// Whether none of the spec's events occurred.
    fn is_foreign(&self) -> bool {
        self.occurrences(&Vec::from_iter(0..self.events_of(true).count())) == 0
    }

    /// The error of a run that has read its trace, and would pass only because it checked nothing.
    pub fn empty_pass(&self, options: &TraceOptions) -> Option<Error> {
        let cause = self.vacuity().filter(|_| self.is_clean() && !options.allow_vacuous)?;
        Some(Error::new(cause).with_hint(
            "--separator, --name-field and --input change how names are read; \
             if such a trace is expected, pass --allow-vacuous",
        ))
    }

    /// If the run is vacuous, says so, with some names from both sides.
    pub(crate) fn vacuity(&self) -> Option<String> {
        if !self.is_vacuous() {
            return None;
        }
        if !self.is_foreign() {
            let is_mentioned = |at| self.scopes.iter().any(|scope| scope.events.contains(&at));
            let mentioned = self.counts.iter().enumerate().filter(|&(at, _)| is_mentioned(at));
            let names = some_names(&Vec::from_iter(mentioned.map(|(_, event)| event)), false);
            return Some(format!(
                "no property was exercised: none has seen one of its events (they mention {names})"
            ));
        }
        let found = match self.other_events() {
            _ if self.raw_events == 0 => "the trace has no events".into(),
            (others, 0) if others.is_empty() => "the first phase passed on no event".into(),
            (others, rest) => format!("the trace has {}", some_names(&others, rest > 0)),
        };
        let expected = some_names(&Vec::from_iter(self.events_of(true)), false);
        Some(format!(
            "none of the spec's events occurs in the trace: the spec has {expected}; {found}"
        ))
    }

    /// The names to show of those that the spec lacks, and how many events have yet other names.
    /// A trace with none of the spec's names is likely junk, so only its commonest are shown.
    pub fn other_events(&self) -> (Vec<&EventCount>, u64) {
        let (mut others, mut rest) = (Vec::from_iter(self.events_of(false)), self.unlisted);
        if others.len() > FEW_NAMES && self.is_foreign() {
            others.sort_by_key(|event| Reverse(event.count));
            rest += others.drain(FEW_NAMES..).map(|event| event.count).sum::<u64>();
        }
        (others, rest)
    }

    /// Each event of the spec that never occurred, with the trace's nearest name if one is near.
    pub fn near_misses(&self) -> Vec<(&str, &str)> {
        let others = Vec::from_iter(self.events_of(false).map(|it| (it, it.name.to_lowercase())));
        let absent = self.events_of(true).filter(|event| event.count == 0);
        let pairs = absent.filter_map(|event| {
            let name = event.name.to_lowercase();
            let near = others.iter().filter_map(|(it, other)| Some((it, nearness(&name, other)?)));
            let (nearest, _) = near.min_by(|a, b| b.1.total_cmp(&a.1))?;
            Some((event.name.as_str(), nearest.name.as_str()))
        });
        pairs.collect()
    }

    pub(crate) fn events_of(&self, spec: bool) -> impl Iterator<Item = &EventCount> {
        self.counts.iter().filter(move |event| event.in_spec == spec)
    }
}

/// From 0 to 1, if `other` could be a misspelling of `name`, or is `name` with a prefix or suffix.
fn nearness(name: &str, other: &str) -> Option<f64> {
    let overlap = name.len().min(other.len()) as f64 / name.len().max(other.len()) as f64;
    if name.len() > 3 && other.len() <= WIDEST_NAME && other.contains(name) {
        return Some(overlap);
    }
    let edits = (overlap >= NEAR).then(|| strsim::osa_distance(name, other))?;
    let length = name.chars().count().max(other.chars().count());
    Some((length - edits) as f64 / length as f64).filter(|&share| share >= NEAR)
}

pub(crate) fn quoted(name: &str) -> String {
    match name.char_indices().nth(WIDEST_NAME) {
        Some((end, _)) => format!("`{}...`", printable(&name[..end])),
        None => format!("`{}`", printable(name)),
    }
}

/// `a`, `b` and others
fn some_names(events: &[&EventCount], has_more: bool) -> String {
    let names = Vec::from_iter(events.iter().take(FEW_NAMES).map(|event| quoted(&event.name)));
    match (events.len(), has_more) {
        (0, false) => "none".into(),
        (0, true) => "others".into(),
        (..=FEW_NAMES, false) => names.join(", "),
        _ => names.join(", ") + " and others",
    }
}

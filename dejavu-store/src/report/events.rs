//! Which events a run saw, and which properties they exercised.

use crate::error::Result;
use crate::show;
use dejavu_driver::{EventCount, Summary};
use rusqlite::Connection;
use std::cmp::Reverse;

/// Names as they are shown, and their counts. The commonest come first.
pub type Names = Vec<(String, i64)>;

pub struct Events(Summary);

impl Events {
    pub fn read(connection: &Connection, run: i64) -> Result<Self> {
        let query = "SELECT name, count, in_spec FROM event_counts WHERE run_id = ? ORDER BY rowid";
        let mut summary = Summary::default();
        for row in connection.prepare(query)?.query_map([run], |row| row.try_into())? {
            let (name, count, in_spec): (Option<String>, i64, bool) = row?;
            let count = count.cast_unsigned();
            match name {
                Some(name) => summary.counts.push(EventCount { name, count, in_spec }),
                None => summary.unlisted = count,
            }
        }
        Ok(Self(summary))
    }

    pub fn is_vacuous(&self) -> bool {
        self.0.is_vacuous()
    }

    /// The names of the properties in `source` none of whose events occurred.
    pub fn unexercised(&self, source: &str) -> Vec<String> {
        let Some(spec) = dejavu_syntax::parse(source).spec else { return Vec::new() };
        let idle =
            spec.properties.iter().filter(|property| self.0.occurrences(&property.events()) == 0);
        idle.map(|property| property.name.text.clone()).collect()
    }

    pub fn shared(&self) -> Names {
        names(self.0.counts.iter().filter(|event| event.in_spec && event.count > 0))
    }

    pub fn only_in_spec(&self) -> Names {
        names(self.0.counts.iter().filter(|event| event.count == 0))
    }

    pub fn only_in_trace(&self) -> Names {
        let (others, rest) = self.0.other_events();
        let mut names = names(others.into_iter());
        names.extend((rest > 0).then(|| ("(other names)".into(), rest.cast_signed())));
        names
    }

    /// Events of the spec that never occurred, each with a name of the trace that is near it.
    pub fn near_misses(&self) -> Vec<(String, String)> {
        let shown = |(absent, nearest)| (show::value(Some(absent)), show::value(Some(nearest)));
        self.0.near_misses().into_iter().map(shown).collect()
    }
}

fn names<'a>(events: impl Iterator<Item = &'a EventCount>) -> Names {
    let mut names: Names =
        events.map(|event| (show::value(Some(&event.name)), event.count.cast_signed())).collect();
    names.sort_by_key(|(_, count)| Reverse(*count));
    names
}

//! The driver's section of checkpoint format 1, in postcard's encoding.
//!
//! Postcard stores fields by position, so [`Section`] never changes, whatever becomes of the types in
//! memory. What a run has to keep besides goes after it, and has a default for when it is absent.

use super::Run;
use crate::results::Prefix;
use crate::summary::{EventCount, Summary};
use crate::trace::{Clock, Place};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Section {
    place: Option<StoredPlace>,
    events: u64,
    raw_events: u64,
    bad_events: u64,
    /// Each property's name and violations.
    properties: Vec<(String, u64)>,
    /// Each event's name and count, and whether the spec has it.
    counts: Vec<(String, u64, bool)>,
    unlisted: u64,
    results: Option<StoredPrefix>,
    first_event: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredPlace {
    file: usize,
    prefix: Option<StoredPrefix>,
    last_time: i128,
    lost_time: i128,
}

/// A length and a CRC-32.
type StoredPrefix = (u64, u32);

pub fn read(bytes: &[u8]) -> Option<Run> {
    let (section, tail): (Section, _) = postcard::take_from_bytes(bytes).ok()?;
    let Section { events, raw_events, bad_events, properties, unlisted, first_event, .. } = section;
    let gaps: u64 = if tail.is_empty() { 0 } else { postcard::from_bytes(tail).ok()? };
    let prefix = |(length, checksum)| Prefix { length, checksum };
    let place = section.place.map(|place| Place {
        file: place.file,
        prefix: place.prefix.map(prefix),
        clock: Clock { last: place.last_time, lost: place.lost_time },
    });
    let count = |(name, count, in_spec)| EventCount { name, count, in_spec };
    let counts = section.counts.into_iter().map(count).collect();
    let summary = Summary { events, raw_events, bad_events, gaps, properties, counts, unlisted };
    (gaps < 1 << 62).then(|| Run {
        place,
        summary,
        results: section.results.map(prefix),
        first_event,
    })
}

pub fn write(Run { place, summary, results, first_event }: Run) -> postcard::Result<Vec<u8>> {
    let Summary { events, raw_events, bad_events, gaps, properties, counts, unlisted } = summary;
    let prefix = |Prefix { length, checksum }| (length, checksum);
    let section = Section {
        place: place.map(|place| StoredPlace {
            file: place.file,
            prefix: place.prefix.map(prefix),
            last_time: place.clock.last,
            lost_time: place.clock.lost,
        }),
        events,
        raw_events,
        bad_events,
        properties,
        counts: counts.into_iter().map(|event| (event.name, event.count, event.in_spec)).collect(),
        unlisted,
        results: results.map(prefix),
        first_event,
    };
    let bytes = postcard::to_extend(&section, Vec::new())?;
    if gaps == 0 { Ok(bytes) } else { postcard::to_extend(&gaps, bytes) }
}

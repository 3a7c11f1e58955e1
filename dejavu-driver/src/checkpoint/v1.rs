//! The driver's section of checkpoint format 1, in postcard's encoding.
//!
//! This is frozen: postcard stores fields by position, whatever becomes of the types in memory.

use super::run::Run;
use crate::results::Prefix;
use crate::summary::{EventCount, Summary};
use crate::trace::{Clock, FileState, Place};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Section {
    place: Option<StoredPlace>,
    progress: Progress,
}

#[derive(Deserialize)]
struct StoredPlace {
    file: usize,
    prefix: Option<StoredPrefix>,
    last_time: i128,
    lost_time: i128,
}

/// What the run has counted and written. Format 2 has this too.
#[derive(Serialize, Deserialize)]
pub struct Progress {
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

/// A length and a CRC-32.
type StoredPrefix = (u64, u32);

fn prefix((length, checksum): StoredPrefix) -> Prefix {
    Prefix { length, checksum }
}

pub fn read(bytes: &[u8]) -> Option<Run> {
    let (Section { place, progress }, []) = postcard::take_from_bytes(bytes).ok()? else {
        return None;
    };
    // This format does not say whether the file was the last, so later archives are always read.
    let place = place.map(|place| Place {
        file: FileState { index: place.file, is_last: true, ..FileState::default() },
        prefix: place.prefix.map(prefix),
        clock: Clock { last: place.last_time, lost: place.lost_time },
        by_name: false,
    });
    Some(Run { place, ..progress.into() })
}

impl From<Progress> for Run {
    fn from(progress: Progress) -> Self {
        let Progress { events, raw_events, bad_events, properties, unlisted, .. } = progress;
        let count = |(name, count, in_spec)| EventCount { name, count, in_spec };
        let counts = progress.counts.into_iter().map(count).collect();
        let totals = Summary { events, raw_events, bad_events, unlisted, ..Summary::default() };
        Self {
            summary: Summary { properties, counts, ..totals },
            results: progress.results.map(prefix),
            first_event: progress.first_event,
            ..Self::default()
        }
    }
}

impl From<Run> for Progress {
    fn from(Run { summary, results, first_event, .. }: Run) -> Self {
        let Summary { events, raw_events, bad_events, properties, counts, unlisted, .. } = summary;
        let counts = counts.into_iter().map(|it| (it.name, it.count, it.in_spec)).collect();
        let results = results.map(|prefix| (prefix.length, prefix.checksum));
        Self { events, raw_events, bad_events, properties, counts, unlisted, results, first_event }
    }
}

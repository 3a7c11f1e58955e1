//! The place in the trace, as checkpoint format 2 stores it.

use crate::results::Prefix;
use crate::trace::{Clock, FileState, HeaderId, Landmark, Place};
use serde::{Deserialize, Serialize};
use std::time::SystemTime;

#[derive(Serialize, Deserialize)]
pub struct StoredPlace {
    file: usize,
    name: Option<u32>,
    is_last: bool,
    landmark: Option<StoredLandmark>,
    earlier_title: Option<u32>,
    /// The separator and the checksum of the header in force.
    header: Option<(u8, u32)>,
    prefix: Option<(u64, u32)>,
    last_time: i128,
    lost_time: i128,
    by_name: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredLandmark {
    modified: SystemTime,
    start: Option<(u64, u32)>,
    created: Option<SystemTime>,
    index: Option<u64>,
}

impl From<Place> for StoredPlace {
    fn from(Place { file, prefix, clock, by_name }: Place) -> Self {
        let pair = |prefix: Prefix| (prefix.length, prefix.checksum);
        Self {
            file: file.index,
            name: file.name,
            is_last: file.is_last,
            landmark: file.landmark.map(|Landmark { modified, start, created, index }| {
                StoredLandmark { modified, start: start.map(pair), created, index }
            }),
            earlier_title: file.earlier_title,
            header: file.header.map(|id| (id.separator, id.checksum)),
            prefix: prefix.map(pair),
            last_time: clock.last,
            lost_time: clock.lost,
            by_name,
        }
    }
}

impl From<StoredPlace> for Place {
    fn from(stored: StoredPlace) -> Self {
        let StoredPlace { file: index, name, is_last, earlier_title, .. } = stored;
        let prefix = |(length, checksum)| Prefix { length, checksum };
        let landmark = stored.landmark.map(|StoredLandmark { modified, start, created, index }| {
            Landmark { modified, start: start.map(prefix), created, index }
        });
        let header = stored.header.map(|(separator, checksum)| HeaderId { separator, checksum });
        Self {
            file: FileState { index, name, is_last, landmark, earlier_title, header },
            prefix: stored.prefix.map(prefix),
            clock: Clock { last: stored.last_time, lost: stored.lost_time },
            by_name: stored.by_name,
        }
    }
}

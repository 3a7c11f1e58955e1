//! The place in the trace, as checkpoint format 2 stores it.

use crate::results::Prefix;
use crate::trace::{Clock, FileState, HeaderId, Place};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredPlace {
    file: usize,
    is_successor: bool,
    may_lack_title: bool,
    /// The separator and the checksum of the header in force.
    header: Option<(u8, u32)>,
    prefix: Option<(u64, u32)>,
    last_time: i128,
    lost_time: i128,
}

impl From<Place> for StoredPlace {
    fn from(Place { file, prefix, clock }: Place) -> Self {
        Self {
            file: file.index,
            is_successor: file.is_successor,
            may_lack_title: file.may_lack_title,
            header: file.header.map(|id| (id.separator, id.checksum)),
            prefix: prefix.map(|prefix| (prefix.length, prefix.checksum)),
            last_time: clock.last,
            lost_time: clock.lost,
        }
    }
}

impl From<StoredPlace> for Place {
    fn from(stored: StoredPlace) -> Self {
        let StoredPlace { file: index, is_successor, may_lack_title, .. } = stored;
        let header = stored.header.map(|(separator, checksum)| HeaderId { separator, checksum });
        Self {
            file: FileState { index, is_successor, may_lack_title, header },
            prefix: stored.prefix.map(|(length, checksum)| Prefix { length, checksum }),
            clock: Clock { last: stored.last_time, lost: stored.lost_time },
        }
    }
}

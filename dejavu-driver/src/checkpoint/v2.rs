//! The driver's section of checkpoint format 2, in postcard's encoding.
//!
//! Postcard stores fields by position, so [`Section`] never changes.

use super::place::StoredPlace;
use super::run::Run;
use super::v1::Progress;
use crate::summary::Scope;
use dejavu_runtime::Text;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
struct Section {
    gaps: u64,
    place: Option<StoredPlace>,
    /// For each property, how many of its events came before it began.
    missed: Vec<u64>,
    parameters: BTreeMap<Text, Vec<Text>>,
    progress: Progress,
}

pub fn read(bytes: &[u8]) -> Option<Run> {
    let (section, []) = postcard::take_from_bytes(bytes).ok()? else { return None };
    let Section { place, gaps, missed, parameters, progress } = section;
    let mut run = Run { place: place.map(Into::into), parameters, ..progress.into() };
    let scope = |missed| Scope { events: Vec::new(), missed };
    run.summary.scopes = missed.into_iter().map(scope).collect();
    run.summary.gaps = gaps;
    Some(run)
}

pub fn write(mut run: Run) -> postcard::Result<Vec<u8>> {
    let section = Section {
        place: run.place.take().map(Into::into),
        gaps: run.summary.gaps,
        missed: run.summary.scopes.iter().map(|scope| scope.missed).collect(),
        parameters: std::mem::take(&mut run.parameters),
        progress: run.into(),
    };
    postcard::to_extend(&section, Vec::new())
}

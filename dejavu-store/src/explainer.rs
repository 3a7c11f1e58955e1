//! Keeps what it takes to explain the first violations of each property.

use crate::error::{Cause, Result};
use dejavu_driver::{Observer, Step};
use dejavu_explain::{DEFAULT_DEPTH, Node, Recording, Verdict, explain_recorded};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use dejavu_syntax::Spec;
use serde::{Deserialize, Serialize};

const PER_PROPERTY: usize = 3;

/// The most of a trace to copy to a temporary file, so that an endless run cannot fill the disk.
const RECORDED_BYTES: usize = 256 << 20;

/// What the copy of an event takes beside its text, roughly.
const EVENT_BYTES: usize = 32;

/// Its failures never end a run.
pub(crate) struct Explainer {
    spec: Spec,
    recording: Recording,
    /// The bytes that may still be recorded: none once there is no use in more.
    room: usize,
    /// How many more violations of each property to explain.
    wanted: Vec<usize>,
    verdicts: Vec<Verdict>,
    failure: Option<PhaseError>,
    /// Whether the run is known to begin with the monitor's first event.
    is_whole: bool,
}

/// One line of an explanation. This is part of the store's format.
#[derive(Serialize, Deserialize)]
pub(crate) struct Claim {
    /// A claim follows from the next ones that are deeper by one.
    pub depth: usize,
    pub text: String,
    pub holds: bool,
    pub spec_line: usize,
    pub events: Vec<CitedEvent>,
}

/// This is part of the store's format.
#[derive(Serialize, Deserialize)]
pub(crate) struct CitedEvent {
    pub number: u64,
    pub name: String,
    pub args: Vec<String>,
    pub time: Option<String>,
    pub file: String,
    pub line: u64,
}

impl Explainer {
    pub fn new(spec: &Spec, is_whole: bool) -> Self {
        Self {
            spec: spec.clone(),
            recording: Recording::default(),
            room: RECORDED_BYTES,
            wanted: vec![PER_PROPERTY; spec.properties.len()],
            verdicts: Vec::new(),
            failure: None,
            is_whole,
        }
    }

    /// Of each property's first violations, in order. Each comes with the property's position.
    pub fn explanations(&mut self) -> Result<Vec<(usize, Vec<Claim>)>> {
        if let Some(failure) = &self.failure {
            return Err(Cause::Unexplained(failure.to_string()));
        }
        if self.verdicts.is_empty() {
            return Ok(Vec::new());
        }
        let explanations =
            explain_recorded(&self.spec, &mut self.recording, &self.verdicts, DEFAULT_DEPTH)
                .map_err(|error| Cause::Unexplained(error.to_string()))?;
        let explained = self.verdicts.iter().zip(explanations);
        Ok(explained.map(|(of, it)| (of.property, claims(it.tree))).collect())
    }

    pub fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) {
        let position = self.recording.event_count() + 1;
        // After a checkpoint, the copy would not be the whole history.
        if self.room == 0 || !self.is_whole && step.number != position {
            self.room = 0;
            return;
        }
        self.failure = self.recording.observe(step, violations).err();
        let text = step.event.values.iter().map(|value| value.len() + 2).sum::<usize>();
        self.room = self.room.saturating_sub(EVENT_BYTES + step.event.name.len() + text);
        for violation in violations {
            if let Some(rest) = self.wanted[violation.index].checked_sub(1) {
                self.wanted[violation.index] = rest;
                self.verdicts.push(Verdict::among(violations, violation.index, position));
            }
        }
        if self.failure.is_some() || (!violations.is_empty() && self.wanted.iter().all(|&n| n == 0))
        {
            self.room = 0;
        }
    }
}

/// The nodes of a tree, each before its children.
fn claims(tree: Node) -> Vec<Claim> {
    let (mut pending, mut claims) = (vec![(0, tree)], Vec::new());
    while let Some((depth, Node { text, holds, spec_line, events, children, .. })) = pending.pop() {
        let events = events.into_iter().map(|event| CitedEvent {
            number: event.number,
            name: event.name,
            args: event.values,
            time: event.time,
            file: event.file,
            line: event.line,
        });
        claims.push(Claim { depth, text, holds, spec_line, events: events.collect() });
        pending.extend(children.into_iter().rev().map(|child| (depth + 1, child)));
    }
    claims
}

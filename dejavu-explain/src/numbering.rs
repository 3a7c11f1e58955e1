//! A proof counts the events that reached the monitor. Its reader knows them by their numbers,
//! which after a first phase may leave some out or repeat.

use crate::prove::{Proof, Remark};
use crate::recording::Recording;
use crate::tree::Node;
use std::io;

/// Leaves the claims as they are, since wording looks their events up by position.
pub fn number_remarks(proof: &mut Proof, recording: &mut Recording) -> io::Result<()> {
    let events = match &mut proof.remark {
        Some(Remark::Interval { opened, closed }) => [Some(opened), closed.as_mut()],
        Some(Remark::Timing(timing)) => [Some(&mut timing.event), None],
        Some(Remark::NoEvent) | None => [None, None],
    };
    for event in events.into_iter().flatten() {
        *event = recording.number(*event)?;
    }
    proof.children.iter_mut().try_for_each(|child| number_remarks(child, recording))
}

pub fn number_claims(node: &mut Node, recording: &mut Recording) -> io::Result<()> {
    (node.from, node.to) = (recording.number(node.from)?, recording.number(node.to)?);
    node.children.iter_mut().try_for_each(|child| number_claims(child, recording))
}

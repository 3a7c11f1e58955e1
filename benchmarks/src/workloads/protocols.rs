//! Protocols.

use crate::by_hand::{Log, map};
use crate::trace::{Trace, emit};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Opening,
    Established,
    Closing,
}
use State::{Closing, Established, Opening};

pub fn connections(t: &mut Trace) {
    let mut connections = Vec::new();
    while t.wants_more() {
        if connections.is_empty() || t.chance(0.3) && t.grows(connections.len()) {
            connections.push((t.fresh("c"), Opening));
            emit!(t, "syn", connections[connections.len() - 1].0);
            continue;
        }
        let (connection, state) = t.take(&mut connections);
        let (name, next) = match state {
            _ if t.fault() => ("data", Some(state)),
            _ if t.chance(0.02) => ("reset", None),
            Opening => ("ack", Some(Established)),
            Established if t.chance(0.7) => ("data", Some(Established)),
            Established => ("fin", Some(Closing)),
            Closing => ("ack", None),
        };
        connections.extend(next.map(|state| (connection, state)));
        emit!(t, name, connection);
    }
}

pub fn connections_by_hand(log: Log) {
    let mut states = map::<State>();
    log.run(|name, [connection, ..], report| match (name, states.get_mut(connection)) {
        ("syn", None) => _ = states.insert(connection.into(), Opening),
        ("ack", Some(state @ Opening)) => *state = Established,
        ("fin", Some(state @ Established)) => *state = Closing,
        ("ack", Some(Closing)) | ("reset", _) => _ = states.remove(connection),
        ("data", Some(Established)) => (),
        ("data" | "fin", _) => report("orderly"),
        _ => (),
    });
}

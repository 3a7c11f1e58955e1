//! Things that are opened and closed.

use crate::by_hand::{Log, Report, Text, report, set};
use crate::trace::{Format, Trace, emit};
use std::fs::File;
use std::io::{BufRead, BufReader};

pub fn sessions(t: &mut Trace) {
    let (mut users, mut tables) = (Vec::new(), Vec::new());
    while t.wants_more() {
        if !users.is_empty() && !tables.is_empty() && t.chance(0.5) {
            let user = t.any(&users);
            emit!(t, "query", t.or_unknown(user), t.any(&tables));
            continue;
        }
        let (pool, prefix, start, stop) = match t.chance(0.5) {
            true => (&mut users, "u", "signin", "signout"),
            false => (&mut tables, "t", "mount", "unmount"),
        };
        if t.grows(pool.len()) {
            emit!(t, start, t.add(pool, prefix));
        } else {
            emit!(t, stop, t.take(pool));
        }
    }
}

fn sessions_step() -> impl FnMut(&str, [&str; 3], Report) {
    let (mut users, mut tables) = (set::<Text>(), set::<Text>());
    move |name, [a, b, _], report| match name {
        "signin" => _ = users.insert(a.into()),
        "signout" => _ = users.remove(a),
        "mount" => _ = tables.insert(a.into()),
        "unmount" => _ = tables.remove(a),
        _ if users.contains(a) && tables.contains(b) => (),
        _ => report("authorised"),
    }
}

pub fn sessions_by_hand(log: Log) {
    log.run(sessions_step());
}

pub const SESSIONS_JSON: Format = Format::JsonLines(&[
    ("signin", &["user"]),
    ("signout", &["user"]),
    ("mount", &["table"]),
    ("unmount", &["table"]),
    ("query", &["user", "table"]),
]);

pub fn sessions_json_by_hand(log: Log) {
    #[derive(serde::Deserialize)]
    struct Line<'a> {
        event: &'a str,
        user: Option<&'a str>,
        table: Option<&'a str>,
    }
    let mut reader = BufReader::new(File::open(log.path).unwrap());
    let (mut step, mut text, mut number) = (sessions_step(), String::new(), 0);
    while reader.read_line(&mut text).unwrap() > 0 {
        let Line { event, user, table } = serde_json::from_str(&text).unwrap();
        number += 1;
        let fields = [user.or(table), table, None].map(Option::unwrap_or_default);
        step(event, fields, &mut |property| report(log.out, number, property));
        text.clear();
    }
}

pub fn leases(t: &mut Trace) {
    let mut held = Vec::new();
    while t.wants_more() {
        if t.grows(held.len()) {
            emit!(t, "take", t.add(&mut held, "l"), t.any(&["shared", "exclusive", "probe"]));
        } else {
            emit!(t, "give", if t.fault() { t.fresh("l") } else { t.take(&mut held) });
        }
    }
}

pub fn leases_by_hand(log: Log) {
    let mut held = set::<Text>();
    log.run(|name, [lease, ..], report| match name {
        "take" => _ = held.insert(lease.into()),
        _ if held.remove(lease) => (),
        _ => report("held"),
    });
}

pub fn switches(t: &mut Trace) {
    let (mut up, mut down) = (Vec::new(), t.many("p", 2 * t.live));
    while t.wants_more() {
        if !up.is_empty() && t.chance(0.6) {
            let pool = if !down.is_empty() && t.fault() { &down } else { &up };
            emit!(t, "send", t.any(pool));
        } else {
            let raises = !down.is_empty() && (up.is_empty() || t.chance(0.6));
            let (source, target) = if raises { (&mut down, &mut up) } else { (&mut up, &mut down) };
            let port = t.take(source);
            target.push(port);
            emit!(t, "flip", port);
        }
    }
}

pub fn switches_by_hand(log: Log) {
    let mut up = set::<Text>();
    log.run(|name, [port, ..], report| match name {
        "flip" if !up.remove(port) => _ = up.insert(port.into()),
        "send" if !up.contains(port) => report("up"),
        _ => (),
    });
}

/// The spec has four properties for each.
pub const SERVICES: usize = 50;

pub fn services(t: &mut Trace) {
    let mut services = vec![(Vec::new(), Vec::new()); SERVICES];
    while t.wants_more() {
        let n = t.index(&services);
        let (handles, users) = &mut services[n];
        if users.is_empty() || t.chance(0.02) {
            emit!(t, format!("login_{n}"), t.add(users, "u"));
        } else if !handles.is_empty() && t.chance(0.5) {
            let (handle, user) = (t.any(handles), t.any(users));
            emit!(t, format!("use_{n}"), t.or_unknown(handle), t.or_unknown(user));
        } else if t.grows(handles.len() * SERVICES) {
            let again = !handles.is_empty() && t.fault();
            emit!(t, format!("open_{n}"), if again { t.any(handles) } else { t.add(handles, "h") });
        } else {
            let handle = t.take(handles);
            emit!(t, format!("close_{n}"), t.or_unknown(handle));
        }
    }
}

pub fn services_by_hand(log: Log) {
    let mut services = vec![(set::<Text>(), set::<Text>()); SERVICES];
    log.run(|name, [a, b, _], report| {
        let (action, n) = name.split_once('_').unwrap();
        let (handles, users) = &mut services[n.parse::<usize>().unwrap()];
        let mut demand = |holds: bool, property| {
            if !holds {
                report(&format!("{property}_{n}"));
            }
        };
        match action {
            "login" => _ = users.insert(a.into()),
            "open" => demand(handles.insert(a.into()), "opensOnce"),
            "close" => demand(handles.remove(a), "closesOpen"),
            _ => {
                demand(handles.contains(a), "usesOpen");
                demand(users.contains(b), "knownUser");
            }
        }
    });
}

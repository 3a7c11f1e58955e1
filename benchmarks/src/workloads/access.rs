//! Access control.

use crate::by_hand::{HashSet, Lists, Log, Text, link, linked, map, set, unlink};
use crate::trace::{Trace, emit};

pub fn grants(t: &mut Trace) {
    let (mut users, mut documents) = (t.many("u", t.live / 4), t.many("d", t.live / 2));
    let mut grants = Vec::new();
    while t.wants_more() {
        let (u, d) = (t.index(&users), t.index(&documents));
        if t.chance(0.01) {
            emit!(t, "offboard", std::mem::replace(&mut users[u], t.fresh("u")));
        } else if t.chance(0.02) {
            emit!(t, "shred", std::mem::replace(&mut documents[d], t.fresh("d")));
        } else if grants.is_empty() || t.chance(0.4) && t.grows(grants.len()) {
            grants.push((u, users[u], d, documents[d]));
            emit!(t, "grant", users[u], documents[d]);
        } else {
            let at = t.index(&grants);
            let (u, user, d, document) = grants[at];
            let stands = users[u] == user && documents[d] == document;
            if !stands || t.chance(0.15) {
                grants.swap_remove(at);
                if stands {
                    emit!(t, "revoke", user, document);
                }
                if !t.fault() {
                    continue;
                }
            }
            emit!(t, "read", user, document);
        }
    }
}

pub fn grants_by_hand(log: Log) {
    fn clear(from: &mut Lists, mirror: &mut Lists, key: &str) {
        for other in from.remove(key).unwrap_or_default() {
            unlink(mirror, &other, key);
        }
    }
    let (mut by_user, mut by_document) = (Lists::default(), Lists::default());
    log.run(|name, [a, b, _], report| match name {
        "grant" => {
            link(&mut by_user, a, b);
            link(&mut by_document, b, a);
        }
        "revoke" => _ = unlink(&mut by_user, a, b) && unlink(&mut by_document, b, a),
        "offboard" => clear(&mut by_user, &mut by_document, a),
        "shred" => clear(&mut by_document, &mut by_user, a),
        _ if linked(&by_user, a).iter().any(|document| document == b) => (),
        _ => report("granted"),
    });
}

/// A user has up to three of 200 roles, and a role has many users and resources.
pub fn roles(t: &mut Trace) {
    let (users, roles) = (t.many("u", t.live / 2), t.many("r", (t.live / 10).min(200)));
    let resources = t.many("d", t.live / 2);
    let mut assigned = vec![Vec::new(); users.len()];
    let mut permitted = vec![Vec::new(); roles.len()];
    while t.wants_more() {
        let (user, any_role) = (t.index(&users), t.index(&roles));
        let held = &mut assigned[user];
        if held.is_empty() || t.chance(0.1) {
            if held.len() == 3 {
                emit!(t, "unassign", users[user], roles[t.take(held)]);
            } else if !held.contains(&any_role) {
                held.push(any_role);
                emit!(t, "assign", users[user], roles[any_role]);
            }
            continue;
        }
        let role = t.any(held);
        let open = &mut permitted[role];
        if !open.is_empty() && t.chance(0.8) {
            emit!(
                t,
                "access",
                users[user],
                if t.fault() { t.any(&resources) } else { t.any(open) }
            );
        } else if t.grows(open.len() * roles.len()) {
            let resource = t.any(&resources);
            if !open.contains(&resource) {
                open.push(resource);
                emit!(t, "permit", roles[role], resource);
            }
        } else {
            emit!(t, "forbid", roles[role], t.take(open));
        }
    }
}

pub fn roles_by_hand(log: Log) {
    let (mut assigned, mut permitted) = (Lists::default(), map::<HashSet<Text>>());
    log.run(|name, [a, b, _], report| match name {
        "assign" => link(&mut assigned, a, b),
        "unassign" => _ = unlink(&mut assigned, a, b),
        "permit" => _ = permitted.entry(a.into()).or_default().insert(b.into()),
        "forbid" => _ = permitted.get_mut(a).map(|resources| resources.remove(b)),
        _ => {
            let permits = |role| permitted.get(role).is_some_and(|open| open.contains(b));
            if !linked(&assigned, a).iter().any(permits) {
                report("entitled");
            }
        }
    });
}

pub fn signing(t: &mut Trace) {
    let (mut jobs, mut keys, mut revoked) = (Vec::new(), t.many("k", t.live / 10), None);
    while t.wants_more() {
        let at = t.index(&keys);
        if t.chance(0.02) {
            let key = std::mem::replace(&mut keys[at], t.fresh("k"));
            revoked = Some(key);
            emit!(t, "revoke", key);
        } else if !jobs.is_empty() && t.chance(0.5) {
            emit!(t, "sign", t.any(&jobs), revoked.filter(|_| t.fault()).unwrap_or(keys[at]));
        } else if t.grows(jobs.len()) {
            emit!(t, "submit", t.add(&mut jobs, "j"));
        } else {
            emit!(t, "finish", t.take(&mut jobs));
        }
    }
}

/// Never forgets a revoked key.
pub fn signing_by_hand(log: Log) {
    let (mut submitted, mut revoked, mut clock) = (map::<u64>(), map::<u64>(), 0);
    log.run(|name, [a, b, _], report| {
        clock += 1;
        match name {
            "submit" => _ = submitted.insert(a.into(), clock),
            "finish" => _ = submitted.remove(a),
            "revoke" => _ = revoked.insert(a.into(), clock),
            _ if submitted.get(a) > revoked.get(b) => (),
            _ => report("current"),
        }
    });
}

pub fn firewall(t: &mut Trace) {
    let (hosts, mut rules) = (t.many("h", t.live), Vec::new());
    while t.wants_more() {
        let (host, port) = (t.any(&hosts), t.rng.u16(1..));
        if t.chance(0.8) {
            emit!(t, "connect", host, port);
        } else if t.grows(rules.len()) {
            rules.push((host, port));
            emit!(t, "allow", host, port);
        } else {
            let (host, port) = t.take(&mut rules);
            emit!(t, "connect", host, port);
            emit!(t, "deny", host, port);
        }
    }
}

pub fn firewall_by_hand(log: Log) {
    let mut allowed = set::<(Text, Text)>();
    log.run(|name, [host, port, _], report| {
        let rule = (host.into(), port.into());
        match name {
            "allow" => _ = allowed.insert(rule),
            "deny" => _ = allowed.remove(&rule),
            _ if allowed.contains(&rule) => (),
            _ => report("allowed"),
        }
    });
}

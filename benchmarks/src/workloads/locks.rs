//! Threads and mutexes.

use crate::by_hand::{Lists, Log, Text, map, set, unlink};
use crate::trace::{Trace, emit};

fn locking(t: &mut Trace, parks: bool) {
    let (threads, mutexes) = (t.many("t", t.live / 4), t.many("m", 2 * t.live));
    let (mut stacks, mut owned) = (vec![Vec::new(); threads.len()], vec![false; mutexes.len()]);
    while t.wants_more() {
        let at = t.index(&threads);
        let (thread, stack): (_, &mut Vec<usize>) = (threads[at], &mut stacks[at]);
        let is_full = stack.len() == 3;
        if parks && (t.fault() || stack.is_empty() && t.chance(0.2)) {
            emit!(t, "park", thread);
        } else if let Some(rank) = stack.pop_if(|_| is_full || t.chance(0.45)) {
            owned[rank] = false;
            emit!(t, "unlock", thread, mutexes[rank]);
        } else {
            let rank = match stack.last() {
                None => t.index(&mutexes),
                Some(top) if !parks && t.chance(2e-3) => top.wrapping_sub(t.rng.usize(1..=4)),
                Some(top) => top + t.rng.usize(1..=4),
            };
            if owned.get(rank) == Some(&false) {
                owned[rank] = true;
                stack.push(rank);
                emit!(t, "lock", thread, mutexes[rank]);
            }
        }
    }
}

pub fn mutex(t: &mut Trace) {
    locking(t, true);
}

pub fn mutex_by_hand(log: Log) {
    let (mut held, mut owned) = (Lists::default(), set::<Text>());
    log.run(|name, [thread, mutex, _], report| match name {
        "park" if held.get(thread).is_some_and(|stack| !stack.is_empty()) => {
            report("parksEmptyHanded");
        }
        "lock" => {
            if !owned.insert(mutex.into()) {
                report("exclusive");
            }
            held.entry(thread.into()).or_default().push(mutex.into());
        }
        "unlock" if unlink(&mut held, thread, mutex) => _ = owned.remove(mutex),
        "unlock" => report("unlocksOwn"),
        _ => (),
    });
}

pub fn lock_order(t: &mut Trace) {
    locking(t, false);
}

pub fn lock_order_by_hand(log: Log) {
    let (mut held, mut nested) = (Lists::default(), set::<(Text, Text)>());
    log.run(|name, [thread, mutex, _], report| {
        if name == "unlock" {
            unlink(&mut held, thread, mutex);
            return;
        }
        let stack = held.entry(thread.into()).or_default();
        if stack.iter().any(|outer| nested.contains(&(mutex.into(), outer.clone()))) {
            report("ordered");
        }
        nested.extend(stack.iter().map(|outer| (outer.clone(), mutex.into())));
        stack.push(mutex.into());
    });
}

/// A race stays a violation for ever, so the only one comes in the last hundredth of the trace.
pub fn lockset(t: &mut Trace) {
    let threads = t.many("t", 32);
    let cells: Vec<_> = (0..t.live).map(|_| (t.fresh("c"), t.fresh("m"))).collect();
    let turns = t.length.div_ceil(5);
    for turn in 0..turns {
        let (thread, (cell, guard)) = (t.any(&threads), t.any(&cells));
        if turn == turns - turns / 100 {
            emit!(t, "store", thread, cell);
        }
        emit!(t, "lock", thread, guard);
        for _ in 0..3 {
            emit!(t, t.any(&["load", "load", "store"]), thread, cell);
        }
        emit!(t, "unlock", thread, guard);
    }
}

/// Leans on the trace: a race is never repaired.
pub fn lockset_by_hand(log: Log) {
    let (mut held, mut raced) = (Lists::default(), false);
    let mut cells = map::<Vec<(Text, bool, Vec<Text>)>>();
    log.run(|name, [thread, object, _], report| {
        match name {
            "lock" => held.entry(thread.into()).or_default().push(object.into()),
            "unlock" => _ = unlink(&mut held, thread, object),
            _ => {
                let stack = held.entry(thread.into()).or_default();
                let users = cells.entry(object.into()).or_default();
                let at = users.iter().position(|user| user.0 == thread).unwrap_or_else(|| {
                    users.push((thread.into(), false, stack.clone()));
                    users.len() - 1
                });
                users[at].1 |= name == "store";
                users[at].2.retain(|mutex| stack.contains(mutex));
                let (_, stores, mutexes) = &users[at];
                raced |= users.iter().any(|other| {
                    (*stores || other.1) && !other.2.iter().any(|mutex| mutexes.contains(mutex))
                });
            }
        }
        if raced {
            report("guarded");
        }
    });
}

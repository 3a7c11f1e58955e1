//! Orders: of arrival, of numbers and of descent.

use crate::by_hand::{Log, int, map};
use crate::trace::{Trace, emit};
use std::collections::{BTreeSet, VecDeque};

pub fn queue(t: &mut Trace) {
    let mut waiting = VecDeque::new();
    while t.wants_more() {
        if t.grows(waiting.len()) {
            waiting.push_back(t.fresh("m"));
            emit!(t, "push", waiting[waiting.len() - 1]);
        } else {
            let count = if waiting.len() > 1 && t.fault() { 2 } else { 1 };
            waiting.drain(..count).rev().for_each(|message| emit!(t, "pop", message));
        }
    }
}

/// Leans on the trace: no message is pushed twice.
pub fn queue_by_hand(log: Log) {
    let (mut rank, mut waiting) = (map::<usize>(), BTreeSet::new());
    log.run(|name, [message, ..], report| {
        if name == "push" {
            waiting.insert(rank.len());
            rank.insert(message.into(), rank.len());
            return;
        }
        let Some(at) = rank.get(message) else { return report("once") };
        if !waiting.remove(at) {
            report("once");
        }
        if waiting.first().is_some_and(|first| first < at) {
            report("inOrder");
        }
    });
}

pub fn bids(t: &mut Trace) {
    let mut lots = Vec::new();
    while t.wants_more() {
        if !lots.is_empty() && t.chance(0.85) {
            let at = t.index(&lots);
            let (lot, _, best) = &mut lots[at];
            *best += if t.fault() { 0 } else { t.rng.u64(1..=200) };
            emit!(t, "offer", *lot, *best);
        } else if t.grows(lots.len()) {
            let (lot, floor) = (t.fresh("lot"), t.rng.u64(100..=50_000));
            lots.push((lot, floor, floor - 50));
            emit!(t, "announce", lot, floor);
        } else {
            let (lot, floor, best) = t.take(&mut lots);
            if best >= floor || t.chance(0.02) {
                emit!(t, "hammer", lot);
            }
        }
    }
}

pub fn bids_by_hand(log: Log) {
    let mut lots = map::<(Option<i64>, Option<i64>)>();
    log.run(|name, [lot, amount, _], report| {
        let (floor, best) = lots.entry(lot.into()).or_default();
        match name {
            "announce" => *floor = Some(int(amount)).max(*floor),
            "offer" if Some(int(amount)) > *best => *best = Some(int(amount)),
            "offer" => report("rising"),
            _ if best < floor => report("reserve"),
            _ => (),
        }
    });
}

pub fn watermark(t: &mut Trace) {
    let mut number = 1000;
    while t.wants_more() {
        number += t.rng.u64(1..=9);
        emit!(t, "commit", if t.fault() { number - 500 } else { number });
        emit!(t, "ack", number - t.rng.u64(..20));
    }
}

pub fn watermark_by_hand(log: Log) {
    let mut highest = i64::MIN;
    log.run(|name, [number, ..], report| match name {
        "ack" => highest = highest.max(int(number)),
        _ if int(number) > highest => (),
        _ => report("ahead"),
    });
}

/// `parent` picks who forks, given a random process and the number of processes.
fn family(t: &mut Trace, parent: fn(usize, usize) -> usize, climb: f64) {
    let (mut names, mut parents) = (vec![t.fresh("p")], vec![0]);
    while t.wants_more() {
        let below = t.index(&names);
        if below == 0 || t.chance(0.3) {
            let parent = parent(below, names.len());
            parents.push(parent);
            emit!(t, "fork", { names[parent] }, t.add(&mut names, "p"));
            continue;
        }
        let mut above = parents[below];
        while t.chance(climb) {
            above = parents[above];
        }
        let (from, to) = if t.fault() { (below, above) } else { (above, below) };
        emit!(t, "signal", names[from], names[to]);
    }
}

pub fn ancestry(t: &mut Trace) {
    family(t, |random, _| random, 0.6);
}

/// Chains of a thousand processes, eight of which grow at a time.
pub fn deep_ancestry(t: &mut Trace) {
    family(t, |_, count| if count % 8000 < 8 { 0 } else { count - 8 }, 0.9);
}

/// Leans on the trace: no process is forked twice.
pub fn ancestry_by_hand(log: Log) {
    let (mut index, mut parents) = (map::<usize>(), Vec::<Option<usize>>::new());
    log.run(|name, [a, b, _], report| {
        let [a, b] = [a, b].map(|process| {
            *index.entry(process.into()).or_insert_with(|| {
                parents.push(None);
                parents.len() - 1
            })
        });
        if name == "fork" {
            parents[b] = Some(a);
        } else if !std::iter::successors(parents[b], |&p| parents[p]).any(|p| p == a) {
            report("descendant");
        }
    });
}

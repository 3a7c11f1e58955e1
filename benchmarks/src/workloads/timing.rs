//! Deadlines and windows.

use crate::by_hand::{HashMap, Log, Text, int, map};
use crate::trace::{Trace, emit};
use std::collections::VecDeque;

/// Keys that have started and not yet stopped or expired.
#[derive(Default)]
struct Timers {
    started: HashMap<Text, i64>,
    by_age: VecDeque<(i64, Text)>,
}

impl Timers {
    fn start(&mut self, key: &str, now: i64) {
        self.started.insert(key.into(), now);
        self.by_age.push_back((now, key.into()));
    }

    fn expire(&mut self, now: i64, limit: i64, mut expired: impl FnMut(Text)) {
        while let Some((at, old)) = self.by_age.pop_front_if(|(at, _)| now - *at > limit) {
            if self.started.get(&old) == Some(&at) {
                self.started.remove(&old);
                expired(old);
            }
        }
    }
}

pub fn deadline(t: &mut Trace) {
    let mut pending = VecDeque::new();
    while t.wants_more() {
        t.tick(20.0);
        let Some((request, _)) = pending.pop_front_if(|(_, at)| t.now - *at >= 20) else {
            let request = t.fresh("r");
            pending.push_back((request, t.now));
            emit!(t, "request", request, t.any(&["/cart", "/pay", "/search"]));
            continue;
        };
        if t.fault() {
            emit!(t, "cancel", request);
            emit!(t, "reply", request);
        } else {
            emit!(t, if t.chance(0.05) { "cancel" } else { "reply" }, request);
        }
    }
}

pub fn deadline_by_hand(log: Log) {
    let mut asked = Timers::default();
    log.run(|name, [id, second, third], report| {
        let now = int(if name == "request" { third } else { second });
        asked.expire(now, 50, drop);
        match name {
            "request" => asked.start(id, now),
            "cancel" => _ = asked.started.remove(id),
            _ if asked.started.contains_key(id) => (),
            _ => report("prompt"),
        }
    });
}

pub fn cooldown(t: &mut Trace) {
    let (mut rested, mut paid) = (Vec::new(), VecDeque::new());
    while t.wants_more() {
        t.now += t.rng.u64(..(7_200_000 / t.live as u64).max(2));
        while let Some((account, _)) = paid.pop_front_if(|(_, at)| t.now - *at > 3_600_000) {
            rested.push(account);
        }
        if let Some(&(account, _)) = paid.back().filter(|_| t.fault()) {
            emit!(t, "payout", account);
            continue;
        }
        let pays = !rested.is_empty() && t.chance(0.8);
        let account = if pays { t.take(&mut rested) } else { t.fresh("a") };
        paid.push_back((account, t.now));
        emit!(t, if pays { "payout" } else { "enrol" }, account);
    }
}

pub fn cooldown_by_hand(log: Log) {
    let mut accounts = map::<(Option<i64>, Option<i64>)>();
    log.run(|name, [account, time, _], report| {
        let ((enrolled, paid), now) = (accounts.entry(account.into()).or_default(), int(time));
        if name == "enrol" {
            enrolled.get_or_insert(now);
            return;
        }
        if paid.replace(now).is_some_and(|at| now - at <= 3_600_000) {
            report("spaced");
        }
        if !enrolled.is_some_and(|at| now - at > 60_000) {
            report("aged");
        }
    });
}

/// A forgotten ticket is resolved just after an event has shown that it is overdue.
pub fn tickets(t: &mut Trace) {
    let (mut raised, mut forgotten) = (VecDeque::new(), VecDeque::new());
    while t.wants_more() {
        t.tick(15.0);
        if let Some((ticket, _)) = forgotten.pop_front_if(|(_, at)| t.now - *at > 60) {
            emit!(t, "comment", ticket);
            emit!(t, "resolve", ticket);
        } else if let Some((ticket, _)) = raised.pop_front_if(|(_, at)| t.now - *at > 30) {
            emit!(t, "resolve", ticket);
        } else {
            let ticket = t.fresh("t");
            let list = if t.fault() { &mut forgotten } else { &mut raised };
            list.push_back((ticket, t.now));
            emit!(t, "raise", ticket);
        }
    }
}

/// Leans on the trace: no ticket is raised twice.
pub fn tickets_by_hand(log: Log) {
    let (mut open, mut overdue) = (Timers::default(), Vec::new());
    log.run(|name, [ticket, time, _], report| {
        let now = int(time);
        open.expire(now, 60, |ticket| overdue.push(ticket));
        match name {
            "raise" => open.start(ticket, now),
            "resolve" if open.started.remove(ticket).is_none() => overdue.retain(|t| t != ticket),
            _ => (),
        }
        if !overdue.is_empty() {
            report("inTime");
        }
    });
}

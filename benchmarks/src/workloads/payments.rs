//! Payments.

use crate::by_hand::{Lists, Log, Text, int, link, linked, map, set};
use crate::trace::{Id, Trace, emit};

pub fn refunds(t: &mut Trace) {
    let stages = [("verify", "c"), ("place", "o"), ("bill", "i"), ("pay", "p")];
    let mut pools = [const { Vec::new() }; 4];
    while t.wants_more() {
        let stage = t.any(&[0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4]);
        if stage == 0 {
            emit!(t, "verify", t.add(&mut pools[0], "c"));
        } else if !pools[stage - 1].is_empty() {
            let source = t.any(&pools[stage - 1]);
            let source = t.or_unknown(source);
            match stages.get(stage) {
                Some((name, prefix)) => emit!(t, name, t.add(&mut pools[stage], prefix), source),
                None => emit!(t, "refund", source),
            }
        }
    }
}

pub fn refunds_by_hand(log: Log) {
    let [mut customers, mut orders, mut invoices, mut payments] = [(); 4].map(|()| set::<Text>());
    log.run(|name, [a, b, _], report| match name {
        "verify" => _ = customers.insert(a.into()),
        "place" if customers.contains(b) => _ = orders.insert(a.into()),
        "bill" if orders.contains(b) => _ = invoices.insert(a.into()),
        "pay" if invoices.contains(b) => _ = payments.insert(a.into()),
        "refund" if !payments.contains(a) => report("traced"),
        _ => (),
    });
}

/// An account that is closed too early loses its cards in the next events.
pub fn cards(t: &mut Trace) {
    let mut accounts: Vec<(Id, Vec<Id>)> = Vec::new();
    while t.wants_more() {
        if !accounts.is_empty() && t.chance(0.6) {
            let at = t.index(&accounts);
            let (account, cards) = &mut accounts[at];
            if cards.is_empty() || cards.len() < 4 && t.chance(0.6) {
                emit!(t, "issue", t.add(cards, "c"), *account);
            } else {
                emit!(t, "cancel", t.take(cards));
            }
        } else if t.grows(accounts.len()) {
            accounts.push((t.fresh("a"), Vec::new()));
            emit!(t, "open", accounts[accounts.len() - 1].0);
        } else {
            let (account, cards) = t.take(&mut accounts);
            let mut events: Vec<_> = cards.into_iter().map(|card| ("cancel", card)).collect();
            events.insert(if t.fault() { 0 } else { events.len() }, ("close", account));
            events.into_iter().for_each(|(name, id)| emit!(t, name, id));
        }
    }
}

/// Leans on the trace: a card is issued once.
pub fn cards_by_hand(log: Log) {
    let (mut owners, mut accounts, mut orphans) = (map::<Text>(), map::<(bool, i64)>(), 0);
    log.run(|name, [a, b, _], report| {
        let account = match name {
            "issue" => owners.entry(a.into()).or_insert(b.into()).clone(),
            "cancel" => owners.remove(a).unwrap_or_default(),
            _ => a.into(),
        };
        let (open, cards) = accounts.entry(account.clone()).or_default();
        orphans -= if *open { 0 } else { *cards };
        match name {
            "issue" => *cards += 1,
            "cancel" => *cards -= 1,
            _ => *open = name == "open",
        }
        orphans += if *open { 0 } else { *cards };
        if !*open && *cards == 0 {
            accounts.remove(&account);
        }
        if orphans > 0 {
            report("backed");
        }
    });
}

pub fn limits(t: &mut Trace) {
    let cards = t.many("c", t.live);
    let mut limits = vec![0; cards.len()];
    while t.wants_more() {
        let at = t.index(&cards);
        if limits[at] == 0 || t.chance(0.1) {
            limits[at] = 100 * t.rng.u64(1..=100);
            emit!(t, "cap", cards[at], limits[at]);
        } else {
            let amount = if t.fault() { limits[at] + 1 } else { t.rng.u64(1..=limits[at]) };
            emit!(t, "charge", cards[at], amount);
        }
    }
}

pub fn limits_by_hand(log: Log) {
    let mut limits = map::<i64>();
    log.run(|name, [card, amount, _], report| match name {
        "cap" => _ = limits.insert(card.into(), int(amount)),
        _ if limits.get(card).is_some_and(|&limit| int(amount) <= limit) => (),
        _ => report("within"),
    });
}

pub fn approvals(t: &mut Trace) {
    let (clerks, mut entered, mut approved) = (t.many("c", 200), Vec::new(), Vec::new());
    while t.wants_more() {
        if !approved.is_empty() && t.chance(0.35) {
            emit!(t, "release", t.take(&mut approved));
        } else if t.grows(entered.len()) {
            let (payment, clerk) = (t.fresh("p"), t.index(&clerks));
            entered.push((payment, clerk));
            emit!(t, "enter", payment, clerks[clerk]);
        } else {
            let (payment, clerk) = t.take(&mut entered);
            let distance = if t.fault() { 0 } else { t.rng.usize(1..clerks.len()) };
            approved.push(payment);
            emit!(t, "approve", payment, clerks[(clerk + distance) % clerks.len()]);
        }
    }
}

pub fn approvals_by_hand(log: Log) {
    let (mut entered, mut approved) = (Lists::default(), Lists::default());
    log.run(|name, [payment, person, _], report| match name {
        "enter" => link(&mut entered, payment, person),
        "approve" => link(&mut approved, payment, person),
        _ => {
            let approvers = linked(&approved, payment);
            let is_checked = |clerk| approvers.iter().any(|other| other != clerk);
            if !linked(&entered, payment).iter().all(is_checked) {
                report("fourEyes");
            }
        }
    });
}

pub fn atm(t: &mut Trace) {
    let cards = t.many("c", t.live);
    while t.wants_more() {
        let (card, amount) = (t.any(&cards), 20 * t.rng.u64(1..=25));
        emit!(t, "insert", card);
        emit!(t, "pin", t.or_unknown(card));
        if t.chance(0.9) {
            emit!(t, "approve", card, amount);
            emit!(t, "dispense", card, if t.fault() { 2 * amount } else { amount });
        }
    }
}

pub fn atm_by_hand(log: Log) {
    let (mut stage, mut inserted, mut approved) = (0, Text::default(), Text::default());
    log.run(|name, [card, amount, _], report| {
        let reached = if inserted == card { stage } else { 0 };
        stage = 0;
        match (name, reached) {
            ("insert", _) => (stage, inserted) = (1, card.into()),
            ("pin", 1) => stage = 2,
            ("approve", 2) => (stage, approved) = (3, amount.into()),
            ("dispense", 3) if approved == amount => (),
            ("dispense", _) => report("sequence"),
            _ => (),
        }
    });
}

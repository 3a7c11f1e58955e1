//! Manufacturing.

use crate::by_hand::{Lists, Log, Text, int, link, linked, map, set};
use crate::trace::{Id, Trace, emit};

/// Two parts make a board and two boards a unit. A unit with a recalled part is mostly held back.
pub fn recalls(t: &mut Trace) {
    let (mut lots, mut recalled) = (t.many("l", t.live / 20), set());
    // Parts, boards and units, each with the lots in it.
    let mut stock: [Vec<(Id, Vec<Id>)>; 3] = Default::default();
    while t.wants_more() {
        let (at, stage) = (t.index(&lots), t.rng.usize(..3));
        if t.chance(0.002) {
            let lot = std::mem::replace(&mut lots[at], t.fresh("l"));
            recalled.insert(lot);
            emit!(t, "recall", lot);
        } else if stock[stage].len() < 2 || t.chance(0.5) && t.grows(6 * stock[stage].len()) {
            let part = t.fresh("p");
            stock[0].push((part, vec![lots[at]]));
            emit!(t, "cut", part, lots[at]);
        } else if let Some((name, prefix)) = [("solder", "b"), ("fit", "u")].get(stage) {
            let (whole, pieces) = (t.fresh(prefix), [(); 2].map(|()| t.take(&mut stock[stage])));
            pieces.iter().for_each(|(piece, _)| emit!(t, name, whole, *piece));
            stock[stage + 1].push((whole, pieces.map(|(_, lots)| lots).concat()));
        } else {
            let (unit, lots) = t.take(&mut stock[2]);
            if !lots.iter().any(|lot| recalled.contains(lot)) || t.chance(0.05) {
                emit!(t, "ship", unit);
            }
        }
    }
}

pub fn recalls_by_hand(log: Log) {
    fn inherit(wholes: &mut Lists, whole: &str, pieces: &Lists, piece: &str) {
        wholes.entry(whole.into()).or_default().extend_from_slice(linked(pieces, piece));
    }
    let [mut parts, mut boards, mut units] = [(); 3].map(|()| Lists::default());
    let mut recalled = set::<Text>();
    log.run(|name, [a, b, _], report| match name {
        "cut" => link(&mut parts, a, b),
        "solder" => inherit(&mut boards, a, &parts, b),
        "fit" => inherit(&mut units, a, &boards, b),
        "recall" => _ = recalled.insert(a.into()),
        _ if linked(&units, a).iter().any(|lot| recalled.contains(lot)) => report("clean"),
        _ => (),
    });
}

pub fn ovens(t: &mut Trace) {
    // Each oven with the time from which it may bake, and the time up to which it may.
    let mut ovens: Vec<_> = t.many("o", t.live).into_iter().map(|id| (id, 0, u64::MAX)).collect();
    while t.wants_more() {
        t.tick(30.0);
        let at = t.index(&ovens);
        let (oven, from, until) = &mut ovens[at];
        if t.now > *until {
            if t.fault() {
                emit!(t, "bake", *oven);
            }
            ovens[at] = (t.fresh("o"), 0, u64::MAX);
        } else if t.chance(0.15) {
            *from = t.now + 31;
            emit!(t, "alarm", *oven);
        } else if t.chance(0.03) {
            *until = (*until).min(t.now + 60);
            emit!(t, "condemn", *oven);
        } else if t.now >= *from || t.fault() {
            emit!(t, "bake", *oven);
        }
    }
}

pub fn ovens_by_hand(log: Log) {
    let mut ovens = map::<(Option<i64>, Option<i64>)>();
    log.run(|name, [oven, time, _], report| {
        let ((alarmed, condemned), now) = (ovens.entry(oven.into()).or_default(), int(time));
        match name {
            "alarm" => *alarmed = Some(now),
            "condemn" => _ = condemned.get_or_insert(now),
            _ => {
                if alarmed.is_some_and(|at| now - at <= 30) {
                    report("calm");
                }
                if condemned.is_some_and(|at| now - at > 60) {
                    report("sound");
                }
            }
        }
    });
}

pub fn meters(t: &mut Trace) {
    let mut meters: Vec<_> = t.many("m", t.live).into_iter().map(|id| (id, 0)).collect();
    while t.wants_more() {
        let at = t.index(&meters);
        let (meter, total) = &mut meters[at];
        if t.chance(0.03) {
            *total = 0;
            emit!(t, "replace", *meter);
        } else {
            *total += t.rng.u64(..500);
            emit!(t, "reading", *meter, if t.fault() { *total / 2 } else { *total });
        }
    }
}

pub fn meters_by_hand(log: Log) {
    let mut highest = map::<i64>();
    log.run(|name, [meter, total, _], report| {
        if name == "replace" {
            highest.remove(meter);
            return;
        }
        let (highest, total) = (highest.entry(meter.into()).or_insert(i64::MIN), int(total));
        if total < *highest {
            report("forwards");
        }
        *highest = total.max(*highest);
    });
}

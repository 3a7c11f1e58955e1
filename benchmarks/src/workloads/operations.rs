//! Running a service.

use crate::by_hand::{Lists, Log, Text, link, linked, set};
use crate::trace::{Id, Trace, emit};

pub fn rollouts(t: &mut Trace) {
    let (regions, mut on_call) = (t.many("r", 6), Vec::new());
    // Each release with the number of regions that have passed it.
    let mut releases = Vec::new();
    while t.wants_more() {
        if on_call.is_empty() || t.chance(0.02) {
            emit!(t, "on", t.add(&mut on_call, "e"));
            while on_call.len() > 3 || !on_call.is_empty() && t.chance(0.1) {
                emit!(t, "off", t.take(&mut on_call));
            }
            if let Some((release, _)) = releases.first().filter(|_| t.fault()) {
                emit!(t, "deploy", *release);
            }
            continue;
        }
        let is_new = releases.is_empty() || t.chance(0.3) && t.grows(releases.len());
        let (release, passed) = if is_new { (t.fresh("v"), 0) } else { t.take(&mut releases) };
        if passed == regions.len() || t.fault() {
            emit!(t, "deploy", release);
        } else {
            releases.push((release, passed + 1));
            emit!(t, "pass", release, regions[passed]);
        }
    }
}

pub fn rollouts_by_hand(log: Log) {
    let (mut passed, mut regions, mut on_call) = (Lists::default(), set::<Text>(), set::<Text>());
    log.run(|name, [a, b, _], report| match name {
        "on" => _ = on_call.insert(a.into()),
        "off" => _ = on_call.remove(a),
        "pass" => {
            regions.insert(b.into());
            link(&mut passed, a, b);
        }
        _ => {
            if linked(&passed, a).len() < regions.len() {
                report("everywhere");
            }
            if on_call.is_empty() {
                report("covered");
            }
        }
    });
}

/// Workers are short-lived, so each run has a new one.
pub fn jobs(t: &mut Trace) {
    let mut jobs: Vec<Id> = Vec::new();
    while t.wants_more() {
        if !jobs.is_empty() && t.chance(0.4) {
            let (job, worker) = (t.any(&jobs), t.fresh("w"));
            emit!(t, "run", job, worker);
            if t.chance(0.6) {
                emit!(t, "fail", job, worker);
            }
            if t.fault() {
                emit!(t, "run", job, worker);
            }
        } else if t.grows(jobs.len()) {
            emit!(t, "submit", t.add(&mut jobs, "j"));
        } else {
            emit!(t, "finish", t.take(&mut jobs));
        }
    }
}

pub fn jobs_by_hand(log: Log) {
    let mut failed = Lists::default();
    log.run(|name, [job, worker, _], report| match (name, failed.get_mut(job)) {
        ("submit", _) => _ = failed.insert(job.into(), Vec::new()),
        ("finish", _) => _ = failed.remove(job),
        ("fail", Some(workers)) => workers.push(worker.into()),
        ("run", Some(workers)) if !workers.iter().any(|known| known == worker) => (),
        ("run", _) => report("fresh"),
        _ => (),
    });
}

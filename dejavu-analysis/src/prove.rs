//! Whether one property holds wherever others have held so far.

use crate::machine::{Machine, Signal};
use crate::search::Query;
use crate::{Budget, Decided, Subject, Trace};
use itertools::Itertools;

pub struct Proof {
    /// A shortest trace on which the assumptions hold throughout, and the guarantee fails at last.
    pub counterexample: Decided<Option<Trace>>,
    pub contradictions: Decided<Vec<Contradiction>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Contradiction {
    /// The assumptions hold on no trace of more events than this.
    After(usize),
    /// Each assumption admits the event of this name, but together they never do.
    Event(String),
}

pub fn prove(
    subject: &Subject,
    guarantee: usize,
    assumptions: &[usize],
    values: usize,
    budget: &Budget,
) -> Proof {
    let attempt = || {
        let mut machine = Machine::open(&[subject], values, budget)?;
        let each = assumptions.iter().map(|&property| machine.holds(0, property, budget));
        let each: Vec<_> = each.try_collect()?;
        let all = machine.circuit.and(each.iter().copied());
        let query = Query::assuming(all, !machine.holds(0, guarantee, budget)?);
        let counterexample = machine.shortest(query, budget)?.map(|witness| witness.trace);
        // A refutation needs no warning, so it does not wait long for one.
        let budget = budget.share(if counterexample.is_some() { 20 } else { 1 });
        let contradictions = contradictions(&mut machine, subject, &each, &budget);
        Ok(Proof { counterexample: Ok(counterexample), contradictions })
    };
    attempt().unwrap_or_else(|undecided| Proof {
        counterexample: Err(undecided),
        contradictions: Ok(Vec::new()),
    })
}

fn contradictions(
    machine: &mut Machine,
    subject: &Subject,
    assumptions: &[Signal],
    budget: &Budget,
) -> Decided<Vec<Contradiction>> {
    let all = machine.circuit.and(assumptions.iter().copied());
    if let Some(length) = machine.longest(all, budget)? {
        return Ok(vec![Contradiction::After(length)]);
    }
    let mut found = Vec::new();
    for event in subject.events.iter().filter(|_| assumptions.len() > 1) {
        let occurs = machine.occurs(&event.name);
        let mut admits =
            |&allowed: &Signal| machine.exists(Query::assuming(allowed, occurs), budget);
        if !admits(&all)? && assumptions.iter().map(admits).fold_ok(true, |a, b| a && b)? {
            found.push(Contradiction::Event(event.name.to_string()));
        }
    }
    Ok(found)
}

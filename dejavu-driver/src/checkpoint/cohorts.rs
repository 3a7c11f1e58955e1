//! Runs properties that began at different events.
//!
//! Properties share relations, and a monitor has one first step. So each cohort has a whole monitor of
//! its own, whose verdicts on the other properties are ignored.

use dejavu_runtime::snapshot::{Snapshot, SnapshotError};
use dejavu_runtime::{
    Context, EventError, Label, Monitor, Relation, Signature, State, Storage, Time, Verdict,
    Violation,
};
use std::collections::BTreeMap;

/// Properties that began at the same event, and a monitor whose verdicts count for those only.
pub struct Cohort<M> {
    properties: Vec<usize>,
    pub monitor: M,
}

/// Moves the states that are still needed into monitors like `model`, oldest first. The properties
/// that have no origin come last, with a monitor that has seen no event.
pub fn load<M: Monitor>(
    snapshot: &mut Snapshot,
    model: &M,
    origins: &[Option<usize>],
) -> Result<Vec<Cohort<M>>, SnapshotError> {
    let states = std::mem::take(&mut snapshot.states).into_iter().enumerate();
    let mut states: BTreeMap<_, _> = states.filter(|(_, state)| state.steps > 0).collect();
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (property, origin) in origins.iter().enumerate() {
        let cohort = origin.map(|it| snapshot.cohort(it)).filter(|it| states.contains_key(it));
        members.entry(cohort.unwrap_or(usize::MAX)).or_default().push(property);
    }
    let is_only_one = members.len() == 1;
    let load = |(cohort, properties)| {
        let monitor = match states.remove(&cohort) {
            Some(state) => snapshot.monitor(model, state, is_only_one)?,
            None => model.restarted(),
        };
        Ok(Cohort { properties, monitor })
    };
    members.into_iter().map(load).collect()
}

pub struct Cohorts<M> {
    /// Oldest first.
    members: Vec<Member<M>>,
    /// For each property, its member.
    owners: Vec<usize>,
    /// The time of the last step, if the spec has time bounds.
    now: Option<Time>,
    violations: Vec<Violation>,
}

struct Member<M> {
    monitor: M,
    /// For each event, whether the monitor is told of it. Any other is a step without a name.
    hears: Vec<bool>,
    /// The names of its relations, which those of the other members do not have.
    names: Vec<String>,
}

impl<M: Monitor> Cohorts<M> {
    pub fn new(cohorts: Vec<Cohort<M>>) -> Self {
        let signature = cohorts[0].monitor.signature();
        let (mut members, mut owners) = (Vec::new(), vec![0; signature.properties.len()]);
        for (at, Cohort { properties, monitor }) in cohorts.into_iter().enumerate() {
            properties.iter().for_each(|&property| owners[property] = at);
            let name = |label: Label| format!("{}#{}", label.name, at + 1);
            let names = monitor.labels().into_iter().map(name).collect();
            members.push(Member { monitor, hears: heard_by(&properties, &signature), names });
        }
        // Someone has to count the values of an event that is only declared.
        for event in 0..signature.events.len() {
            members[0].hears[event] |= !members.iter().any(|member| member.hears[event]);
        }
        let clocks = members.iter().map(|member| &member.monitor.parts().0.clock);
        let now = clocks.filter(|clock| clock.steps() > 0).map(|clock| clock.now()).max();
        let now = signature.time_bound.map(|_| now.unwrap_or(Time::EARLIEST));
        Self { members, owners, now, violations: Vec::new() }
    }

    fn monitors(&self) -> impl Iterator<Item = &M> {
        self.members.iter().map(|member| &member.monitor)
    }
}

/// The events of `properties`, and of those that share an event with them, and so on. A property that
/// heard only some of its events might store rows that nothing removes.
fn heard_by(properties: &[usize], signature: &Signature) -> Vec<bool> {
    let mut hears = vec![false; signature.events.len()];
    let mut pending = Vec::from_iter(properties.iter().map(|&it| &signature.mentions[it]));
    let mut others = Vec::from_iter(&signature.mentions);
    while !pending.is_empty() {
        pending.drain(..).flatten().for_each(|&event| hears[event] = true);
        pending.extend(others.extract_if(.., |events| events.iter().any(|&event| hears[event])));
    }
    hears
}

impl<M: Monitor> Monitor for Cohorts<M> {
    fn signature(&self) -> Signature {
        self.members[0].monitor.signature()
    }

    /// All members that hear an event reject it or none does, so one of those goes first.
    fn step(&mut self, event: Option<usize>, values: &[&str], time: Time) -> Verdict<'_> {
        if let Some(from) = self.now.filter(|&now| time < now) {
            return Err(EventError::TimeWentBack { from, to: time });
        }
        let heard = |member: &Member<M>| event.filter(|&event| member.hears[event]);
        let first = self.members.iter().position(|member| heard(member).is_some()).unwrap_or(0);
        self.violations.clear();
        for at in (first..self.members.len()).chain(0..first) {
            let member = &mut self.members[at];
            let violations = member.monitor.step(heard(member), values, time)?.iter();
            self.violations.extend(violations.filter(|it| self.owners[it.index] == at).cloned());
        }
        self.violations.sort_by_key(|violation| violation.index);
        self.now = self.now.map(|_| time);
        Ok(&self.violations)
    }

    fn restarted(&self) -> Self {
        let properties = (0..self.owners.len()).collect();
        Self::new(vec![Cohort { properties, monitor: self.members[0].monitor.restarted() }])
    }

    fn storage(&self) -> Storage {
        self.members[0].monitor.storage()
    }

    fn labels(&self) -> Vec<Label<'_>> {
        let labels =
            self.members.iter().flat_map(|it| it.monitor.labels().into_iter().zip(&it.names));
        labels.map(|(label, name)| Label { name, ..label }).collect()
    }

    fn parts(&self) -> (&Context, Vec<&dyn Relation>) {
        let relations = self.monitors().flat_map(|monitor| monitor.parts().1);
        (self.members[0].monitor.parts().0, relations.collect())
    }

    /// Each member has codes of its own, so only one's relations can go with a context.
    fn parts_mut(&mut self) -> (&mut Context, Vec<&mut dyn Relation>) {
        self.members[0].monitor.parts_mut()
    }

    fn contents(&self) -> Vec<Vec<String>> {
        self.monitors().flat_map(M::contents).collect()
    }

    fn save_cohorts(&self) -> (Vec<State>, Vec<usize>) {
        (self.monitors().map(M::save).collect(), self.owners.clone())
    }
}

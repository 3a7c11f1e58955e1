//! The interface that generated monitors and the interpreter share.

use crate::clock::Clock;
use crate::context::Context;
use crate::relation::{Label, Relation, RelationReport};
use crate::signature::{Signature, Storage};
use crate::state::{Content, State, StateError};
use crate::time::Time;
use crate::value::Text;
use crate::verdict::Verdict;
use hashbrown::HashMap;

/// A monitor as a driver sees it.
pub trait Monitor {
    /// What the spec says about events and properties. Built on each call.
    fn signature(&self) -> Signature;

    /// Judges one event. `event` indexes [`Signature::events`], and is `None` for an event that
    /// the spec does not mention. A spec without time bounds ignores `time`.
    fn step(&mut self, event: Option<usize>, values: &[&str], time: Time) -> Verdict<'_>;

    /// A monitor for the same spec that has seen no event.
    fn restarted(&self) -> Self
    where
        Self: Sized;

    fn storage(&self) -> Storage;

    fn labels(&self) -> Vec<Label<'_>>;

    /// The stored relations, in the order of [`Monitor::labels`].
    fn parts(&self) -> (&Context, Vec<&dyn Relation>);

    fn parts_mut(&mut self) -> (&mut Context, Vec<&mut dyn Relation>);

    /// Brings the derived relations up to date. [`Monitor::load`] calls this.
    fn derive(&mut self) {}

    /// Starts to count the time spent in each relation.
    fn start_profile(&mut self) {
        self.parts().1.iter().for_each(|relation| relation.meter().switch_on());
    }

    fn inspect(&self) -> Vec<RelationReport> {
        let report = |(Label { name, formula, .. }, relation): (Label, &dyn Relation)| {
            let (size, time) = (relation.size(), relation.meter().total());
            let (name, formula) = (name.into(), formula.into());
            RelationReport { name, formula, rows: size.rows, bytes: size.bytes, time }
        };
        self.labels().into_iter().zip(self.parts().1).map(report).collect()
    }

    /// For each relation, its rows for people to read, sorted and with control characters escaped.
    fn contents(&self) -> Vec<Vec<String>> {
        let (context, relations) = self.parts();
        let mut contents: Vec<_> = relations.iter().map(|r| r.show(context)).collect();
        contents.iter_mut().for_each(|lines| lines.sort_unstable());
        contents
    }

    fn save(&self) -> State {
        let (context, relations) = self.parts();
        let saved = self.labels().into_iter().zip(relations).filter(|(it, _)| it.key.is_some());
        State {
            steps: context.clock.steps(),
            time: self.signature().time_bound.map_or(Time::EARLIEST, |_| context.clock.now()),
            codes: context.saved_codes(),
            relations: saved.map(|(label, stored)| (label.formula.into(), stored.save())).collect(),
        }
    }

    /// The state of each cohort, and for each property its cohort. Only a monitor that is made of
    /// others has more than one.
    fn save_cohorts(&self) -> (Vec<State>, Vec<usize>) {
        (vec![self.save()], vec![0; self.storage().properties.len()])
    }

    /// Replaces what this monitor remembers with a state that has exactly its relations. After an
    /// error, the monitor is as it was.
    fn load(&mut self, state: State) -> Result<(), StateError>
    where
        Self: Sized,
    {
        let State { steps, time, codes, relations } = state;
        // Relations that have the same formula go by their order.
        let mut by_formula = HashMap::<_, Vec<_>>::new();
        for (formula, content) in relations.into_iter().rev() {
            by_formula.entry(formula).or_default().push(content);
        }
        let take = |Label { formula, .. }| {
            let content = by_formula.get_mut(formula).and_then(Vec::pop);
            content.map(Some).ok_or_else(|| StateError::Missing { formula: formula.into() })
        };
        let contents = saved_labels(self).into_iter().map(take).collect::<Result<_, _>>()?;
        let left_over = by_formula.into_iter().filter(|(_, contents)| !contents.is_empty());
        if let Some(formula) = left_over.map(|(formula, _)| formula).min() {
            return Err(StateError::Unexpected { formula });
        }
        *self = filled(self, (steps, time, codes), contents)?;
        Ok(())
    }

    /// Frees the codes of values that no set needs. A monitor calls this itself, between steps.
    #[cfg(feature = "sets")]
    #[cold]
    fn sweep(&mut self) {
        let (context, relations) = self.parts_mut();
        let mut usage = context.codes.usage();
        relations.iter().for_each(|relation| relation.mark_used(&mut usage));
        context.codes.sweep(usage);
        context.witnesses = Default::default();
    }
}

pub(crate) fn saved_labels(monitor: &impl Monitor) -> Vec<Label<'_>> {
    monitor.labels().into_iter().filter(|label| label.key.is_some()).collect()
}

/// A monitor like `model`, with these steps, time and codes, and contents for its saved relations.
pub(crate) fn filled<M: Monitor>(
    model: &M,
    (steps, time, codes): (u64, Time, Vec<Option<Text>>),
    contents: Vec<Option<Content>>,
) -> Result<M, StateError> {
    let mut monitor = model.restarted();
    let (context, relations) = monitor.parts_mut();
    let clock = Clock::resumed(steps, time);
    *context = Context::resumed(clock, codes).ok_or(StateError::RepeatedValue)?;
    let saved = model.labels().into_iter().zip(relations).filter(|(it, _)| it.key.is_some());
    for ((label, relation), content) in saved.zip(contents) {
        let loaded = content.map_or(Some(()), |content| relation.load(content));
        loaded.ok_or_else(|| StateError::Malformed { formula: label.formula.into() })?;
    }
    monitor.derive();
    Ok(monitor)
}

//! The interface that generated monitors and the interpreter share.

use crate::clock::Clock;
use crate::context::Context;
use crate::relation::{Label, Relation, RelationReport};
use crate::signature::{Signature, Storage};
use crate::state::{State, StateError};
use crate::time::Time;
use crate::verdict::Verdict;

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
            time: context.clock.now(),
            codes: context.saved_codes(),
            relations: saved.map(|(label, stored)| (label.formula.into(), stored.save())).collect(),
        }
    }

    /// Replaces what this monitor remembers. After an error, the monitor is as it was.
    fn load(&mut self, state: State) -> Result<(), StateError>
    where
        Self: Sized,
    {
        let mut loaded = self.restarted();
        load(&mut loaded, state)?;
        loaded.derive();
        *self = loaded;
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

/// Fills a monitor that has seen no event.
fn load(monitor: &mut impl Monitor, mut state: State) -> Result<(), StateError> {
    let saved_under = |label: &Label| label.key.map(|_| label.formula.to_owned());
    let formulas: Vec<_> = monitor.labels().iter().map(saved_under).collect();
    let (context, relations) = monitor.parts_mut();
    let clock = Clock::resumed(state.steps, state.time);
    *context = Context::resumed(clock, state.codes).ok_or(StateError::RepeatedValue)?;
    for (formula, relation) in formulas.into_iter().zip(relations) {
        let Some(formula) = formula else { continue };
        let Some(at) = state.relations.iter().position(|(saved, _)| *saved == formula) else {
            return Err(StateError::Missing { formula });
        };
        relation.load(state.relations.remove(at).1).ok_or(StateError::Malformed { formula })?;
    }
    Ok(())
}

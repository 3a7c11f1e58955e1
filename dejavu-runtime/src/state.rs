//! A monitor's state as plain data, and as figures for a profile.

use crate::{Clock, Codes, Content, Context, Label, Monitor, Text, Time};
use std::fmt;
use std::time::Duration;

/// Everything that a monitor remembers between events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub steps: u64,
    pub time: Time,
    /// The value of each code that saved sets use.
    pub codes: Vec<Option<Text>>,
    /// Each relation that is not derived, under the formula that defines it.
    pub relations: Vec<(String, Content)>,
}

/// The size of one stored relation, and the time spent reading and writing it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelationReport {
    pub name: String,
    pub formula: String,
    pub rows: usize,
    /// An estimate.
    pub bytes: usize,
    pub time: Duration,
}

/// Why a [`State`] does not suit a monitor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StateError {
    Missing { formula: String },
    Malformed { formula: String },
    RepeatedValue,
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { formula } => write!(f, "nothing is saved for `{formula}`"),
            Self::Malformed { formula } => write!(f, "what is saved for `{formula}` is malformed"),
            Self::RepeatedValue => f.write_str("a saved value has two codes"),
        }
    }
}

impl std::error::Error for StateError {}

pub(crate) fn save(monitor: &(impl Monitor + ?Sized)) -> State {
    let (context, relations) = monitor.parts();
    let relations =
        monitor.labels().into_iter().zip(relations).filter(|(label, _)| !label.is_derived);
    State {
        steps: context.clock.steps(),
        time: context.clock.now(),
        codes: context.codes.save(),
        relations: relations.map(|(label, stored)| (label.formula.into(), stored.save())).collect(),
    }
}

/// Fills a monitor that has seen no event.
pub(crate) fn load(monitor: &mut impl Monitor, mut state: State) -> Result<(), StateError> {
    let saved_under = |label: &Label| (!label.is_derived).then(|| label.formula.to_owned());
    let formulas: Vec<_> = monitor.labels().iter().map(saved_under).collect();
    let (context, relations) = monitor.parts_mut();
    *context = Context::default();
    context.clock = Clock::resumed(state.steps, state.time);
    context.codes = Codes::load(state.codes).ok_or(StateError::RepeatedValue)?;
    for (formula, relation) in formulas.into_iter().zip(relations) {
        let Some(formula) = formula else { continue };
        let Some(at) = state.relations.iter().position(|(saved, _)| *saved == formula) else {
            return Err(StateError::Missing { formula });
        };
        relation.load(state.relations.remove(at).1).ok_or(StateError::Malformed { formula })?;
    }
    Ok(())
}

//! Whether the properties of the same name in two specs give the same verdicts.

use crate::machine::{Machine, Signal};
use crate::search::Query;
use crate::{Budget, Decided, Subject, Trace};
use dejavu_syntax::Diagnostic;
use itertools::Itertools;

pub struct Comparison {
    /// Each name that both specs have, with a shortest trace on which they differ.
    pub properties: Vec<(String, Decided<Option<Difference>>)>,
    /// The events in which the specs demand numbers differently. Only what both accept is compared.
    pub stricter: Vec<String>,
}

/// The verdicts agree until the last event.
pub struct Difference {
    pub trace: Trace,
    pub old_holds: bool,
}

/// Fails, with an error about `new`, if there is nothing to compare or no trace suits both specs.
pub fn compare(
    old: &Subject,
    new: &Subject,
    values: usize,
    budget: &Budget,
) -> Result<Comparison, Diagnostic> {
    let stricter = match_events(old, new)?;
    let names = new.properties();
    let pairs = old.properties().into_iter().enumerate().filter_map(|(at, name)| {
        Some((name, [at, names.iter().position(|other| *other == name)?]))
    });
    let pairs = pairs.collect_vec();
    if pairs.is_empty() {
        return Err(Diagnostic::error("the specs have no property of the same name")
            .hint("properties are compared by name"));
    }
    let mut machine = Machine::open(&[old, new], values, budget);
    let properties = pairs.iter().enumerate().map(|(done, &(name, pair))| {
        let budget = budget.share((pairs.len() - done).min(2));
        let machine = machine.as_mut().map_err(|undecided| *undecided);
        (name.into(), machine.and_then(|machine| difference(machine, pair, &budget)))
    });
    Ok(Comparison { properties: properties.collect(), stricter })
}

fn difference(
    machine: &mut Machine,
    [old, new]: [usize; 2],
    budget: &Budget,
) -> Decided<Option<Difference>> {
    let (old, new) = (machine.holds(0, old, budget)?, machine.holds(1, new, budget)?);
    let target = machine.circuit.xor(old, new);
    let found = machine.shortest(Query { allowed: Signal::TRUE, target, observed: old }, budget)?;
    Ok(found.map(|witness| Difference { trace: witness.trace, old_holds: witness.observed }))
}

/// Refuses events that no trace can have for both specs, and returns [`Comparison::stricter`].
fn match_events(old: &Subject, new: &Subject) -> Result<Vec<String>, Diagnostic> {
    for (before, after) in old.spec.events.iter().cartesian_product(&new.spec.events) {
        let (name, other) = (&before.name.text, &after.name.text);
        let clashes = match name == other {
            true => before.parameters.len() != after.parameters.len(),
            false => {
                name.to_lowercase() == other.to_lowercase()
                    && (new.event(name).is_none() || old.event(other).is_none())
            }
        };
        if clashes {
            return Err(Diagnostic::error(format!(
                "the old spec has `{before}`, and this `{after}`"
            ))
            .label(after.name.span, "one of the specs refuses any trace with this event")
            .hint("give the event the same name and number of values in both"));
        }
    }
    let demands = |subject: &Subject, name: &str| {
        let conditions = subject.event(name).map_or(&[][..], |at| &subject.core.numbers[at]);
        conditions.iter().cloned().enumerate().filter(|(_, when)| !when.is(false)).collect_vec()
    };
    let names = old.events.iter().chain(&new.events).map(|event| event.name.as_str()).unique();
    Ok(names.filter(|name| demands(old, name) != demands(new, name)).map(String::from).collect())
}

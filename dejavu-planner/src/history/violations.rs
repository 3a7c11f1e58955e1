//! How each kind of event can violate a property, in terms of definitions.

use super::define::Definer;
use super::definitions::{DefinitionId, Formula, History};
use super::events::{ByEvent, EventKind, given_by_event, without_other_events};
use dejavu_logic::{Core, Property, Variable, Variables};
use dejavu_syntax::Diagnostic;
use std::collections::BTreeSet;

/// One way to violate a property.
pub struct Violation {
    /// The variables to report.
    pub variables: Vec<Variable>,
    /// Whether the event gives their values, or a witness has to be found.
    pub is_given: bool,
    pub formula: Formula,
}

pub struct Violations {
    pub property: usize,
    pub by_event: ByEvent<Vec<Violation>>,
    /// All that these depend on.
    pub definitions: BTreeSet<DefinitionId>,
}

/// Defines what the properties need.
pub fn define(
    core: &Core,
    uses_stamps: bool,
) -> Result<(History, Vec<Violations>, Variables), Diagnostic> {
    let (mut definer, mut all) = (Definer::new(core, uses_stamps), Vec::new());
    for (index, property) in core.properties.iter().enumerate() {
        let mut events = BTreeSet::from([EventKind::Other]);
        property.violation.map_atoms(|predicate, _| {
            events.insert(EventKind::of(predicate));
            None
        });
        let at = |event| (event, violations(&mut definer, property, event));
        let (by_event, history): (ByEvent<_>, _) =
            (events.into_iter().map(at).collect(), &definer.history);
        history.check_size(property)?;
        let definitions =
            by_event.values().flatten().flat_map(|it| history.definitions_of(&it.formula));
        all.push(Violations { property: index, definitions: definitions.collect(), by_event });
    }
    Ok((definer.history, all, definer.variables))
}

fn violations(definer: &mut Definer, property: &Property, event: EventKind) -> Vec<Violation> {
    let possible = without_other_events(&property.violation, event);
    let mut violations: Vec<_> = (possible.disjuncts().into_iter())
        .map(|disjunct| {
            let given = given_by_event(&disjunct).unwrap_or_default();
            let is_reported = |variable: &&Variable| given.is_empty() || given.contains(variable);
            let (variables, others): (Vec<_>, Vec<_>) =
                property.outer.iter().partition(is_reported);
            let formula = definer.formula(&dejavu_logic::Formula::exists_all(&others, disjunct));
            Violation { variables, is_given: !given.is_empty(), formula }
        })
        .collect();
    violations.sort_by_key(|violation| !violation.is_given);
    violations
}

impl Violations {
    /// The kinds of event at which the check may differ from that at any other.
    pub fn events(&self, history: &History) -> BTreeSet<EventKind> {
        let mut events: BTreeSet<_> = self.by_event.keys().copied().collect();
        for Violation { formula, .. } in &self.by_event[&EventKind::Other] {
            // Defining a temporal operator can bring an event atom to the top.
            events.extend(formula.atoms().map(|(predicate, _)| EventKind::of(predicate)));
            events.extend(
                history.definitions_of(formula).into_iter().flat_map(|it| history.events_of(it)),
            );
        }
        events
    }
}

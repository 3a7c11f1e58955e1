//! The names of generated methods.

use dejavu_planner::UniqueNames;
use dejavu_runtime::Signature;
use itertools::Itertools;
use std::cmp::Reverse;

/// The method for each event. Where two names collide, lower case wins and not the order of the
/// spec, so that moving a declaration cannot swap two methods under their callers.
pub(crate) fn event_methods(signature: &Signature) -> Vec<String> {
    let mut names = UniqueNames::besides(&["on", "on_other_event"]);
    let mut methods = vec![String::new(); signature.events.len()];
    for (at, event) in
        signature.events.iter().enumerate().sorted_by_key(|(_, event)| Reverse(&event.name))
    {
        methods[at] = names.claim(&format!("on_{}", event.name));
    }
    methods
}

//! What has to be remembered: a *definition* for each temporal operator and rule, which gives its
//! value at one step from the current event and the values at the step before.

mod define;
mod definitions;
mod events;
mod keys;
mod stamps;
mod violations;

pub use definitions::{Defined, DefinitionId, Formula, History};
pub use events::{ByEvent, EventKind, for_event, match_event};
pub use violations::{Violation, Violations, define};

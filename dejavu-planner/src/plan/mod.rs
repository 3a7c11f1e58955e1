//! The plan: what to store, and what to do at each event. It is plain data, and both back ends
//! follow it op by op.

mod describe;
mod program;
mod query;
mod reads;
mod verify;
mod walk;

pub use program::*;
pub use query::*;
pub use verify::{Fault, Plan};
pub use walk::{ColumnId, Place, Read, Site, Walk};

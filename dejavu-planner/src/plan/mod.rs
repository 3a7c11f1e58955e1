//! The plan: what to store, and what to do at each event. It is plain data, and both back ends
//! follow it op by op.

mod describe;
mod operands;
mod program;
mod query;
mod reads;
mod verify;

pub use operands::{ColumnId, Place, Site, Walk};
pub use program::*;
pub use query::*;
pub use reads::Read;
pub use verify::{Fault, Plan};

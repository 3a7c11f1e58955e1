//! Sets of tuples that may be infinite, or too large to list.

mod algebra;
mod codes;
mod diagram;
mod map;
mod members;
mod runs;
mod sweep;
mod window;
mod witness;

pub use algebra::{Column, Set};
pub use codes::Codes;
pub use diagram::SLOTS;
pub use map::SetMap;
pub use sweep::Usage;
pub use window::SetWindow;
pub(crate) use witness::Witnesses;

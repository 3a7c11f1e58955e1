//! First-order formulas, the one representation between the resolved tree and the plan.

mod atom;
mod decide;
mod node;
mod rewrite;
mod simplify;
mod term;

pub use atom::{Atom, Comparison};
pub use node::{Formula, Kind, Limit, Operator, Temporal};
pub use rewrite::Leaf;
pub use term::{Term, Variable, Variables};

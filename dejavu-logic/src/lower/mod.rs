//! From the resolved tree to the core formula: no macros, no `P`, `H` or intervals, no lower-case
//! quantifiers, and no ordering that a temporal operator separates from its guards.

mod guards;
mod numbers;
mod translate;

pub use translate::lower;

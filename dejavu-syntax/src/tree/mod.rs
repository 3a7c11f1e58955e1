//! The resolved tree, which every later stage reads.
//!
//! Each call says what it calls, and a call of a macro holds the macro's body with the arguments put
//! in. Each variable is told from all others, and each lower-case quantifier holds the test that a
//! value has been seen. So no reader needs to know about macros, scopes or seen values.

mod formula;
mod seen;
mod uses;

pub use formula::{
    Binder, Callee, Formula, FormulaKind, Property, Resolved, Rule, Target, Term, Variable,
};
pub use uses::{EventAtom, Uses};

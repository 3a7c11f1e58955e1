//! The core logic: atoms, `!`, `&`, `<->`, `Exists`, `@` and `S`.
//!
//! [`lower`] turns resolved properties into a [`Core`], which the planner and the analyses read.

#![forbid(unsafe_code)]

mod core;
mod formula;
mod lower;

pub use core::{Core, Predicate, Property, Rule};
pub use formula::{
    Atom, Comparison, Formula, Kind, Leaf, Limit, Operator, Temporal, Term, Variable, Variables,
};
pub use lower::lower;

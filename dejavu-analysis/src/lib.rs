//! Answers questions about a spec itself. Generated monitors never link this crate.
//!
//! Over finitely many values, a monitor is a finite automaton with clocks. `machine` builds it from
//! the core formula as a circuit, and `search` looks in it for a shortest trace with some outcome.
//! [`lint`], [`compare`] and [`prove`] each ask for such traces. [`automaton`] and [`estimate`] list
//! the circuit's states.

#![forbid(unsafe_code)]

mod automaton;
mod budget;
mod compare;
pub mod estimate;
mod lint;
mod machine;
mod prove;
mod search;
mod trace;

pub use automaton::automaton;
pub use budget::{Budget, Cause, Decided, Undecided};
pub use compare::{Comparison, Difference, compare};
pub use lint::{Examples, Finding, Flaw, Lint, examples, lint};
pub use machine::Subject;
pub use prove::{Contradiction, Proof, prove};
pub use trace::{Event, Trace};

type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

//! Finds the reasons for a true claim, which are smaller true claims.
//!
//! Nothing here evaluates a formula. A step that lacks an answer asks for it and stops, and the
//! tree is built again after the next pass.

mod calls;
mod connectives;
mod since;
mod values;

mod prover;

pub use prover::{Goal, Proof, Prover, Remark};

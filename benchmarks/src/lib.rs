//! Workloads: specs, each with a seeded trace generator and a hand-written monitor.

mod by_hand;
mod catalog;
mod trace;
mod workloads;

pub use catalog::{Group, Workload, catalog};
pub use trace::Format;

//! Checkpoints of real monitors: those of each release, and fresh ones across edits of the spec.

mod editing;
mod folders;
mod generated;
mod random_edits;
mod recorded;
mod support;

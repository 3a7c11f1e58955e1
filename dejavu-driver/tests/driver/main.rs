//! The driver, on a monitor written by hand.

mod checkpoints;
mod csv_forms;
mod named_fields;
mod phases;
mod properties;
mod runs;
mod support;
mod times;

//! The driver, on a monitor written by hand.

mod checkpoints;
mod continued_files;
mod csv_forms;
mod named_fields;
mod names;
mod phases;
mod properties;
mod runs;
mod support;
mod times;

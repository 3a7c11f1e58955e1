//! Runs a monitor over a trace: readers, options and output.

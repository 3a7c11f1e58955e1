//! Turns a checked spec into a plan, and interprets the plan or emits it as Rust.

//! Follows a plan in this process, with the runtime operations that generated code calls.
//!
//! The plan has been verified, so each relation has the layout that its uses expect.

mod interpreter;
mod machine;
mod read;
mod stored;

pub use interpreter::Interpreter;

//! The C interface of a monitor. The header of a generated crate documents it for C.
//!
//! `boundary` has all of the `unsafe` code: it reads the caller's pointers and exports the symbols.

#[allow(unsafe_code)]
mod boundary;
mod handle;
mod types;

pub use boundary::{on, on_event, restore};
pub use handle::Handle;
pub use types::{ABI_VERSION, Binding, Bytes, Status, Value, Violation};

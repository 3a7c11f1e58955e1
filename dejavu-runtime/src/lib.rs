//! What a compiled QTL monitor needs while it runs: values, time and stored relations.

mod monitor;
mod number;
pub mod phase;
mod time;
mod value;

pub use monitor::{Binding, EventError, EventSignature, Monitor, Signature, Verdict, Violation};
pub use number::Number;
pub use time::{Time, TimeError};
pub use value::{Text, Value};

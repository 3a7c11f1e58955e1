//! The rules of the operational language, for its interpreter and for the code generated from it.

mod arithmetic;
mod events;
mod fault;
mod state;
mod text;

pub use crate::Text;
pub use arithmetic::{
    Arithmetic, Real, abs, add, divide, multiply, negate, power, remainder, subtract,
};
pub use events::{Outbox, Scalar, Shown, arguments, last_eval, read, respell, show, trim, truth};
pub use fault::{At, Fault};
pub use state::{PerKey, Saved, Variable, key, save};
pub use text::{MAX_TEXT_BYTES, concat, index_of, length, substring};

/// `value in [list]`
#[inline]
pub fn is_in<T: PartialEq>(value: T, list: &[T]) -> bool {
    list.contains(&value)
}

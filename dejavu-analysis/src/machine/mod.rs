//! A spec's monitor over finitely many values, as a circuit.

mod circuit;
mod cone;
mod ground;
mod numbers;
mod sorts;
mod subject;
mod universe;

pub use circuit::{Gate, Signal};
pub use cone::{Cone, Levels};
pub use ground::Machine;
pub use subject::Subject;
pub use universe::{OTHER, Universe, Value};

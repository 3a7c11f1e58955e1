//! Which relations hold each definition.

mod catalog;
mod decompose;
mod shapes;

pub use catalog::{Catalog, Entry, Formula, Population, Role, Storage, Stored};
pub use decompose::decompose;
pub use shapes::{DefaultValue, Shape, Shapes, full_mask, without_start};

//! A trace generator for each spec, and next to it the monitor that an engineer would write.

pub mod access;
pub mod locks;
pub mod manufacturing;
pub mod operations;
pub mod ordering;
pub mod payments;
pub mod protocols;
pub mod resources;
pub mod timing;

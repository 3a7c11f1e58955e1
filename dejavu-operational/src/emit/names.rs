//! What a program's names and types are called in Rust.

use crate::program::Type;
use dejavu_planner::UniqueNames;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub fn identifiers(names: impl Iterator<Item = String>, reserved: &[&str]) -> Vec<Ident> {
    let mut unique = UniqueNames::besides(reserved);
    names.map(|name| format_ident!("{}", unique.claim(&name))).collect()
}

pub fn rust_type(ty: Type) -> TokenStream {
    match ty {
        Type::Int => quote!(i64),
        Type::Float => quote!(f32),
        Type::Double => quote!(f64),
        Type::Bool => quote!(bool),
        Type::Str => quote!(op::Text),
    }
}

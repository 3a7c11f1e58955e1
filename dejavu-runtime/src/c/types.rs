//! The data that crosses the interface, laid out as the header declares it.

use std::ptr;

/// Changes with any of these layouts, and with the signature of any exported function.
pub const ABI_VERSION: u32 = 1;

/// `dejavu_status`
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    Violated = 1,
    Null = -1,
    Utf8 = -2,
    BadValue = -3,
    Arity = -4,
    NotANumber = -5,
    Time = -6,
    Snapshot = -7,
    Panic = -8,
}

/// `dejavu_value`
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// Not an enum, because C can store any number here.
    pub kind: u32,
    pub text: *const u8,
    pub number: u64,
}

impl Value {
    /// `text` ends with a zero byte.
    pub const STRING: u32 = 0;
    /// `text` has `number` bytes.
    pub const TEXT: u32 = 1;
    pub const SIGNED: u32 = 2;
    pub const UNSIGNED: u32 = 3;
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self { kind: Self::TEXT, text: text.as_ptr(), number: text.len() as u64 }
    }
}

/// `dejavu_bytes`
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Bytes {
    pub data: *const u8,
    pub length: usize,
}

impl Bytes {
    pub const NULL: Self = Self { data: ptr::null(), length: 0 };

    /// The last byte of `terminated` is a zero, which does not count.
    pub const fn before_zero(terminated: &[u8]) -> Self {
        Self { data: terminated.as_ptr(), length: terminated.len().saturating_sub(1) }
    }
}

/// `dejavu_binding`
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub variable: Bytes,
    /// Null stands for any value that the trace has not shown.
    pub value: Bytes,
}

/// `dejavu_violation`
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Violation {
    pub property: Bytes,
    pub index: usize,
    pub bindings: *const Binding,
    pub binding_count: usize,
}

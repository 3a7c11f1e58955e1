//! The system's allocator, which asks first.

use super::process::before_allocating;
use std::alloc::{GlobalAlloc, Layout, System};

/// Lets `--max-memory` stop a run before the allocation that would break the limit, and not a moment
/// after it. Without a limit, an allocation costs one comparison more.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: dejavu_driver::Allocator = dejavu_driver::Allocator;
/// ```
pub struct Allocator;

// SAFETY: each call goes to `System` unchanged, and `before_allocating` does not unwind.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        before_allocating(layout.size());
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        before_allocating(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        before_allocating(size.saturating_sub(layout.size()));
        unsafe { System.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

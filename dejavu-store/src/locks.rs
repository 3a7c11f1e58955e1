//! Lets our SQLite share a process with another copy, such as Python's `sqlite3`.
//!
//! SQLite takes POSIX locks, which belong to the process. A second copy of the library does not
//! see them, drops them when it closes the file, and may delete the log of a run in progress.
//! Linux's open file description locks work with POSIX locks and have neither fault.

#![allow(unsafe_code)]

use rusqlite::ffi::sqlite3_vfs_find;
use std::ffi::{c_int, c_void};
use std::sync::Once;

type Fcntl = unsafe extern "C" fn(c_int, c_int, *mut c_void) -> c_int;

/// Call this before opening any connection.
pub fn tie_to_open_files() {
    static REPLACED: Once = Once::new();
    // SAFETY: the default VFS is a static, and SQLite casts the function back to `fcntl`'s type.
    // On Linux, variadic integers and pointers are passed as fixed ones are.
    REPLACED.call_once(|| unsafe {
        let vfs = sqlite3_vfs_find(std::ptr::null());
        if let Some(replace) = vfs.as_ref().and_then(|vfs| vfs.xSetSystemCall) {
            let call = std::mem::transmute::<Fcntl, unsafe extern "C" fn()>(fcntl);
            replace(vfs, c"fcntl".as_ptr(), Some(call));
        }
    });
}

unsafe extern "C" fn fcntl(file: c_int, command: c_int, argument: *mut c_void) -> c_int {
    let command = match command {
        libc::F_GETLK => libc::F_OFD_GETLK,
        libc::F_SETLK => libc::F_OFD_SETLK,
        libc::F_SETLKW => libc::F_OFD_SETLKW,
        // SAFETY: this is the call that SQLite made.
        _ => return unsafe { libc::fcntl(file, command, argument) },
    };
    // SAFETY: these commands take a pointer to a `flock`.
    unsafe {
        (*argument.cast::<libc::flock>()).l_pid = 0;
        libc::fcntl(file, command, argument)
    }
}

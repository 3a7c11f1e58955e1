//! Holds the resident size of the whole process to a limit.
//!
//! Past the limit, a flag asks the run to stop after its event. Past the ceiling, an eighth higher,
//! the process exits on the spot, since Rust cannot recover from a refused allocation. The allocator
//! measures before it gives out much. A thread measures too, for memory that is not Rust's or is used
//! long after it was reserved, and for programs that have another allocator.

use super::excess::{Culprit, exceeded, resident};
use crate::status::Status;
use same_file::Handle;
use std::cell::Cell;
use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64};
use std::sync::{Mutex, Once, PoisonError};
use std::thread;
use std::time::Duration;

/// About what the system's allocator adds to a block.
const OVERHEAD: usize = 16;
/// Faster than a thread can fill new memory.
const BYTES_PER_MILLISECOND: u64 = 4 << 20;

/// In bytes, or 0 for none.
static LIMIT: AtomicU64 = AtomicU64::new(0);
/// What may be allocated before the size is measured again.
static ALLOWANCE: AtomicIsize = AtomicIsize::new(0);
static IS_OVER: AtomicBool = AtomicBool::new(false);
static WATCHING: Once = Once::new();
/// Whoever holds this lock is the only one who can end the process.
static CULPRIT: Mutex<Culprit> = Mutex::new(Culprit::UNKNOWN);

thread_local! {
    /// Whether this thread holds that lock, so that its allocations must not wait for it.
    static IS_EXEMPT: Cell<bool> = const { Cell::new(false) };
}

/// Holds until the next call.
pub fn set_limit(limit: Option<u64>) -> io::Result<()> {
    ALLOWANCE.store(0, Relaxed);
    IS_OVER.store(false, Relaxed);
    LIMIT.store(limit.unwrap_or(0), Relaxed);
    if limit.is_some() && !WATCHING.is_completed() {
        thread::Builder::new().name("max-memory".into()).spawn(watch)?;
        WATCHING.wait();
    }
    Ok(())
}

#[inline]
pub fn is_over() -> bool {
    IS_OVER.load(Relaxed)
}

/// Runs `act` to its end, whatever the size of the process. It can change what is blamed.
pub fn exempt<T>(act: impl FnOnce(&mut Culprit) -> T) -> T {
    IS_EXEMPT.set(true);
    let result = act(&mut CULPRIT.lock().unwrap_or_else(PoisonError::into_inner));
    IS_EXEMPT.set(false);
    result
}

#[inline(always)]
pub fn before_allocating(size: usize) {
    if LIMIT.load(Relaxed) != 0 {
        charge(size);
    }
}

#[cold]
fn charge(size: usize) {
    let cost = isize::try_from(size + OVERHEAD).unwrap_or(isize::MAX);
    if ALLOWANCE.fetch_sub(cost, Relaxed) < cost && !IS_EXEMPT.get() {
        let room = measure(size as u64);
        ALLOWANCE.store(isize::try_from(room / 4).unwrap_or(isize::MAX), Relaxed);
    }
}

fn watch() {
    WATCHING.call_once(|| {});
    loop {
        let milliseconds = measure(0) / BYTES_PER_MILLISECOND;
        thread::sleep(Duration::from_millis(milliseconds.min(50)).max(Duration::from_micros(500)));
    }
}

/// Returns the room that `wanted` more bytes leave under the ceiling, or exits.
fn measure(wanted: u64) -> u64 {
    exempt(|culprit| {
        let limit @ 1.. = LIMIT.load(Relaxed) else { return u64::MAX };
        let size = resident().unwrap_or(0);
        IS_OVER.store(size > limit, Relaxed);
        limit.saturating_add(limit / 8).checked_sub(size + wanted).unwrap_or_else(|| {
            let message = format!("error: {}\n", exceeded(limit, culprit));
            // Another thread may be waiting for memory with `io::stderr` locked.
            _ = Handle::stderr().and_then(|it| it.as_file().write_all(message.as_bytes()));
            signal_hook::low_level::exit(Status::Error as i32)
        })
    })
}

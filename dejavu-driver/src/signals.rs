//! Ctrl-C, SIGTERM and SIGHUP.
//!
//! A repeated signal does no more than the first, because programs such as `timeout` send theirs
//! twice: to the process and to its group.

use signal_hook::consts::signal::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};

static RECEIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static INSTALLED: Once = Once::new();

pub fn install_handlers() {
    INSTALLED.call_once(|| {
        for signal in stopping_signals() {
            // Without a handler, the signal still ends the process.
            _ = signal_hook::flag::register(signal, Arc::clone(&RECEIVED));
        }
    });
}

/// Whether the program has left it to the driver how the process ends.
pub fn are_handled() -> bool {
    INSTALLED.is_completed()
}

/// A signal that is ignored, as SIGHUP is under `nohup`, stays so.
#[cfg(unix)]
#[allow(unsafe_code)]
fn stopping_signals() -> impl Iterator<Item = i32> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the old one.
    [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction != libc::SIG_IGN
    })
}

#[cfg(not(unix))]
fn stopping_signals() -> impl Iterator<Item = i32> {
    [SIGINT, SIGTERM].into_iter()
}

/// Tells whether a signal has come, cheaply enough to ask at every event.
#[derive(Clone, Copy)]
pub struct Signals(&'static AtomicBool);

impl Signals {
    pub fn new() -> Self {
        Self(&RECEIVED)
    }

    #[inline]
    pub fn received(self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

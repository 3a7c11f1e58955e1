//! Ctrl-C and SIGTERM.
//!
//! A repeated signal does no more than the first, because programs such as `timeout` send theirs
//! twice: to the process and to its group.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};

static RECEIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn install_handlers() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [SIGINT, SIGTERM] {
            // Without a handler, the signal still ends the process.
            _ = signal_hook::flag::register(signal, Arc::clone(&RECEIVED));
        }
    });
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

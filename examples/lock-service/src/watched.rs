//! A mutex that tells a monitor who takes and releases it.

use lock_order::Monitor;
use lock_order::runtime::{Verdict, Violation};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::thread;

/// A monitor is a plain value, so threads share it like any other.
#[derive(Default)]
pub struct Watcher {
    monitor: Mutex<Monitor>,
    violations: AtomicUsize,
}

pub struct Watched<'a, T> {
    name: String,
    mutex: Mutex<T>,
    watcher: &'a Watcher,
}

pub struct Guard<'a, T> {
    lock: &'a Watched<'a, T>,
    inner: MutexGuard<'a, T>,
}

impl Watcher {
    pub fn watch<T>(&self, name: String, value: T) -> Watched<'_, T> {
        Watched { name, mutex: Mutex::new(value), watcher: self }
    }

    pub fn violations(&self) -> usize {
        self.violations.load(Relaxed)
    }

    fn tell(&self, event: impl for<'m> FnOnce(&'m mut Monitor, &str) -> Verdict<'m>) {
        let thread = thread::current();
        let name = thread.name().expect("the service names its threads");
        let mut monitor = self.monitor.lock().unwrap();
        let violations = event(&mut monitor, name).expect("the spec has no numbers or times");
        for violation in violations {
            eprintln!("{}", describe(violation));
            self.violations.fetch_add(1, Relaxed);
        }
    }
}

fn describe(violation: &Violation) -> String {
    violation.bindings.iter().fold(format!("{}:", violation.property), |text, binding| {
        format!("{text} {}={}", binding.variable, binding.value.as_deref().unwrap_or("*"))
    })
}

impl<T> Watched<'_, T> {
    /// Tells the monitor first, so that a deadlock is reported before the thread blocks.
    pub fn lock(&self) -> Guard<'_, T> {
        self.watcher.tell(|monitor, thread| monitor.on_acquire(thread, &self.name));
        Guard { lock: self, inner: self.mutex.lock().unwrap() }
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.lock.watcher.tell(|monitor, thread| monitor.on_release(thread, &self.lock.name));
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.inner
    }
}

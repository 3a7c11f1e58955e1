//! The progress bar.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::time::{Duration, Instant};

/// A run that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const TEMPLATE: &str = "{wide_bar} {percent:>3}%  {msg}, {eta} left";

pub struct Progress {
    size: u64,
    start: Instant,
    /// The bytes and events that were behind us at the start.
    origin: Option<(u64, u64)>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// `None` unless standard error is a terminal.
    pub fn new(size: u64) -> Option<Self> {
        let progress = Self { size, start: Instant::now(), origin: None, bar: None };
        std::io::stderr().is_terminal().then_some(progress)
    }

    pub fn update(&mut self, bytes: u64, events: u64) {
        let (first_byte, first_event) = *self.origin.get_or_insert((bytes, events));
        let elapsed = self.start.elapsed();
        if elapsed < DELAY {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(TEMPLATE);
            let bar = ProgressBar::new(self.size.saturating_sub(first_byte));
            let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            bar.set_position(bytes.saturating_sub(first_byte));
            bar.reset_eta();
            bar
        });
        let rate = (events - first_event) as f64 / elapsed.as_secs_f64();
        bar.set_position(bytes.saturating_sub(first_byte));
        bar.set_message(format!("{} events/s", indicatif::HumanCount(rate as u64)));
    }

    /// Runs `write` with the bar off the screen.
    pub fn suspend<T>(progress: Option<&Self>, write: impl FnOnce() -> T) -> T {
        match progress.and_then(|progress| progress.bar.as_ref()) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

//! Times each event of a trace that is already in memory: `latency TRACE RUNS`.
//!
//! The suite appends a use of `calls!`, and builds this as an example of a generated crate.

#![allow(dead_code, irrefutable_let_patterns, reason = "not every spec has times and values")]

use std::ffi::c_void;
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

struct Event<'a> {
    index: usize,
    values: &'a [&'a str],
    time: i64,
}

trait Interface {
    fn new() -> Self;

    /// Gives the number of violations.
    fn judge(&mut self, event: &Event) -> usize;
}

/// A monitor of the shared library.
struct C(*mut c_void);

macro_rules! c_function {
    ($library:ident $name:ident ($($parameter:ident: $kind:ty),*) -> $result:ty) => {{
        unsafe extern "C" {
            #[link_name = concat!(stringify!($library), "_monitor_", stringify!($name))]
            fn function($($parameter: $kind),*) -> $result;
        }
        function
    }};
}

macro_rules! calls {
    (
        $library:ident, $timed:literal,
        $($index:tt $name:literal => $method:ident($($value:ident),*) $(at $time:ident)?;)*
    ) => {
        use $library::Monitor as Typed;
        use $library::runtime::c::Value;

        const IS_TIMED: bool = $timed;
        const NAMES: &[&str] = &[$($name),*];

        impl Interface for Typed {
            fn new() -> Self {
                Self::default()
            }

            #[inline]
            fn judge(&mut self, event: &Event) -> usize {
                let verdict = match event.index {
                    $($index => {
                        let &[$($value,)* ..] = event.values else { panic!("too few values") };
                        $(let $time = event.time;)?
                        self.$method($($value,)* $($time)?)
                    })*
                };
                verdict.expect("the trace is valid").len()
            }
        }

        impl Interface for C {
            fn new() -> Self {
                // SAFETY: declared as in the header.
                Self(unsafe { c_function!($library new() -> *mut c_void)() })
            }

            #[inline]
            fn judge(&mut self, event: &Event) -> usize {
                let status = match event.index {
                    $($index => {
                        let &[$($value,)* ..] = event.values else { panic!("too few values") };
                        $(let number = event.time.cast_unsigned();
                        let $time = Value { kind: Value::SIGNED, text: std::ptr::null(), number };)?
                        let on = c_function!($library $method(
                            monitor: *mut c_void $(, $value: Value)* $(, $time: Value)?
                        ) -> i32);
                        // SAFETY: declared as in the header, and the values outlive the call.
                        unsafe { on(self.0 $(, $value.into())* $(, $time)?) }
                    })*
                };
                assert!(status >= 0, "the trace is valid");
                let violations = c_function!($library violations(
                    monitor: *mut c_void, count: &mut usize
                ) -> *const c_void);
                let mut count = 0;
                if status > 0 {
                    // SAFETY: declared as in the header.
                    unsafe { violations(self.0, &mut count) };
                }
                count
            }
        }

        impl Drop for C {
            fn drop(&mut self) {
                // SAFETY: declared as in the header.
                unsafe { c_function!($library free(monitor: *mut c_void) -> ())(self.0) }
            }
        }
    };
}

/// The suite's traces have no quotes.
fn events<'a>(text: &str, mut fields: &'a [&'a str]) -> Vec<Event<'a>> {
    let event = |line: &str| {
        let record = fields.split_off(..line.split(',').count()).unwrap();
        let (values, time) = record[1..].split_at(record.len() - 1 - usize::from(IS_TIMED));
        let index = NAMES.iter().position(|name| *name == record[0]).unwrap_or(NAMES.len());
        Event { index, values, time: time.first().map_or(0, |time| time.parse().unwrap()) }
    };
    text.lines().map(event).collect()
}

/// The violations and the time of one pass, with no clock between events.
fn total<I: Interface>(events: &[Event]) -> (Duration, usize) {
    let (mut monitor, start) = (I::new(), Instant::now());
    let violations = events.iter().map(|event| monitor.judge(event)).sum();
    (start.elapsed(), violations)
}

/// Sorted nanoseconds. Each event counts with its fastest run, which leaves out interruptions.
fn each<I: Interface>(events: &[Event], runs: usize) -> Vec<u128> {
    let mut times = vec![u128::MAX; events.len()];
    for _ in 0..runs {
        let mut monitor = I::new();
        for (event, least) in events.iter().zip(&mut times) {
            let start = Instant::now();
            black_box(monitor.judge(black_box(event)));
            *least = start.elapsed().as_nanos().min(*least);
        }
    }
    times.sort_unstable();
    times
}

/// Does nothing, to show what reading the clock adds.
impl Interface for () {
    fn new() {}

    fn judge(&mut self, _: &Event) -> usize {
        0
    }
}

fn report<I: Interface>(name: &str, events: &[Event], runs: usize) {
    let (total, violations) = (0..runs).map(|_| total::<I>(events)).min().unwrap();
    let (times, count) = (each::<I>(events, runs), events.len());
    let mean = total.as_nanos() as f64 / count as f64;
    let [median, tail, worst] = [count / 2, count * 999 / 1000, count - 1].map(|at| times[at]);
    let clock = each::<()>(events, runs)[count / 2];
    println!("{name},{violations},{mean},{median},{tail},{worst},{clock}");
}

fn main() {
    let arguments: Vec<_> = env::args().collect();
    let (text, runs) = (fs::read_to_string(&arguments[1]).unwrap(), arguments[2].parse().unwrap());
    let fields: Vec<_> = text.lines().flat_map(|line| line.split(',')).collect();
    let events = events(&text, &fields);
    println!("interface,violations,mean,median,tail,worst,clock");
    report::<Typed>("typed", &events, runs);
    report::<C>("C", &events, runs);
}

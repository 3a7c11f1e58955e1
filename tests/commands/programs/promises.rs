//! Runs as a test of the crate that is generated from `trades.qtl`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::CStr;
use std::fmt::Debug;
use trades::runtime::c::{self, Handle, Status};
use trades::runtime::snapshot::Persist;
use trades::runtime::{
    Context, EventError, Label, Monitor as _, Relation, Signature, Storage, Time, Verdict,
};
use trades::{Monitor, property};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn signed_in() -> Monitor {
    let mut monitor = Monitor::default();
    assert_eq!(monitor.on_login("ann", 10), Ok(&[][..]));
    monitor
}

fn violated(verdict: Verdict) -> Vec<usize> {
    verdict.unwrap().iter().map(|violation| violation.index).collect()
}

#[test]
fn a_monitor_is_a_plain_value() {
    fn plain<T: Send + Clone + Debug + Default + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    let mut monitor = plain(signed_in());
    let mut copy = monitor.clone();
    copy.on_logout("ann", 11).unwrap();
    assert_eq!(violated(copy.on_bid("ann", 5, 12)), [property::SIGNED_IN.index]);
    assert_eq!(violated(monitor.on_bid("ann", 5, 12)), []);
}

#[test]
fn typed_values_are_their_text() {
    let mut monitor = Monitor::new();
    monitor.on_login(7u8, 1).unwrap();
    monitor.on_login(true, 1).unwrap();
    assert_eq!(violated(monitor.on("bid", &["7", "1.5"], 2)), []);
    assert_eq!(violated(monitor.on_bid(String::from("TRUE"), -1, 2)), [property::ABOVE_ZERO.index]);
}

#[test]
fn events_that_neither_violate_nor_grow_the_state_allocate_nothing() {
    let (mut monitor, mut handle) = (Monitor::new(), Handle::new(|| Some(Monitor::new())));
    let mut allocations = |times: std::ops::Range<u64>| {
        let before = ALLOCATIONS.get();
        for time in times {
            assert_eq!(monitor.on_login(time % 8, time), Ok(&[][..]));
            assert_eq!(monitor.on_bid(time % 8, time + 1, time), Ok(&[][..]));
            assert_eq!(monitor.on("logout", &["3"], time), Ok(&[][..]));
            let time = c::Value { kind: c::Value::UNSIGNED, text: std::ptr::null(), number: time };
            let status =
                unsafe { c::on(handle.as_deref_mut(), "login".into(), &"a".into(), 1, time) };
            assert_eq!(status, Status::Ok);
        }
        ALLOCATIONS.get() - before
    };
    assert!(allocations(0..1000) > 0);
    assert_eq!(allocations(1000..5000), 0);
}

#[test]
fn a_rejected_event_changes_nothing() {
    let mut monitor = signed_in();
    let before = format!("{monitor:?}");
    assert!(matches!(monitor.on("login", &[], 500), Err(EventError::Arity { .. })));
    assert!(matches!(monitor.on_bid("bob", "much", 500), Err(EventError::NotANumber { .. })));
    assert!(matches!(monitor.on_logout("ann", 9), Err(EventError::TimeWentBack { .. })));
    assert_eq!(format!("{monitor:?}"), before);
}

#[test]
fn a_restored_monitor_goes_on_where_the_snapshot_was_taken() {
    let (bytes, mut monitor) = (signed_in().snapshot(), Monitor::new());
    monitor.restore(&bytes).unwrap();
    monitor.restore(&bytes[..bytes.len() - 1]).unwrap_err();
    assert_eq!(violated(monitor.on_bid("ann", 5, 110)), []);
    assert_eq!(violated(monitor.on_bid("ann", 5, 111)), [property::SIGNED_IN.index]);
}

/// Panics at an event that the spec does not mention.
#[derive(Clone)]
struct Faulty(Monitor);

impl trades::runtime::Monitor for Faulty {
    fn signature(&self) -> Signature {
        self.0.signature()
    }

    fn step(&mut self, event: Option<usize>, values: &[&str], time: Time) -> Verdict<'_> {
        self.0.step(Some(event.unwrap()), values, time)
    }

    fn restarted(&self) -> Self {
        Self(Monitor::new())
    }

    fn storage(&self) -> Storage {
        self.0.storage()
    }

    fn labels(&self) -> Vec<Label<'_>> {
        self.0.labels()
    }

    fn parts(&self) -> (&Context, Vec<&dyn Relation>) {
        self.0.parts()
    }

    fn parts_mut(&mut self) -> (&mut Context, Vec<&mut dyn Relation>) {
        self.0.parts_mut()
    }
}

#[test]
fn a_panic_stops_at_the_c_interface_and_no_verdict_follows() {
    let mut handle = Handle::new(|| Some(Faulty(Monitor::new())));
    let mut on = |event| unsafe { c::on_event(handle.as_deref_mut(), event, ["a".into()], None) };
    assert_eq!([on(Some(0)), on(None), on(Some(0))], [Status::Ok, Status::Panic, Status::Panic]);
    let error = unsafe { CStr::from_ptr(Handle::error(handle.as_deref()).cast()) };
    assert!(error.to_str().unwrap().contains("panicked"));
    assert!(Handle::copy(handle.as_deref()).is_none());
    assert!(Handle::<Faulty>::new(|| panic!()).is_none());
}

use crate::support::{Files, Setup, assert_refused, events};
use dejavu_driver::Status;

#[test]
fn times_are_exact() {
    let log = "tick,-3\ntick,0.25\ntick,5.1752576E8\ntick,9223372036854775807\n";
    let expected = "tick@-3 tick@0.25 tick@517525760 tick@9223372036854775807";
    assert_eq!(events("t.timed.csv", log, ""), expected);
    assert_eq!(events("t.csv", log, "--timed"), expected);
    assert_eq!(events("log_timed.csv", "close,5\n", ""), "close|5");
}

#[test]
fn dates_are_seconds() {
    let log = "tick,1970-01-01T00:01:00Z\ntick,1970-01-01 02:01:00.000000001+02:00\n";
    assert_eq!(events("t.timed.csv", log, ""), "tick@60 tick@60.000000001");
    let local = "tick,1970-01-02 00:00:00\n";
    assert_refused("t.timed.csv", local, "", &["t.timed.csv:1:", "--assume-utc"]);
    assert_eq!(events("t.timed.csv", local, "--assume-utc"), "tick@86400");
}

#[test]
fn a_leap_second_keeps_the_order() {
    for (zone, flags) in [("Z", ""), ("+00:00", ""), ("", "--assume-utc")] {
        let times = ["01T23:59:59.9", "01T23:59:60.1", "01 23:59:60.7", "02T00:00:00"];
        let log = times.map(|time| format!("tick,1970-01-{time}{zone}\n")).concat();
        let expected = "tick@86399.9 tick@86399.999999999 tick@86399.999999999 tick@86400";
        assert_eq!(events("t.timed.csv", log, flags), expected);
    }
    assert_eq!(events("t.timed.csv", "tick,1970-01-01T00:00:59.60Z", ""), "tick@59.6");
}

#[test]
fn bad_times() {
    for (row, cause) in [
        ("tick", "no time"),
        ("close,a", "neither a number nor RFC 3339"),
        ("tick,1e40", "out of range"),
        ("tick,\"6,5\"", "--decimal-comma"),
        ("tick,4", "from 5 to 4"),
        ("close,6", "read as the time"),
    ] {
        assert_refused("t.timed.csv", format!("tick,5\n{row}\n"), "", &["t.timed.csv:2:", cause]);
    }
}

#[test]
fn after_a_clock_reset_differences_count_again() {
    let log = "tick,10\ntick,3\ntick,5\ntick,0\ntick,1\n";
    let expected = "tick@10 tick@10 tick@12 tick@12 tick@13";
    assert_eq!(events("t.timed.csv", log, "--allow-clock-reset"), expected);
}

#[test]
fn a_rejected_event_does_not_move_the_clock() {
    let run = Setup::new("t.timed.csv", "tick,1\nclose,99\ntick,2\n", "--on-bad-event skip").run();
    assert!(run.out.starts_with("Processed 2 events"), "{}", run.out);
}

#[test]
fn a_time_bound_needs_times() {
    let run = |name, log| Setup::new(name, log, "").run_with(None, &mut Files::with_time_bound());
    for log in ["", "tick\n", "event,file\n"] {
        let run = run("t.csv", log);
        assert_eq!(run.status, Status::Error);
        assert!(run.err.contains("`P[<=5]` on its line 3") && run.err.contains("--timed"));
    }
    assert_eq!(run("t.csv", "event,time\ntick,1\n").status, Status::Passed);
    assert_eq!(run("t.jsonl", r#"{"event":"tick","time":1}"#).status, Status::Passed);
    assert_eq!(run("t.jsonl", r#"{"event":"tick"}"#).status, Status::Error);
}

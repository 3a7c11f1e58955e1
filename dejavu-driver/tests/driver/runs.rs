//! Output and exit status.

use crate::support::{Files, Setup, assert_refused};
use dejavu_driver::{Check, Observer, Options, Status, Step};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use std::io;

const LOG: &str = "open,a,r\n\nclose,b\nnote\nclose,a\nclose,a\n";
const SUMMARY: &str = "Processed 5 events
2 errors detected!

Event counts:
  open  : 1
  close : 3
  gauge : 0  (only in the spec)
  tick  : 0  (only in the spec)
  note  : 1  (only in the trace)
";

#[test]
fn text() {
    let run = Setup::new("t.csv", LOG, "").run();
    let violations = "*** Property opened violated on event number 2:
    close(b)
    at t.csv:3
    with f = b, m = *

*** Property opened violated on event number 5:
    close(a)
    at t.csv:6
    with f = a, m = *

";
    assert_eq!(run.out, format!("{violations}{SUMMARY}"));
    assert_eq!((run.status, run.err.as_str()), (Status::Violated, ""));
    assert_eq!(Setup::new("t.csv", LOG, "--quiet").run().out, SUMMARY);
    assert_eq!(Setup::new("t.csv", "tick", "").run().status, Status::Passed);
}

#[test]
fn json() {
    let run = Setup::new("t.csv", LOG, "--format json").run();
    let first = r#"{"property":"opened","event_number":2,"line":3,"event":"close","args":["b"],"bindings":{"f":"b","m":"*"}}"#;
    assert_eq!((run.out.lines().next(), run.out.lines().count()), (Some(first), 2));
    assert_eq!(run.err, SUMMARY);
    let two_files = Setup::files(&[("1.csv", b"tick"), ("2.csv", b"close,a")], "--format json");
    assert!(two_files.run().out.contains(r#""event_number":2,"file":"2.csv","line":1,"#));
}

#[test]
fn result_file() {
    let setup = Setup::new("t.csv", format!("{LOG}close\n"), "--result-file ./results");
    let run = setup.run();
    assert_eq!(run.status, Status::Error);
    assert!(run.err.starts_with("t.csv:7: `close` takes 1 value"), "{}", run.err);
    assert!(run.out.contains("number 5") && !run.out.contains("Processed"));
    assert_eq!(setup.read("results"), "2\n5\n");

    let setup = Setup::new("t.csv", LOG, "--result-file ././t.csv");
    assert!(setup.run().err.contains("would be overwritten"));
    assert_eq!(setup.read("t.csv"), LOG);
    assert_refused("t.csv", LOG, "--result-file ././new --checkpoint ./new", &["overwritten"]);
}

#[test]
fn debug_and_profile() {
    let out = Setup::new("t.csv", "open,a,r\ntick\nclose,a", "--mode debug").run().out;
    let expected = r#"open stores [open(f, "r"), close(f))

After event 1, open(a,r):
    + open ("a")

After event 2, tick:
    no change

After event 3, close(a):
    - open ("a")

Processed 3"#;
    assert!(out.starts_with(expected), "{out}");

    let out = Setup::new("t.csv", "open,a,r\nopen,b,r", "--mode profile").run().out;
    let mut profile = csv::Reader::from_reader(out.rsplit("\n\n").next().unwrap().as_bytes());
    assert_eq!(profile.headers().unwrap(), vec!["relation", "rows", "bytes", "seconds", "formula"]);
    let row = profile.records().next().unwrap().unwrap();
    assert_eq!([&row[0], &row[1], &row[4]], ["open", "2", r#"[open(f, "r"), close(f))"#]);
}

#[test]
fn max_memory_names_the_relation() {
    let log: String = (0..5000).map(|n| format!("open,{n},r\n")).collect();
    assert_refused("t.csv", &log, "--max-memory 10K", &["10.00 KiB", "`open` stores [open(f"]);
    assert_eq!(Setup::new("t.csv", log, "--max-memory 1.5GiB").run().status, Status::Passed);
}

#[test]
fn fail_fast() {
    let run = Setup::new("t.csv", LOG, "--fail-fast").run();
    assert_eq!(run.status, Status::Violated);
    assert!(run.out.contains("Processed 2 events\n1 errors detected!"));
}

#[test]
fn bad_events_can_be_skipped() {
    let log =
        b"close\nClose,a\nclose,\xff\xfe,x\nclose,\"a\"b\ngauge,x\nclose,a\nclose,\"a\ntick\n";
    let run = Setup::new("t.csv", log, "--on-bad-event skip").run();
    let lines: Vec<_> = run.err.lines().filter_map(|it| it.strip_prefix("error: t.csv:")).collect();
    assert_eq!(lines.iter().map(|line| &line[..1]).collect::<String>(), "123457");
    assert!(run.out.contains("number 1:\n    close(a)\n    at t.csv:6\n"));
    assert!(run.out.contains("Processed 2 events\n1 errors detected!\n6 bad events skipped!"));
    assert_eq!(run.status, Status::Error);
}

#[test]
fn control_rows_are_not_steps() {
    let out = Setup::new("t.timed.csv", "#init#\ntick,1\n#end#\nclose,a,2\n", "").run().out;
    assert!(out.starts_with("Processed 1 events\n0 errors"));
    assert!(out.contains("number 2:\n    close(a) at time 2\n"));
    assert!(out.contains("Processed 2 events\n1 errors"));
}

#[test]
fn a_trace_without_the_events_of_the_spec_does_not_pass() {
    let junk: String = (0..3000).map(|n| format!("name{n}\n")).collect();
    for (log, found) in [
        ("", "the trace has no events"),
        ("note\n", "the trace has `note`\n"),
        (&junk, "`name100`, `name101` and others\n"),
    ] {
        for format in ["text", "json"] {
            let run = Setup::new("t.csv", log, &format!("--format {format}")).run();
            assert_eq!((run.status, run.out.as_str()), (Status::Error, ""));
            assert!(run.err.starts_with("none of the spec's events"), "{}", run.err);
            assert!(run.err.contains(found) && run.err.lines().count() == 2, "{}", run.err);
        }
        let run = Setup::new("t.csv", log, "--allow-vacuous").run();
        assert_eq!((run.status, run.err.as_str()), (Status::Passed, ""));
        assert!(run.out.starts_with("Processed") && run.out.lines().count() < 20);
    }
}

#[test]
fn a_trace_that_was_not_read_to_its_end_is_not_called_vacuous() {
    let setup = Setup::new("t.csv", "note\n".repeat(50_000) + "tick\n", "");
    let check = Check::new(&setup.options).interrupt(|| true);
    let outcome = check.output(io::sink()).messages(io::sink()).run(&mut Files::default());
    assert_eq!((outcome.status, outcome.cut_short), (Status::Unfinished, true));
}

#[test]
fn a_followed_file_that_never_had_an_event_does_not_pass() {
    let (setup, mut pauses) = (Setup::new("t.csv", "note\n", "--follow"), 0..5);
    let check = Check::new(&setup.options).interrupt(|| pauses.next().is_none());
    let outcome = check.output(io::sink()).messages(io::sink()).run(&mut Files::default());
    assert_eq!((outcome.status, outcome.vacuous), (Status::Error, true));
}

#[test]
fn events_before_a_checkpoint_count() {
    let setup = Setup::new("t.csv", "tick\n", "--checkpoint ./saved --allow-new-trace");
    assert_eq!(setup.run().status, Status::Passed);
    std::fs::write(&setup.options.trace.paths[0], "note\n").unwrap();
    assert_eq!(setup.run().status, Status::Passed);
}

#[test]
fn the_trace_cannot_drive_the_terminal() {
    let log = "close,\x1b[2J\u{9b}\u{202e}\x7f\nx\x1b]0\x07\nclose,*\ngauge,\x1b\nTick\x1b,\"";
    for format in ["text", "json"] {
        let run =
            Setup::new("\x1b.csv", log, &format!("--on-bad-event skip --format {format}")).run();
        let all = run.out + &run.err;
        assert!(all.chars().all(|c| c == '\n' || matches!(c, ' '..='~')), "{all:?}");
        assert!(all.contains(r#""\u001b[2J\u009b\u202e\u007f""#) && all.contains(r#""*""#));
    }
}

#[test]
fn the_counts_are_bounded() {
    let log: String = (0..3000).map(|n| format!("name{n}\n")).chain(["tick".into()]).collect();
    let out = Setup::new("t.csv", log, "").run().out;
    assert!(out.contains("other names : 2000") && out.contains("tick        : 1\n"));
}

#[test]
fn missing_traces() {
    assert_refused("t.csv", "close,a", "no-such.csv", &["no-such.csv: cannot open the trace"]);
    assert_refused("t.csv", "close,a", ".", &["directory"]);
    assert_eq!(Check::new(&Options::default()).run(&mut Files::default()).status, Status::Error);
}

struct Failing(io::ErrorKind);

impl io::Write for Failing {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(self.0.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_closed_output_ends_quietly_and_a_full_disk_does_not() {
    let setup = Setup::new("t.csv", "close,a\n".repeat(50_000), "");
    let run = |kind| Check::new(&setup.options).output(Failing(kind)).run(&mut Files::default());
    let closed = run(io::ErrorKind::BrokenPipe);
    assert!(closed.error.is_none() && closed.cut_short && closed.summary.events < 50_000);
    assert_eq!(closed.status, Status::Violated);
    assert_eq!(run(io::ErrorKind::StorageFull).status, Status::Error);
}

#[test]
fn an_interrupted_file_has_not_passed() {
    let setup = Setup::new("t.csv", "tick\n".repeat(50_000), "");
    let mut pauses = 0..2;
    let check = Check::new(&setup.options).interrupt(|| pauses.next().is_none());
    let outcome = check.output(io::sink()).messages(io::sink()).run(&mut Files::default());
    assert_eq!((outcome.status, outcome.interrupted), (Status::Unfinished, true));
    assert!((1..50_000).contains(&outcome.summary.events));
}

struct Seen(Vec<(u64, u64, usize)>);

impl Observer for Seen {
    fn observe(&mut self, step: &Step, violations: &[Violation]) -> Result<(), PhaseError> {
        self.0.push((step.number, step.event.line, violations.len()));
        if step.number < 4 { Ok(()) } else { Err("enough".into()) }
    }
}

#[test]
fn an_observer_sees_each_step_and_can_end_the_run() {
    let (setup, mut seen) = (Setup::new("t.csv", LOG, "--on-bad-event skip"), Seen(Vec::new()));
    let check = Check::new(&setup.options).observer(&mut seen).output(io::sink());
    assert_eq!(check.run(&mut Files::default()).error.unwrap().to_string(), "enough");
    assert_eq!(seen.0, [(1, 1, 0), (2, 3, 1), (3, 4, 0), (4, 5, 0)]);
}

use crate::support::{Files, Setup};
use dejavu_driver::{Check, Observer, Status, Step};
use dejavu_runtime::phase::{Next, Phase, PhaseError, Pipeline};
use dejavu_runtime::snapshot::{Persist, Snapshot, SnapshotError};
use dejavu_runtime::{Monitor, Time, Violation};
use std::{fs, io};

const FLAGS: &str = "--checkpoint ./saved --result-file ./results";
const HEAD: &str = "file;event;mode\na;open;r\nb;close;\nx;note;\n";
const TAIL: &str = "a;close;\na;close;\n";

fn after_head() -> Setup {
    let setup = Setup::new("t.csv", HEAD, FLAGS);
    assert_eq!(setup.run().status, Status::Violated);
    setup
}

#[test]
fn a_file_that_has_grown_is_resumed() {
    let setup = after_head();
    setup.write("t.csv", [HEAD, TAIL].concat());
    setup.write("results", "2\nwritten after the checkpoint\n");
    let (resumed, whole) = (setup.run(), Setup::new("t.csv", [HEAD, TAIL].concat(), "").run());
    assert_eq!(resumed.err, "note: resuming after event 3, at t.csv:5\n");
    assert!(resumed.out.starts_with("*** Property opened violated on event number 5"));
    assert!(whole.out.ends_with(&resumed.out));
    assert_eq!(setup.read("results"), "2\n5\n");
    assert_eq!((setup.run().status, setup.read("results")), (Status::Violated, "2\n5\n".into()));
}

#[test]
fn a_rotated_file_is_found_by_its_text() {
    let mut setup = after_head();
    setup.write("t.csv.2", "close,old\n");
    setup.write("t.csv.1", [HEAD, TAIL].concat());
    setup.write("t.csv", "close,new\n");
    setup.options.trace.paths = ["t.csv.2", "t.csv.1", "t.csv"].map(|it| setup.path(it)).into();
    setup.run();
    assert_eq!(setup.read("results"), "2\n5\n6\n");
}

#[test]
fn another_trace_needs_a_flag() {
    let mut setup = after_head();
    setup.write("t.csv", "close,a\nclose,a\n".repeat(2) + "tick\ntick\ntick\n");
    assert_eq!(setup.run().status, Status::Error);
    setup.options.allow_new_trace = true;
    for _ in 0..2 {
        setup.run();
        assert_eq!(setup.read("results"), "2\n5\n6\n7\n");
    }
}

#[test]
fn a_line_that_was_judged_half_written_is_refused() {
    let setup = Setup::new("t.csv", "open,a,r", FLAGS);
    setup.run();
    setup.write("t.csv", "open,a,rw\n");
    assert!(setup.run().err.contains("t.csv:1: this line has grown"));
    setup.write("t.csv", "open,a,r\r\nclose,b\n");
    assert!(setup.run().out.contains("number 2:\n    close(b)\n    at t.csv:2"));
}

#[test]
fn a_bad_event_can_be_mended() {
    let setup = Setup::new("t.timed.csv", "open,a,r,5\nclose,a,4\n", FLAGS);
    for _ in 0..2 {
        assert!(setup.run().err.contains("t.timed.csv:2: time goes backwards"));
    }
    setup.write("t.timed.csv", "open,a,r,5\nclose,a,6\n");
    let run = setup.run();
    assert!(run.status == Status::Passed && run.err.contains("after event 1"));
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused_and_kept() {
    let setup = after_head();
    let saved = fs::read(setup.path("saved")).unwrap();
    let flipped = |at: usize| [&saved[..at], &[saved[at] ^ 1], &saved[at + 1..]].concat();
    for bytes in (0..saved.len()).flat_map(|at| [flipped(at), saved[..at].into()]) {
        setup.write("saved", &bytes);
        let err = setup.run().err;
        assert!(err.contains("is damaged") || err.contains("not a checkpoint"), "{err}");
        assert_eq!(fs::read(setup.path("saved")).unwrap(), bytes);
    }
    let mut newer = [&saved[..8], &[3], &saved[9..saved.len() - 4]].concat();
    newer.extend(crc32fast::hash(&newer).to_le_bytes());
    setup.write("saved", newer);
    assert!(setup.run().err.contains("has format 3"));

    setup.write("saved", saved);
    assert!(setup.run_with(None, &mut Files::with_time_bound()).err.contains("another spec"));
    assert_eq!(setup.read("results"), "2\n");
    setup.write("results", "7\n");
    assert!(setup.run().err.contains("lacks the results"));
}

#[test]
fn an_unwritable_checkpoint_is_noticed_at_once() {
    let run = Setup::new("t.csv", "close,a", "--checkpoint ./missing/saved").run();
    assert!(run.out.is_empty() && run.err.contains("cannot write the checkpoint"));
}

#[test]
fn snapshots_and_checkpoints_are_one_format() {
    let (setup, mut monitor) = (after_head(), Files::default());
    monitor.restore(&fs::read(setup.path("saved")).unwrap()).unwrap();
    assert_eq!(monitor.contents(), [[r#"("a")"#]]);
    assert!(matches!(monitor.restore(b"junk"), Err(SnapshotError::NotASnapshot)));

    setup.write("saved", monitor.snapshot());
    setup.write("t.csv", "close,a\nclose,a\n");
    setup.run();
    assert_eq!(setup.read("results"), "5\n");
}

#[test]
fn gaps_survive_a_checkpoint() {
    let setup = after_head();
    let mut snapshot = Snapshot::from_bytes(&fs::read(setup.path("saved")).unwrap()).unwrap();
    snapshot.run.as_mut().unwrap()[0] = 3;
    setup.write("saved", snapshot.into_bytes());
    for _ in 0..2 {
        let check = Check::new(&setup.options).output(io::sink()).messages(io::sink());
        let outcome = check.run(&mut Files::default());
        assert_eq!((outcome.status, outcome.summary.gaps), (Status::Error, 3));
    }
}

struct BrokenDisk;

impl Observer for BrokenDisk {
    fn observe(&mut self, _: &Step<'_>, _: &[Violation]) -> Result<(), PhaseError> {
        Ok(())
    }

    fn sync(&mut self) -> Result<(), PhaseError> {
        Err("cannot sync".into())
    }
}

#[test]
fn no_checkpoint_is_saved_before_the_observer_has_synced() {
    let (setup, mut observer) = (Setup::new("t.csv", HEAD, FLAGS), BrokenDisk);
    let check = Check::new(&setup.options).output(io::sink()).observer(&mut observer);
    assert_eq!(check.run(&mut Files::default()).error.unwrap().to_string(), "cannot sync");
    assert!(!setup.path("saved").exists());
}

/// Passes on every second event, and only while the property holds.
#[derive(Default)]
struct Halve {
    seen: u8,
    forgetful: bool,
}

impl Phase for Halve {
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError> {
        self.seen += 1;
        let may_pass = self.seen == 1 || next.verdicts().holds("opened") == Some(true);
        if self.seen % 2 == 1 && may_pass { next.emit(name, values, time) } else { Ok(()) }
    }

    fn save(&self) -> Option<Vec<u8>> {
        (!self.forgetful).then(|| vec![self.seen])
    }

    fn load(&mut self, state: &[u8]) -> Result<(), PhaseError> {
        [self.seen] = state.try_into()?;
        Ok(())
    }
}

#[test]
fn a_checkpoint_holds_the_phase_and_its_verdicts() {
    let setup = Setup::new("t.csv", "tick\n", FLAGS);
    let run = |mut phase: Halve| setup.run_with(Some(&mut phase), &mut Files::default());
    assert!(run(Halve { seen: 0, forgetful: true }).err.contains("cannot save its state"));
    run(Halve::default());
    setup.write("t.csv", "tick\nclose,a\nclose,b\n");
    assert!(setup.run().err.contains("a run with a first phase"));
    assert!(run(Halve::default()).out.contains("number 2:\n    close(b)"));
}

#[test]
fn a_pipeline_of_stacked_phases_is_restored() {
    let pipeline = || Pipeline::new(Halve::default().then(Halve::default()), Files::default());
    let (mut original, mut restored) = (pipeline(), pipeline());
    for _ in 0..3 {
        original.feed("open", &["a", "r"], Time::ZERO).unwrap();
    }
    restored.restore(&original.snapshot().unwrap()).unwrap();
    assert_eq!((restored.phase.first.seen, restored.phase.second.seen), (3, 2));
    assert_eq!(restored.verdicts().holds("opened"), Some(true));
    assert_eq!(restored.monitor().contents(), original.monitor().contents());
    let [next, expected] = [restored, original].map(|mut pipeline| {
        let mut close = |_| pipeline.feed("close", &["b"], Time::ZERO).unwrap().to_vec();
        Vec::from_iter((0..4).flat_map(&mut close).map(|violation| violation.number))
    });
    assert_eq!((next, expected), (vec![2], vec![2]));
}

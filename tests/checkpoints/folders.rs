//! The checked-in checkpoints that have a folder, with a result file and a trace in two files.

use crate::support::{Folder, tests_folder};
use dejavu_driver::{Check, Options, Outcome};
use dejavu_planner::{Interpreter, compile};
use dejavu_runtime::snapshot::Snapshot;
use dejavu_runtime::{Content, SavedSet};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempDir;

fn folders(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn cases() -> Vec<PathBuf> {
    let versions = folders(&tests_folder().join("checkpoints"));
    let cases = versions.iter().flat_map(|version| folders(version));
    cases.filter(|case| case.join("results").exists()).collect()
}

#[test]
fn a_first_phase_resumes_also_after_an_edit() {
    let (case, folder) = (tests_folder().join("checkpoints/1/phase"), Folder::new());
    let [spec, program, before, after] =
        ["spec.qtl", "spec.pqtl", "before.timed.csv", "after.timed.csv"]
            .map(|name| fs::read_to_string(case.join(name)).unwrap());
    folder.write("checkpoint", fs::read(case.join("checkpoint")).unwrap());
    folder.write("spec.pqtl", program);
    let (trace, flags) = (before + &after, "--operational spec.pqtl --allow-new-properties");
    let run = folder.check(&spec, &trace, flags);
    assert_eq!(run.violations, [(5, "withinQuota".into()), (6, "opened".into())]);
    let run =
        folder.check(&(spec + "prop shut : !P open(\"a\")"), &(trace + "write,a,1,7\n"), flags);
    assert_eq!(run.violations, [(7, "withinQuota".into())]);
}

fn monitor(case: &Path) -> Interpreter {
    let spec = dejavu_syntax::parse(&fs::read_to_string(case.join("spec.qtl")).unwrap()).spec;
    Interpreter::new(Arc::new(compile(&spec.unwrap()).unwrap()))
}

/// Runs the whole trace of a case with its files in `scratch`.
fn run(case: &Path, monitor: &Interpreter, scratch: &Path, fail_fast: bool) -> (Outcome, String) {
    let options = Options {
        checkpoint: Some(scratch.join("checkpoint")),
        result_file: Some(scratch.join("results")),
        format: dejavu_driver::Format::Json,
        fail_fast,
        ..Options::new(["before.timed.csv", "after.timed.csv"].map(|name| case.join(name)))
    };
    let mut out = Vec::new();
    let check = Check::new(&options).output(&mut out).messages(std::io::sink());
    let outcome = check.run(&mut dejavu_runtime::Monitor::restarted(monitor));
    (outcome, String::from_utf8(out).unwrap())
}

#[test]
fn checked_in_checkpoints_resume() {
    for case in cases() {
        let (unbroken, resumed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        for name in ["checkpoint", "results"] {
            fs::copy(case.join(name), resumed.path().join(name)).unwrap();
        }
        let (whole, all) = run(&case, &monitor(&case), unbroken.path(), false);
        let (outcome, rest) = run(&case, &monitor(&case), resumed.path(), false);
        assert!(outcome.error.is_none(), "{case:?}: {outcome:?}");
        assert_eq!(outcome.summary, whole.summary, "{case:?}");
        assert!(all.ends_with(&rest) && (1..all.len()).contains(&rest.len()), "{case:?}");
        let results = |folder: &TempDir| fs::read_to_string(folder.path().join("results")).unwrap();
        assert_eq!(results(&resumed), results(&unbroken), "{case:?}");
    }
}

#[test]
fn checked_in_checkpoints_have_every_kind_of_relation() {
    let set = |set: &SavedSet| match set {
        SavedSet::Constant(_) => "constant",
        SavedSet::Runs { .. } => "runs",
        SavedSet::Diagram(_) => "diagram",
    };
    let mut kinds = BTreeSet::new();
    for case in cases() {
        let snapshot = Snapshot::from_bytes(&fs::read(case.join("checkpoint")).unwrap()).unwrap();
        for (_, content) in snapshot.states.into_iter().flat_map(|state| state.relations) {
            match content {
                Content::Rows(rows) => {
                    kinds.extend(
                        rows.iter().map(|row| if row.is_empty() { "flag" } else { "rows" }),
                    );
                }
                Content::TimedRows(rows) => kinds.extend(rows.iter().map(|_| "timed rows")),
                Content::Sets { sets, .. } => kinds.extend(sets.iter().map(|(_, it)| set(it))),
                Content::TimedSets(sets) => {
                    kinds.extend(sets.iter().flat_map(|(_, it)| ["timed sets", set(it)]))
                }
            }
        }
    }
    let all = ["constant", "diagram", "flag", "rows", "runs", "timed rows", "timed sets"];
    assert_eq!(kinds, all.into());
}

#[test]
fn a_run_that_resumes_after_each_violation_prints_the_same() {
    for case in cases() {
        let (monitor, scratch) = (monitor(&case), TempDir::new().unwrap());
        let (_, expected) = run(&case, &monitor, TempDir::new().unwrap().path(), false);
        let parts = std::iter::repeat_with(|| run(&case, &monitor, scratch.path(), true).1);
        let parts = parts.take(100).take_while(|part| !part.is_empty());
        assert_eq!(parts.collect::<String>(), expected, "{case:?}");
    }
}

/// Changes a few bytes of the body, and mends the checksum so that the loader reads on.
fn forge(checkpoint: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = checkpoint[..checkpoint.len() - 4].to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(20..bytes.len());
        match random.u8(..6) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] = random.u8(..8),
            2 => bytes[at] = bytes[at].wrapping_add_signed(random.i8(-2..=2)),
            3 => bytes[at] = bytes[random.usize(20..bytes.len())],
            4 => _ = bytes.remove(at),
            // Makes a variable-length integer large.
            _ => _ = bytes.splice(at..at, vec![0xff; random.usize(1..19)]),
        }
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// `FORGERIES=100000` makes this a longer search.
#[test]
fn a_forged_checkpoint_is_refused_or_runs_without_a_panic() {
    let count = std::env::var("FORGERIES").map_or(400, |count| count.parse().unwrap());
    for case in cases() {
        let (monitor, scratch) = (monitor(&case), TempDir::new().unwrap());
        let (checkpoint, mut accepted) = (fs::read(case.join("checkpoint")).unwrap(), 0);
        for seed in 0..count {
            let forged = forge(&checkpoint, &mut fastrand::Rng::with_seed(seed));
            fs::write(scratch.path().join("checkpoint"), forged).unwrap();
            fs::copy(case.join("results"), scratch.path().join("results")).unwrap();
            let run = || run(&case, &monitor, scratch.path(), false).0;
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
            let outcome = outcome.unwrap_or_else(|_| panic!("{case:?}, seed {seed}"));
            accepted += u64::from(outcome.error.is_none());
        }
        assert!((1..count).contains(&accepted), "{case:?}: {accepted} accepted");
    }
}

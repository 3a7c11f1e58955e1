//! The benchmark workloads give the answers of their hand-written monitors.

use dejavu_benchmarks::{Workload, catalog};
use dejavu_codegen::emit;
use dejavu_oracle::Scratch;
use dejavu_oracle::corpus::violations;
use dejavu_planner::compile;
use std::fs::{self, File};
use std::process::Command;

const EVENTS: usize = 10_000;

/// Runs `command` with the workload's trace as its last argument.
fn agrees(workload: &Workload, command: &mut Command) -> bool {
    let directory = tempfile::tempdir().unwrap();
    let (trace, mut expected) = (directory.path().join(workload.file_name()), Vec::new());
    workload.write_trace(EVENTS, 1, File::create(&trace).unwrap()).unwrap();
    workload.by_hand(&trace, &mut expected).unwrap();
    assert!(!expected.is_empty(), "{} has no violation to find", workload.name);

    let output = command.arg(trace).output().unwrap();
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    let line = |(number, property)| format!("{number} {property}\n");
    let found: String = violations(&output.stdout).into_iter().map(line).collect();
    output.status.code() == Some(1) && found.as_bytes() == expected
}

fn assert_all_agree(mut command: impl FnMut(&Workload) -> Command) {
    let wrong = catalog().into_iter().filter(|workload| !agrees(workload, &mut command(workload)));
    let wrong: Vec<_> = wrong.map(|workload| workload.name).collect();
    assert!(wrong.is_empty(), "{wrong:?} differ from their hand-written monitors");
}

#[test]
fn check_gives_the_answers_of_the_hand_written_monitors() {
    let spec = tempfile::NamedTempFile::new().unwrap();
    assert_all_agree(|workload| {
        fs::write(&spec, &workload.spec).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_dejavu"));
        command.arg("check").arg(spec.path());
        command
    });
}

#[test]
fn generated_code_gives_the_answers_of_the_hand_written_monitors() {
    let mut specs: Vec<_> = catalog().into_iter().map(|workload| workload.spec).collect();
    specs.sort();
    specs.dedup();
    let plan = |text: &String| compile(&dejavu_syntax::parse(text).spec.unwrap()).unwrap();
    let modules: Vec<_> = specs.iter().map(|text| emit::monitor(&plan(text))).collect();
    let scratch = Scratch::with_driver(env!("CARGO_TARGET_TMPDIR"), "workloads", &modules);
    let binary = scratch.build();
    assert_all_agree(|workload| {
        let mut command = Command::new(&binary);
        command.env("MONITOR", specs.binary_search(&workload.spec).unwrap().to_string());
        command
    });
    scratch.lint();
}

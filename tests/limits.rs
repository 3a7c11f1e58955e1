//! Specs and values at the edge of what is allowed.

use std::fs;
use std::process::Command;

/// The exit status, and the event numbers of the violations.
fn check(spec: &str, trace: &str, options: &[&str]) -> (Option<i32>, Vec<usize>) {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("spec.qtl"), spec).unwrap();
    fs::write(directory.path().join("trace.csv"), trace).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dejavu"));
    let output = command
        .args(["check", "spec.qtl", "trace.csv"])
        .args(options)
        .current_dir(&directory)
        .output()
        .unwrap();
    let violations = dejavu_oracle::corpus::violations(&output.stdout);
    (output.status.code(), violations.into_iter().map(|(event, _)| event).collect())
}

#[test]
fn rules_may_call_one_another_in_a_long_chain() {
    let rules: String = (0..15_000).map(|n| format!("r{n} := @ r{}, ", n + 1)).collect();
    let spec = format!("prop p : b -> !r14998 | r0 where {rules} r15000 := a");
    assert_eq!(check(&spec, "a\nb\nb\nb\n", &["--junit", "out.xml"]), (Some(1), vec![3]));
}

#[test]
fn a_very_long_number_is_compared_exactly() {
    let spec = "prop p : Forall x . a(x) -> !Exists y . @ P a(y) & x <= y";
    let long = |last| format!("a,0.{}{last}\n", "3".repeat(100_000));
    let trace = [long(5), "a,0.3\n".into(), long(4), long(6), "a,0.4\n".into()].concat();
    assert_eq!(check(spec, &trace, &[]), (Some(1), vec![2, 3]));
}

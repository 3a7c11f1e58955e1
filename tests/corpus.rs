//! Specs and traces with known answers, through `dejavu check` and through generated code.

use dejavu_codegen::emit;
use dejavu_oracle::Scratch;
use dejavu_oracle::corpus::{self, Answer, Row};
use dejavu_planner::compile;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// A row without a trace gets an empty one.
fn run(command: &mut Command, row: &Row) -> Output {
    match &row.trace {
        Some(trace) => command.arg(trace),
        None => command.args(["-", "--timed", "--allow-vacuous"]),
    };
    command.args(&row.flags).stdin(Stdio::null()).output().unwrap()
}

fn check(row: &Row) -> Output {
    run(Command::new(env!("CARGO_BIN_EXE_dejavu")).arg("check").arg(&row.spec), row)
}

/// The monitor's source, unless the spec is refused.
fn module(spec: &Path) -> Option<String> {
    let spec = dejavu_syntax::parse(&fs::read_to_string(spec).unwrap()).spec?;
    Some(emit::monitor(&compile(&spec).ok()?))
}

fn answer(row: &Row, output: &Output) -> Option<Answer> {
    let numbers: Vec<_> = corpus::violations(&output.stdout).iter().map(|found| found.0).collect();
    match (output.status.code()?, numbers.is_empty()) {
        (0, true) | (1, false) => Some(Answer::Violations(numbers)),
        (2, _) if module(&row.spec).is_none() => Some(Answer::BadSpec),
        (2, _) => Some(Answer::BadTrace),
        _ => None,
    }
}

#[test]
fn check_gives_the_known_answers() {
    let wrong = |row: &Row| {
        let output = check(row);
        let (found, errors) = (answer(row, &output), String::from_utf8_lossy(&output.stderr));
        let found_text = format!("{found:?}");
        (found.as_ref() != Some(&row.answer))
            .then(|| format!("{:?} {:?}: {found_text:.200}\n{errors}", row.spec, row.trace))
    };
    let wrong: Vec<_> = corpus::rows().iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{} wrong answers:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn generated_code_prints_what_check_does_and_has_no_warnings() {
    let rows = corpus::rows();
    let compiled: Vec<_> = rows.iter().filter_map(|row| Some((row, module(&row.spec)?))).collect();
    let mut modules: Vec<_> = compiled.iter().map(|(_, module)| module.clone()).collect();
    modules.sort();
    modules.dedup();
    let scratch = Scratch::with_driver(env!("CARGO_TARGET_TMPDIR"), "corpus", &modules);
    let binary = scratch.build();
    for (row, module) in &compiled {
        let number = modules.binary_search(module).unwrap().to_string();
        let (found, expected) =
            (run(Command::new(&binary).env("MONITOR", number), row), check(row));
        assert_eq!(found.status, expected.status, "{:?} {:?}", row.spec, row.trace);
        assert!(found.stdout == expected.stdout, "{:?} {:?}", row.spec, row.trace);
    }
    scratch.lint();
}

//! Whatever ends `dejavu check`, no earlier result stays in the place of its own.

use crate::report::headlines;
use crate::{Project, SPEC, junit};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

const OUTPUTS: &str = "--report page.html --junit=out.xml";

/// A project with the results of a run that passed.
fn green() -> Project {
    let project = Project::new();
    project.write("trace.csv", "open,a\n");
    project.dejavu(&format!("check files.qtl trace.csv {OUTPUTS} --store runs.db")).gives(0, "");
    project
}

#[track_caller]
fn assert_superseded(command: &str, cause: &str) {
    let project = green();
    project.write("broken", "prop <b> :");
    project.dejavu(&format!("{command} {OUTPUTS}")).gives(2, cause);
    let (page, cases) = (project.read("page.html"), junit::read(&project));
    assert!(headlines(&project).contains(" | The check failed"), "{page}");
    assert!(page.contains(cause) && !page.contains("<b>"), "{page}");
    assert!(cases.len() == 1 && cases[0].contains(" | error | ") && cases[0].contains(cause));
}

#[test]
fn an_error_takes_the_place_of_the_last_result() {
    for (command, cause) in [
        ("check broken trace.csv", "broken:1:6"),
        ("./broken trace.csv", "broken:1:6"),
        ("check missing.qtl trace.csv", "missing.qtl"),
        ("check files.qtl missing.csv", "cannot open the trace"),
        ("check files.qtl trace.csv --operational broken", "broken:1:"),
        ("check files.qtl trace.csv --checkpoint broken", "checkpoint"),
        ("check files.qtl trace.csv --store broken", "not a verdict store"),
        ("check files.qtl trace.csv --result-file files.qtl", "overwrite an input"),
        ("check files.qtl trace.csv --format yaml", "invalid value"),
        ("check files.qtl", "required arguments"),
        ("chekc files.qtl trace.csv", "chekc"),
        ("files.qtl trace.csv --no-such-option", "--no-such-option"),
    ] {
        assert_superseded(command, cause);
    }
}

#[test]
fn the_latest_run_of_a_store_is_the_one_that_failed() {
    let project = green();
    project.dejavu("check missing.qtl trace.csv --store runs.db").gives(2, "");
    project.dejavu("report runs.db --out page.html").gives(0, "");
    assert_eq!(headlines(&project), "The check failed | The check failed");
}

#[test]
fn a_report_that_cannot_be_made_leaves_no_earlier_one() {
    let project = green();
    project.dejavu("report runs.db --run 9 --out page.html").gives(2, "no run 9");
    assert_eq!(headlines(&project), "The check failed | The check failed");
}

#[test]
fn a_killed_run_leaves_files_that_say_so() {
    let project = green();
    let check = format!("check files.qtl - {OUTPUTS} --result-file started");
    let mut check = project.command(env!("CARGO_BIN_EXE_dejavu"), &check);
    let (mut child, start) = (check.stdin(Stdio::piped()).spawn().unwrap(), Instant::now());
    while !project.path("started").exists() && start.elapsed() < Duration::from_secs(60) {
        sleep(Duration::from_millis(10));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(headlines(&project), "The check did not finish | The check did not finish");
    assert!(junit::read(&project)[0].starts_with("check | error | The check did not finish"));
}

#[test]
fn an_error_overwrites_nothing_but_a_result() {
    let project = green();
    let database = std::fs::read(project.path("runs.db")).unwrap();
    project.write("trace.xml", "open,a\n");
    for command in [
        "check --report files.qtl trace.csv trace.csv",
        "check missing.qtl trace.xml --junit trace.xml --report runs.db",
        "check missing.qtl trace.csv --junit missing.qtl",
        "files.qtl trace.xml --junit trace.xml --report runs.db --no-such-option",
    ] {
        project.dejavu(command).gives(2, "error");
    }
    assert_eq!([project.read("files.qtl"), project.read("trace.xml")], [SPEC, "open,a\n"]);
    assert!(std::fs::read(project.path("runs.db")).unwrap() == database);
    assert!(!project.path("missing.qtl").exists());
    project.dejavu(&format!("files.qtl trace.csv {OUTPUTS} --help")).gives(0, "Usage");
    assert_eq!(junit::read(&project), ["opened"]);
}

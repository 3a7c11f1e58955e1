//! Everything that needs no cargo.

use crate::{Project, Run, SPEC, TRACE, VIOLATION};

#[test]
fn check_tells_the_outcome_by_its_status() {
    let project = Project::new();
    project.dejavu("check files.qtl trace.csv").gives(1, VIOLATION);
    project.write("good.csv", "open,a\n");
    project.dejavu("check files.qtl good.csv").gives(0, "Processed 1 event");
    project.dejavu("check missing.qtl trace.csv").gives(2, "missing.qtl");
    project.dejavu("chekc files.qtl trace.csv").gives(2, "'check'");
    project.dejavu("--help").gives(0, "generate");
    assert!(!project.path("ast.dot").exists() && !project.path("dejavu-results").exists());
}

#[test]
fn every_command_reports_a_bad_spec_and_writes_nothing() {
    let project = Project::new();
    project.write("bad.qtl", "prop a : open(f)\nprop b : a &");
    for arguments in [
        "check bad.qtl trace.csv",
        "bad.qtl trace.csv",
        "plan bad.qtl",
        "generate bad.qtl --out out",
        "build bad.qtl --out out",
    ] {
        let run = project.dejavu(arguments).gives(2, "bad.qtl:1:15").gives(2, "bad.qtl:2:13");
        assert_eq!(run.stdout, "");
    }
    assert_eq!(project.0.path().read_dir().unwrap().count(), 3);
}

#[test]
fn warnings_stay_off_standard_output() {
    let project = Project::new();
    project.write("files.qtl", format!("{SPEC}pred spare = tick"));
    let run =
        project.dejavu("check files.qtl trace.csv --format json").gives(1, "`spare` is never");
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn a_spec_is_read_as_editors_save_it() {
    let project = Project::new();
    let saved = format!("\u{feff}{}", SPEC.replace('\n', "\r\n"));
    let utf16: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [saved.into_bytes(), utf16] {
        project.write("files.qtl", bytes);
        project.dejavu("check files.qtl trace.csv").gives(1, VIOLATION);
    }
    project.write("files.qtl", b"\nprop p : say(\"\xe9\")");
    project.dejavu("plan files.qtl").gives(2, "line 2 of the spec is not valid UTF-8");
    project.write("files.qtl", "é".repeat(1 << 20));
    project.dejavu("plan files.qtl").gives(2, "1 MiB");
}

#[test]
fn dejavus_own_command_line_is_check_with_two_more_files() {
    let project = Project::new();
    let check = project.dejavu("check files.qtl trace.csv");
    assert_eq!(project.dejavu("files.qtl trace.csv"), check);
    assert_eq!(project.dejavu("files.qtl trace.csv 3"), check);
    assert_eq!(project.read("dejavu-results"), "3\n");
    assert!(project.read("ast.dot").contains("cluster_opened"));
    assert_eq!(
        project.dejavu("files.qtl trace.csv 20 debug --fail-fast"),
        project.dejavu("check files.qtl trace.csv --mode debug --fail-fast"),
    );
    project.dejavu("files.qtl trace.csv other.csv").gives(2, "BITS");
}

#[test]
fn no_output_replaces_an_input() {
    let project = Project::new();
    project.dejavu("check files.qtl trace.csv --result-file ./files.qtl").gives(2, "overwrite");
    project.dejavu("build files.qtl --out files.qtl").gives(2, "overwrite");
    project.dejavu("build files.qtl --out trace.csv").gives(2, "not a program");
    assert_eq!((project.read("files.qtl"), project.read("trace.csv")), (SPEC.into(), TRACE.into()));
}

#[test]
fn plan_names_the_events() {
    Project::new().dejavu("plan files.qtl").gives(0, "open").gives(0, "close");
}

#[test]
fn generate_check_fails_when_stale_and_changes_nothing() {
    let project = Project::new();
    project.dejavu("generate files.qtl --out out --check").gives(1, "out of date");
    assert!(!project.path("out").exists());
    project.dejavu("generate files.qtl --out out").gives(0, "Generated `files`");
    project.dejavu("generate files.qtl --out out --check").gives(0, "up to date");
    project.dejavu("generate out/spec.qtl --out out --name files --check").gives(0, "up to date");
    project.dejavu("generate files.qtl --out out --member --check").gives(1, "Cargo.toml");
    project.write("files.qtl", SPEC.replace("P open", "@ open"));
    project.dejavu("generate files.qtl --out out --check").gives(1, "src/monitor.rs");
    assert_eq!(project.read("out/spec.qtl"), SPEC);
}

#[test]
fn generate_refuses_bad_names_and_other_peoples_crates() {
    let project = Project::new();
    project.dejavu("generate files.qtl --out out --name test").gives(2, "try `test-monitor`");
    project.write("out/Cargo.toml", "[package]");
    project.dejavu("generate files.qtl --out out").gives(2, "did not generate: `Cargo.toml`");
}

#[test]
fn build_without_cargo_points_to_check() {
    let project = Project::new();
    let mut command = project.command(env!("CARGO_BIN_EXE_dejavu"), "build files.qtl --out files");
    Run::of(command.env_remove("CARGO").env("PATH", project.path("empty")))
        .gives(2, "dejavu check");
}

#[test]
fn the_summary_names_what_was_not_exercised() {
    let project = Project::new();
    let others =
        "pred loud = alarm prop calm : !quiet where quiet := loud | @ quiet prop up : P start";
    project.write("files.qtl", format!("{}{others}", crate::SPEC));
    project.write("trace.csv", "open,a\nclsoe,a\nfire_alarm\ntick\n");
    let notes = "4 errors detected!
Property calm not exercised: none of its events was checked
Event `close` never occurred: the nearest name in the trace is `clsoe`
Event `alarm` never occurred: the nearest name in the trace is `fire_alarm`

Event counts:";
    project.dejavu("check files.qtl trace.csv -q").gives(1, notes);
}

#[test]
fn a_run_that_checks_nothing_does_not_pass() {
    let project = Project::new();
    project.write("empty.csv", "");
    project.write("always.qtl", "prop always : true");
    project.write("started.qtl", "prop started : P start");
    project.dejavu("files.qtl empty.csv").gives(2, "the trace has no events");
    project.dejavu("files.qtl empty.csv 20 --allow-vacuous").gives(0, "opened not exercised");
    let idle = "event open(f), close(f), x(f) prop p : Forall f . x(f) -> P x(f)";
    project.write("idle.qtl", idle);
    project.dejavu("check idle.qtl trace.csv").gives(2, "no property was exercised");
    project.dejavu("check idle.qtl trace.csv --allow-vacuous").gives(0, "p not exercised");
    project.dejavu("check always.qtl empty.csv").gives(2, "the trace has no events");
    project.dejavu("check always.qtl trace.csv").gives(0, "0 errors detected!\n\n");
    project.dejavu("check started.qtl trace.csv").gives(1, "warning: none of the spec's events");
}

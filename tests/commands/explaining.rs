//! `dejavu explain`

use crate::{Project, Run, TRACE};
use std::io::Write;

const TITLE: &str = r#"Property opened is violated at event 3, close("b")"#;

#[test]
fn explains_the_first_violation_and_reads_no_further() {
    let project = Project::new();
    project.write("trace.csv", format!("{TRACE}close,c\nclose,too,many\n"));
    let run = project.dejavu("explain files.qtl trace.csv").gives(1, TITLE);
    assert!(run.stdout.ends_with("open(\"b\") never happens up to event 3 (line 3)\n"), "{run:?}");
}

#[test]
fn reads_a_pipe() {
    let (project, (reader, mut writer)) = (Project::new(), std::io::pipe().unwrap());
    writer.write_all(b"note\nOPEN;a\nclose;a\nclose;b\n").unwrap();
    drop(writer);
    let arguments = "explain files.qtl - --skip-rows 1 --ignore-case";
    let mut command = project.command(env!("CARGO_BIN_EXE_dejavu"), arguments);
    Run::of(command.stdin(reader)).gives(1, &format!("{TITLE} (<stdin>:4)"));
}

#[test]
fn explains_a_chosen_event_and_property() {
    let project = Project::new();
    project.write(
        "two.qtl",
        "prop opened : Forall f . close(f) -> P open(f)\nprop shut : !open(\"a\")",
    );
    project.dejavu("explain two.qtl trace.csv").gives(1, "Property shut is violated at event 1");
    project.dejavu("explain two.qtl trace.csv --property opened").gives(1, TITLE);
    let both = project.dejavu("explain two.qtl trace.csv --event 3").gives(1, TITLE);
    both.gives(1, "Property shut holds at event 3");
    let json = project.dejavu("explain two.qtl trace.csv --event 2 --format json").gives(0, "");
    let verdict = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["holds"].clone();
    assert_eq!(json.stdout.lines().map(verdict).collect::<Vec<_>>(), [true, true]);
    project.dejavu("explain two.qtl trace.csv --format dot").gives(1, "digraph explanation {");
}

#[test]
fn cites_lines_in_other_files_by_name() {
    let project = Project::new();
    project.write("later.csv", "close,a\n");
    let run = project.dejavu("explain files.qtl trace.csv later.csv --event 4");
    run.gives(0, r#"open("a") happens at event 1 (trace.csv:1)"#);
}

#[test]
fn numbers_events_as_check_does_when_another_property_rejects_one() {
    let project = Project::new();
    project.write("two.qtl", "prop shut : !close\nprop small : Forall n . size(n) -> n < 9");
    project.write("bad.csv", "size,big\nclose\n");
    for choice in ["--property shut", "--event 1"] {
        let arguments = format!("explain two.qtl bad.csv {choice}");
        project.dejavu(&arguments).gives(2, "bad.csv:1: the spec orders");
        let run = project.dejavu(&(arguments + " --on-bad-event skip"));
        run.gives(2, "Property shut is violated at event 1, close (bad.csv:2)");
    }
}

#[test]
fn says_why_there_is_nothing_to_explain() {
    let project = Project::new();
    project.write("good.csv", "open,a\n");
    project.write("timed.qtl", "prop recent : P[<=5] open(\"a\")");
    project.dejavu("explain files.qtl good.csv").gives(0, "No violation to explain");
    project.dejavu("explain files.qtl good.csv --event 2").gives(2, "no event 2: the trace has 1");
    project.dejavu("explain files.qtl good.csv --event 0").gives(2, "--event");
    project.dejavu("explain files.qtl good.csv --property open").gives(2, "it has opened");
    project.dejavu("explain timed.qtl good.csv --event 1").gives(2, "the trace has no times");
}

#[test]
fn a_trace_that_checks_nothing_is_an_error() {
    let project = Project::new();
    project.write("trace.csv", "tick\n");
    let run = project.dejavu("explain files.qtl trace.csv").gives(2, "none of the spec's events");
    assert!(!run.stderr.contains("No violation"));
    project.dejavu("explain files.qtl trace.csv --allow-vacuous").gives(0, "not exercised");
    project.write("files.qtl", "event tick");
    project.dejavu("explain files.qtl trace.csv").gives(2, "nothing to check");
}

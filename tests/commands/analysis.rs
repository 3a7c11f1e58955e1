//! `lint`, `compare`, `prove`, `automaton` and `estimate`.

use crate::Project;
use dejavu_oracle::corpus::{root, violations};
use std::fs;

fn with_example(folder: &str, files: &[&str]) -> Project {
    let project = Project::new();
    for file in files {
        project.write(file, fs::read(root().join("examples").join(folder).join(file)).unwrap());
    }
    project
}

/// The numbers of the events at which `dejavu check` reports each property.
fn replay(project: &Project, arguments: &str) -> Vec<String> {
    let run = project.dejavu(&format!("check {arguments}"));
    assert!(run.status < 2, "{run:?}");
    violations(run.stdout.as_bytes()).iter().map(|(at, name)| format!("{name} {at}")).collect()
}

#[test]
fn compare_writes_a_trace_that_check_replays() {
    let project = Project::new();
    project.write("new.qtl", "prop opened : Forall f . close(f) -> @ [open(f), close(f))");
    let run = project.dejavu("compare files.qtl new.qtl --counterexample found.csv");
    run.gives(1, "differ after 3 events, where only the new one is violated");
    assert_eq!(project.read("found.csv"), "open,f1\nclose,f1\nclose,f1\n");
    assert_eq!(replay(&project, "files.qtl found.csv"), [""; 0]);
    assert_eq!(replay(&project, "new.qtl found.csv"), ["opened 3"]);
    project.dejavu("compare new.qtl new.qtl").gives(0, "traces of any length over 3 values");
}

#[test]
fn times_and_awkward_values_replay() {
    let project = Project::new();
    project.write("odd.qtl", r#"prop p : !(b("", " x;\"\n") & P[>3600000] a(""))"#);
    project.dejavu("prove odd.qtl --guarantee p --counterexample c.csv").gives(1, "with --timed");
    assert_eq!(replay(&project, "odd.qtl c.csv --timed"), ["p 2"]);
    project.dejavu("prove files.qtl --guarantee opened --counterexample c.timed.csv").gives(1, "");
    assert_eq!(replay(&project, "files.qtl c.timed.csv"), ["opened 1"]);
}

#[test]
fn the_low_activity_detector_needs_bound_three() {
    let project = with_example("low-activity-proof", &["spec.qtl"]);
    let prove = |options| project.dejavu(&format!("prove spec.qtl --guarantee {options}"));
    prove("boundThree --assume allRelevant")
        .gives(0, "holds on traces of any length over 3 values");
    prove("boundThree").gives(1, "fails after 4 events");
    prove("boundTwo --assume allRelevant --counterexample c.csv").gives(1, "fails after 3 events");
    let purchase = "purchase,customer1,true\n";
    assert_eq!(project.read("c.csv"), format!("{purchase}{purchase}endOfPeriod\n"));
    assert_eq!(replay(&project, "spec.qtl c.csv"), ["boundTwo 3"]);
}

#[test]
fn prove_warns_of_contradictions() {
    let project = Project::new();
    project.write("s.qtl", "prop g : c prop x : a prop y : !a");
    project.dejavu("prove s.qtl --guarantee g --assume x --assume y").gives(0, "contradict");
}

#[test]
fn lint_points_at_findings_and_shows_examples() {
    let project = Project::new();
    project.dejavu("lint files.qtl --examples").gives(0, "opened fails on:\n    close,f1\n");
    project.write("idle.qtl", "prop p :\n  a -> P b | @ b");
    project.dejavu("lint idle.qtl").gives(1, "makes no difference").gives(1, "idle.qtl:2:14");
}

#[test]
fn a_spent_budget_has_status_3() {
    let project = Project::new();
    project.write("model.csv", "s,s,1,open,a");
    for command in [
        "lint files.qtl",
        "compare files.qtl files.qtl",
        "prove files.qtl --guarantee opened",
        "automaton files.qtl --property opened",
        "estimate files.qtl model.csv",
    ] {
        for limit in ["--time-limit 0", "--size-limit 1"] {
            project.dejavu(&format!("{command} {limit}")).gives(3, "undecided");
        }
    }
}

#[test]
fn mistakes_are_named_and_inputs_are_kept() {
    let project = Project::new();
    project.dejavu("automaton files.qtl --property closed").gives(2, "it has opened");
    project.dejavu("lint files.qtl --values 0").gives(2, "--values");
    let overwrite = "prove files.qtl --guarantee opened --counterexample files.qtl";
    project.dejavu(overwrite).gives(2, "would overwrite");
    project.write("model.csv", "s,t,0.5,open,a");
    project.dejavu("estimate files.qtl model.csv").gives(2, "state `s` sum to 0.5");
    project.write("model.csv", "s,s,1,open,a");
    project.dejavu("estimate files.qtl model.csv --simulate 5").gives(2, "--steps");
    project.write("timed.qtl", "prop p : P[<=5] a");
    project.dejavu("estimate timed.qtl model.csv").gives(2, "--timed");
}

#[test]
fn estimate_solves_simulates_and_exports() {
    let project = with_example("die", &["spec.qtl", "model.csv"]);
    let estimate = |options| project.dejavu(&format!("estimate spec.qtl model.csv {options}"));
    estimate("").gives(0, "neverOne: violated with probability 0.1666666667 (error at most 1e-9)");
    for (options, error) in
        [("--format json", 1e-9), ("--format json --simulate 2000 --seed 7", 0.04)]
    {
        let lines = estimate(options).gives(0, "").stdout;
        let objects: Vec<serde_json::Value> = lines.lines().map(|l| l.parse().unwrap()).collect();
        for (at, name, exact) in [(0, "neverOne", 1.0 / 6.0), (1, "quick", 0.25)] {
            assert_eq!(objects[at]["property"], name);
            assert!((objects[at]["probability"].as_f64().unwrap() - exact).abs() < error);
        }
    }
    estimate("--dot die.dot").gives(2, "--property");
    estimate("--property neverOne --dot die.dot --prism die").gives(0, "0.1666666667");
    assert!(project.read("die.dot").contains("-> 1 [label=\"1: roll(1)\"]"));
    assert!(project.read("die.tra").starts_with("15 22\n0 2 0.5\n0 3 0.5\n1 1 1\n"));
    assert!(project.read("die.lab").ends_with("2=\"violated\"\n0: 0\n1: 2\n"));
}

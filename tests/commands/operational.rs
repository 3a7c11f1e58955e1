//! `--operational`, on the example of a quota.

use crate::building::LOCK;
use crate::{Project, Run, target};
use std::path::Path;

const PROGRAM: &str = include_str!("../../examples/quota/spec.pqtl");
const TRACE: &str = include_str!("../../examples/quota/trace.csv");
const CHECK: &str = "check quota.qtl trace.csv --operational quota.pqtl";
const VIOLATION: &str = "*** Property withinQuota violated on event number 5:";

fn project() -> Project {
    let project = Project::new();
    project.write("quota.qtl", include_str!("../../examples/quota/spec.qtl"));
    project.write("quota.pqtl", PROGRAM);
    project.write("trace.csv", TRACE);
    project
}

#[test]
fn a_bad_event_names_its_line_and_changes_nothing() {
    let project = project();
    project.write("trace.csv", "write,a,1000\nwrite,a,9223372036854775807\nwrite,a,x\nwrite,a,1\n");
    project
        .dejavu(CHECK)
        .gives(2, "trace.csv:2: arithmetic overflow, on line 12 of the operational");
    let skipping = project.dejavu(&format!("{CHECK} --on-bad-event skip"));
    skipping.gives(2, "trace.csv:3: `bytes` of `write` is \"x\"").gives(2, "write(a,1001,false)");
}

#[test]
fn json_fields_are_found_by_the_names_of_a_clause() {
    let project = project();
    project.write("trace.jsonl", "{\"name\": \"write\", \"bytes\": 1001, \"file\": \"a\"}\n");
    project.dejavu(&CHECK.replace("csv", "jsonl")).gives(1, "write(a,1001,false)");
}

#[test]
fn a_bad_program_is_refused_and_a_good_one_is_never_overwritten() {
    let project = project();
    project.dejavu(&format!("{CHECK} --result-file quota.pqtl")).gives(2, "overwrite an input");
    project.dejavu(&format!("{CHECK} --junit quota.pqtl")).gives(2, "overwrite an input");
    assert_eq!(project.read("quota.pqtl"), PROGRAM);
    project.write("quota.pqtl", "on write(file: str) output write(file)");
    project.dejavu(CHECK).gives(2, "`write` takes 3 values in the spec");
    project
        .dejavu("generate quota.qtl --out out --operational quota.pqtl")
        .gives(2, "quota.pqtl:1:28");
    assert!(!project.path("out").exists());
}

#[test]
fn a_generated_program_takes_up_the_checkpoint_of_check() {
    let project = project();
    project
        .dejavu("generate quota.qtl --out out --name metering --operational quota.pqtl")
        .gives(0, "Generated");
    project.write("out/Cargo.lock", LOCK);
    assert_eq!(project.cargo("out", "build --quiet").gives(0, "").stderr, "");
    project.write("trace.csv", TRACE.split_inclusive('\n').take(4).collect::<String>());
    let check = format!("{CHECK} --checkpoint saved");
    project.dejavu(&check).gives(0, "");
    project.write("trace.csv", TRACE);
    project.write("quota.pqtl", PROGRAM.replace("1000", "2000"));
    project.dejavu(&check).gives(2, "belongs to another operational program");
    let mut resumed =
        project.command(target().join("debug/metering"), "trace.csv --checkpoint saved");
    Run::of(&mut resumed).gives(1, "resuming after event 4").gives(1, VIOLATION);
}

const PRODUCT: &str = r#"
mod scripted {
    include!(concat!(env!("OUT_DIR"), "/quota.rs"));
}

fn main() {
    let (phase, monitor) = (scripted::Operational::default(), scripted::Monitor::default());
    let mut scripted = dejavu_runtime::phase::Pipeline::new(phase, monitor);
    let mut vendored = quota::pipeline();
    for _ in 0..2 {
        print!("{} ", vendored.feed("write", &["a", "600"], Default::default()).unwrap().len());
        print!("{} ", scripted.feed("write", &["a", "600"], Default::default()).unwrap().len());
    }
}
"#;

#[test]
fn a_generated_crate_and_a_build_script_each_give_a_library() {
    let (project, root) = (project(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (runtime, operational) = (root.join("dejavu-runtime"), root.join("dejavu-operational"));
    let manifest = format!(
        "package = {{ name = 'metered', edition = '2024' }}
        [workspace]
        [dependencies]
        quota = {{ path = 'quota', default-features = false }}
        dejavu-runtime.path = {runtime:?}
        [build-dependencies]
        dejavu-operational.path = {operational:?}"
    );
    project.write("Cargo.toml", manifest);
    project.write("Cargo.lock", LOCK);
    let script =
        r#"fn main() { dejavu_operational::compile_spec("quota.qtl", "quota.pqtl").unwrap() }"#;
    project.write("build.rs", script);
    project.write("src/main.rs", PRODUCT);
    project
        .dejavu("generate quota.qtl --out quota --member --operational quota.pqtl")
        .gives(0, "Generated");
    assert_eq!(project.read("quota/spec.pqtl"), PROGRAM);
    assert!(
        !project.path("quota/include").exists() && !project.read("quota/README.md").contains("C++")
    );
    assert_eq!(project.cargo(".", "run --quiet").gives(0, "0 0 1 1 ").stderr, "");
}

/// `a` is skipped, `b` is passed on, and `twice` becomes two events.
fn skipping(spec: &str, trace: &str) -> Project {
    let project = Project::new();
    project.write("spec.qtl", spec);
    project.write("trace.csv", trace);
    let program = "on a(x: int) output skip  on b(x: int) output out(x)
                   on twice(x: int) output out(x) output out(x + 1)";
    project.write("skip.pqtl", program);
    project
}

const SMALL: &str = "prop small : Forall x . out(x) -> x < 10";
const SKIPPING: &str = "spec.qtl trace.csv --operational skip.pqtl";

#[test]
fn a_report_counts_and_explains_past_skipped_events() {
    let project = skipping(SMALL, "a,1\nb,20\ntwice,30\na,2\n");
    project.dejavu(&format!("check {SKIPPING} --report page.html")).gives(1, "Processed 4 events");
    let page = project.read("page.html");
    assert!(page.contains("<dt>Events</dt><dd>4<") && !page.contains("begins at"), "{page}");
    let explained: Vec<_> = page.split("Why at event ").skip(1).collect();
    assert_eq!(explained.len(), 3);
    for (text, (number, value)) in explained.iter().zip([(2, 20), (3, 30), (3, 31)]) {
        assert!(text.starts_with(&format!("{number} <code>out({value})")), "{text}");
        assert!(text.contains(&format!("out({value}) happens at event {number} ")), "{text}");
    }
}

#[test]
fn explain_numbers_events_as_check_does() {
    let project = skipping(SMALL, "a,1\ntwice,9\na,1\nb,x\n");
    let explain = |options| project.dejavu(&format!("explain {SKIPPING} {options}"));
    explain("").gives(1, "violated at event 2, out(10) (trace.csv:2)");
    explain("--event 2").gives(1, "holds at event 2, out(9)").gives(1, "violated at event 2");
    explain("--event 1").gives(2, "outputs nothing for event 1");

    let project = skipping("prop shut : end -> ![out(1), out(2))", "a,1\na,1\nb,1\na,1\nend\n");
    let run = project.dejavu(&format!("explain {SKIPPING} --format json"));
    let run = run.gives(1, "opened at event 3").gives(1, r#""from":5,"to":5"#);
    assert!(!run.stdout.contains("event 1") && !run.stdout.contains("event 2"), "{run:?}");
}

#[test]
fn a_program_that_skips_every_event_has_checked_nothing() {
    let project = skipping(SMALL, "a,1\n");
    for command in ["check", "explain"] {
        project.dejavu(&format!("{command} {SKIPPING}")).gives(2, "passed on no event");
    }
}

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

//! Generated crates, built by cargo.

use crate::{Project, Run, SPEC, VIOLATION, target};
use std::path::Path;

/// The versions that are already downloaded.
pub const LOCK: &str = include_str!("../../Cargo.lock");

impl Project {
    pub fn cargo(&self, directory: &str, arguments: &str) -> Run {
        Run::of(self.command(env!("CARGO"), arguments).current_dir(self.path(directory)))
    }
}

#[test]
fn a_generated_crate_is_clean_and_prints_what_check_prints() {
    let project = Project::new();
    project.dejavu("generate files.qtl --out out --name File--Monitor").gives(0, "Generated");
    project.write("out/Cargo.lock", LOCK);
    assert_eq!(project.cargo("out", "build --quiet").gives(0, "").stderr, "");
    project.cargo("out", "clippy --workspace -- -D warnings").gives(0, "Finished");
    assert_eq!(project.cargo("out", "fmt --all --check").gives(0, "").stdout, "");
    assert!(!project.read("out/Cargo.lock").contains("name = \"dejavu"));
    let run = Run::of(&mut project.command(target().join("debug/File--Monitor"), "trace.csv"));
    assert_eq!(run.gives(1, VIOLATION), project.dejavu("check files.qtl trace.csv"));
    project.write("long.csv", (0..500_000).map(|n| format!("open,{n}\n")).collect::<String>());
    let mut limited =
        project.command(target().join("debug/File--Monitor"), "long.csv --max-memory 20M");
    Run::of(&mut limited).gives(2, "more than --max-memory (20.00 MiB); the largest relation");
    project.dejavu("generate files.qtl --out out --name File--Monitor --check").gives(0, "up to");
}

#[test]
fn build_makes_a_program_for_each_spec_from_one_cache() {
    let project = Project::new();
    project.write("cache/monitor/Cargo.lock", LOCK);
    project.write("other.qtl", SPEC.replace("opened", "renamed"));
    project.dejavu("build files.qtl --out first.exe --debug").gives(0, "Built");
    let second = project.dejavu("build other.qtl --out bin/second.exe --debug").gives(0, "Built");
    assert_eq!(second.stderr.matches("Compiling").count(), 1, "{}", second.stderr);
    Run::of(&mut project.command(project.path("first.exe"), "trace.csv")).gives(1, VIOLATION);
    Run::of(&mut project.command(project.path("bin/second.exe"), "trace.csv")).gives(1, "renamed");
    project.write("shut.pqtl", "on open(f: str) output close(f)");
    project
        .dejavu("build files.qtl --out third.exe --debug --operational shut.pqtl")
        .gives(0, "Built");
    Run::of(&mut project.command(project.path("third.exe"), "trace.csv")).gives(1, "number 1:");
}

const PRODUCT: &str = r#"
mod scripted {
    include!(concat!(env!("OUT_DIR"), "/files.rs"));
}

macro_rules! violations {
    ($monitor:ident, $($runtime:ident)::+) => {{
        use $($runtime)::+::{Monitor, Time};
        $monitor::Monitor::default().step(Some(0), &["a"], Time::default()).unwrap().len()
    }};
}

fn main() {
    let vendored = [violations!(first, first::runtime), violations!(second, second::runtime)];
    println!("{vendored:?} {}", violations!(scripted, dejavu_runtime));
}
"#;

#[test]
fn two_vendored_monitors_and_one_from_a_build_script_share_a_program() {
    let (project, root) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (runtime, codegen) = (root.join("dejavu-runtime"), root.join("dejavu-codegen"));
    let manifest = format!(
        "package = {{ name = 'product', edition = '2024' }}
        [workspace]
        [dependencies]
        first = {{ path = 'first', default-features = false }}
        second = {{ path = 'second', default-features = false }}
        dejavu-runtime.path = {runtime:?}
        [build-dependencies]
        dejavu-codegen.path = {codegen:?}"
    );
    project.write("Cargo.toml", manifest);
    project.write("Cargo.lock", LOCK);
    project
        .write("build.rs", r#"fn main() { dejavu_codegen::compile_spec("files.qtl").unwrap() }"#);
    project.write("src/main.rs", PRODUCT);
    for name in ["first", "second"] {
        project
            .dejavu(&format!("generate files.qtl --out {name} --name {name} --member"))
            .gives(0, name);
    }
    assert_eq!(project.cargo(".", "run --quiet").gives(0, "[1, 1] 1").stderr, "");
    assert!(!project.cargo(".", "tree --edges normal").gives(0, "first").stdout.contains("clap"));
    project.write("files.qtl", "prop p : open(f)");
    project.cargo(".", "build").gives(101, "files.qtl:1:15");
}

//! Generated monitors inside other Rust programs.

use crate::building::LOCK;
use crate::{Project, Run};
use dejavu_oracle::corpus::{root, violations};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const REFRESH: &str = "generate examples/lock-service/lock-order.qtl \
    --out examples/lock-service/vendor/lock-order --lib --member";

impl Project {
    /// A copy of an example, so that nothing is written in the checkout.
    pub fn example(name: &str) -> Self {
        let project = Self::new();
        project.copy(&root().join("examples").join(name), Path::new(""));
        project.write("Cargo.lock", LOCK);
        project
    }

    fn copy(&self, from: &Path, to: &Path) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let to = to.join(entry.file_name());
            if !entry.path().is_dir() {
                self.write(to.to_str().unwrap(), fs::read(entry.path()).unwrap());
            } else if entry.file_name() != "target" {
                self.copy(&entry.path(), &to);
            }
        }
    }
}

#[test]
fn the_vendored_sample_is_current() {
    let mut check = Project::new().command(env!("CARGO_BIN_EXE_dejavu"), REFRESH);
    let run = Run::of(check.arg("--check").current_dir(root()));
    assert_eq!(run.status, 0, "{}\nRefresh it with: cargo run -- {REFRESH}", run.stderr);
}

#[test]
fn the_lock_service_finds_its_inverted_locks() {
    let project = Project::example("lock-service");
    assert_eq!(project.cargo(".", "run --quiet").gives(0, "total: 500, violations: 0").stderr, "");
    let run = project.cargo(".", "run --quiet -- --refund").gives(1, "total: 500, violations: 1");
    assert_eq!(run.stderr, "oneOrder: thread=main inner=account-1\n");
}

#[test]
fn the_cold_chain_stacks_two_phases_on_a_monitor_from_its_build_script() {
    let project = Project::example("cold-chain");
    let checkout = format!("{}/", root().display()).replace('\\', "/");
    project.write("Cargo.toml", project.read("Cargo.toml").replace("../../", &checkout));
    let run = project.cargo(".", "run --quiet -- warehouse.csv").gives(1, "batch = fish");
    let expected = [(13, "keptCold".into()), (15, "recallHonoured".into())];
    assert_eq!((violations(run.stdout.as_bytes()), &*run.stderr), (expected.into(), ""));
}

const TRADES: &str = include_str!("programs/trades.qtl");

fn library(name: &str) -> Project {
    let project = Project::new();
    project.write("trades.qtl", TRADES);
    project.dejavu(&format!("generate trades.qtl --out out --name {name}")).gives(0, "Generated");
    project.write("out/Cargo.lock", LOCK);
    project
}

#[test]
fn the_library_keeps_its_promises() {
    let project = library("trades");
    project.write("out/tests/promises.rs", include_str!("programs/promises.rs"));
    let tests = "test --no-default-features --features c --test promises";
    project.cargo("out", tests).gives(0, "6 passed");
    let lints = "clippy --workspace --lib --no-default-features --features c -- -D warnings";
    project.cargo("out", lints).gives(0, "Finished");
}

#[test]
fn the_docs_build_without_warnings() {
    let project = library("documented");
    let run = project.cargo("out", "doc --quiet --workspace --no-deps --all-features").gives(0, "");
    assert_eq!(run.stderr, "");
}

#[test]
fn the_dependencies_are_those_documented() {
    let docs = fs::read_to_string(root().join("docs/embedding.md")).unwrap();
    let project = library("lean");
    let tree = "tree --no-default-features --features c --edges normal,build --prefix none";
    let tree = project.cargo("out", tree).gives(0, "lean-runtime").stdout;
    for name in tree.lines().filter_map(|line| line.split(' ').next()) {
        assert!(name.starts_with("lean") || docs.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn a_library_for_the_mutex_spec_is_small() {
    let project = Project::new();
    project.write("mutex.qtl", include_str!("../../benchmarks/specs/mutex.qtl"));
    project.dejavu("generate mutex.qtl --out out --lib").gives(0, "Generated");
    let record = project.read("out/.dejavu-files");
    let sources = record.split_whitespace().filter(|file| file.ends_with(".rs"));
    let lines: usize =
        sources.map(|file| project.read(&format!("out/{file}")).lines().count()).sum();
    assert!((1000..=3500).contains(&lines), "{lines} lines");
    project.write("out/Cargo.lock", LOCK);
    let tree = project.cargo("out", "tree --target all --edges normal,build --prefix none");
    let tree = tree.gives(0, "mutex-runtime").stdout;
    let crates: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.len() <= 14, "{crates:?}");
    assert_eq!(project.read("out/Cargo.lock").matches("[[package]]").count(), crates.len());
}

/// For each example, the options that give its library another part of the runtime.
const PARTS: [(&str, &str); 5] = [
    ("payments", ""),
    ("queue", ""),
    ("auction", "--with snapshot"),
    ("locks", "--with phase"),
    ("quota", "--operational quota/spec.pqtl"),
];

#[test]
fn each_part_of_a_library_is_clean_and_agrees_with_check() {
    let project = Project::new();
    project.write("queue/spec.qtl", include_str!("../../benchmarks/specs/queue.qtl"));
    project.write("queue/trace.csv", "push,a\npush,b\npush,c\npop,a\npop,c\npop,a\n");
    let mut manifest =
        "package = { name = 'judge', edition = '2024' }\n[workspace]\n[dependencies]\n".to_owned();
    let mut expected = String::new();
    for (name, options) in PARTS {
        if name != "queue" {
            project.copy(&root().join("examples").join(name), Path::new(name));
        }
        let generate = format!("generate {name}/spec.qtl --out vendor/{name} --name {name}");
        project.dejavu(&format!("{generate} --lib --member {options}")).gives(0, "Generated");
        let has_sets = project.path(&format!("vendor/{name}/runtime/src/set")).exists();
        assert_eq!(has_sets, name == "queue");
        manifest += &format!("{name}.path = 'vendor/{name}'\n");

        let traces = ["trace.csv", "trace.timed.csv"].map(|file| format!("{name}/{file}"));
        let trace = traces.iter().find(|file| project.path(file).exists()).unwrap();
        project.write(&format!("{name}.csv"), project.read(trace));
        let program = if name == "quota" { options } else { "" };
        let check = project.dejavu(&format!("check {name}/spec.qtl {trace} {program}"));
        for (number, property) in violations(check.gives(1, "violated").stdout.as_bytes()) {
            expected +=
                &format!("{name}: *** Property {property} violated on event number {number}:\n");
        }
    }
    project.write("Cargo.toml", manifest);
    project.write("Cargo.lock", LOCK);
    project.write("src/main.rs", include_str!("programs/judge.rs"));
    let run = project.cargo(".", "run --quiet").gives(0, "");
    assert_eq!((run.stdout, &*run.stderr), (expected, ""));
    project.cargo(".", "clippy --workspace -- -D warnings").gives(0, "Finished");
    let docs = project.cargo(".", "doc --quiet --workspace --no-deps").gives(0, "");
    assert_eq!(docs.stderr, "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_library_with_the_c_interface_builds_as_its_readme_says() {
    let project = Project::example("door-controller");
    project
        .dejavu("generate doors.qtl --out out --name gates --lib --with c")
        .gives(0, "Generated");
    project.write("out/Cargo.lock", LOCK);
    let readme = project.read("out/README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo ")).unwrap();
    assert_eq!(
        project.cargo("out", &command.replace(" --release", " --quiet")).gives(0, "").stderr,
        ""
    );
    project.write(
        "main.c",
        project.read("main.c").replace("doors", "gates").replace("DOORS", "GATES"),
    );
    let mut compile = project.command("cc", "main.c -I out/include -o controller");
    Run::of(compile.arg(crate::target().join("debug/libgates.a")).arg("-lm")).gives(0, "");
    let run = |log: &str| {
        let log = fs::File::open(project.path(log)).unwrap();
        Run::of(project.command(project.path("controller"), "kept").stdin(log))
    };
    run("morning.log").gives(0, "");
    run("evening.log").gives(1, "validBadge badge=23 door=store");
}

#[test]
fn parts_that_a_library_cannot_have_are_refused() {
    let project = Project::new();
    project.write("shut.pqtl", "on open(f: str) output close(f)");
    project.dejavu("generate files.qtl --out out --with c").gives(2, "--lib");
    project.dejavu("generate files.qtl --out out --lib --with sets").gives(2, "snapshot");
    let both = "generate files.qtl --out out --lib --with c --operational shut.pqtl";
    project.dejavu(both).gives(2, "has no C interface");
    assert!(!project.path("out").exists());
}

//! Generated monitors inside other Rust programs.

use crate::building::LOCK;
use crate::{Project, Run};
use dejavu_oracle::corpus::{root, violations};
use std::fs;
use std::path::Path;

const REFRESH: &str = "generate examples/lock-service/lock-order.qtl \
    --out examples/lock-service/vendor/lock-order --member";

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

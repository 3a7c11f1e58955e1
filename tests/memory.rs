//! The peak resident size of the `dejavu` command under its limits.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;
use tempfile::TempDir;

const MEGABYTE: u64 = 1 << 20;
const LIMIT: &str = "--max-memory 40M";
const BOUND: u64 = 50 * MEGABYTE;
const OPENED: &str = "prop opened : Forall f . close(f) -> P open(f)";

struct Folder(TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    peak: u64,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// A child's peak starts at its parent's, so a small program has to stand in between.
    fn dejavu(&self, arguments: &str) -> Run {
        let mut command = Command::new("time");
        command.args(["--quiet", "--format=%M", "--output=peak", env!("CARGO_BIN_EXE_dejavu")]);
        let output =
            command.args(arguments.split(' ')).current_dir(self.0.path()).output().unwrap();
        let [stdout, stderr, peak] = [output.stdout, output.stderr, self.read("peak")]
            .map(|it| String::from_utf8(it).unwrap());
        let peak = peak.trim().parse::<u64>().unwrap() * 1024;
        Run { status: output.status.code().unwrap(), peak, stdout, stderr }
    }

    /// Asserts that a check stops at the limit, with a message that has `text`.
    #[track_caller]
    fn stops(&self, arguments: &str, text: &str) -> Run {
        let run = self.dejavu(&format!("check {arguments} {LIMIT}"));
        let is_explained = run.stderr.contains("more than --max-memory (40.00 MiB)");
        assert!(run.status == 2 && is_explained && run.stderr.contains(text), "{run:?}");
        assert!(run.peak <= BOUND, "{run:?}");
        run
    }
}

fn rows(count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| row(n) + "\n").collect()
}

#[test]
fn a_growing_table_or_ordered_index_is_stopped_and_named() {
    let least = "prop opened : Forall f . close(f) -> Exists g . [open(g), close(g)) & g < f";
    for spec in [OPENED, least] {
        let log = "close,0\n".to_owned() + &rows(900_000, |n| format!("open,{n}"));
        let folder = Folder::with(&[("spec.qtl", spec), ("log", &log)]);
        let run = folder.stops("spec.qtl log --result-file results", "open(");
        assert!(run.stdout.contains("violated on event number 1:"), "{run:?}");
        assert_eq!(folder.read("results"), b"1\n");
    }
}

#[test]
fn one_event_cannot_break_the_limit_or_lose_what_came_before() {
    let spec = format!(
        "{OPENED}\nprop paired : Forall x . Forall y . Forall z . ask(x, y, z) -> P (go(z) & P a(x) & P b(y))"
    );
    let pairs = rows(5000, |n| format!("a,{n}\nb,{n}"));
    let folder = Folder::with(&[("spec.qtl", &spec), ("log", &format!("close,0\n{pairs}"))]);
    let arguments = "spec.qtl log --result-file results --checkpoint saved";
    assert_eq!(folder.dejavu(&format!("check {arguments} {LIMIT}")).status, 1);
    let saved = folder.read("saved");
    folder.write("log", &format!("close,0\n{pairs}close,1\ngo,now\n"));
    let run = folder.stops(&format!("{arguments} --checkpoint-interval 1000"), "");
    assert!(run.stdout.contains("violated on event number 10002:"), "{run:?}");
    assert_eq!((folder.read("results"), folder.read("saved")), (b"1\n10002\n".into(), saved));
}

#[test]
fn a_first_phase_counts() {
    let program = "on open(f: str)\n kept[f]: str := kept[f] + wide\n output skip\n\
                   on widen(text: str)\n wide: str := text\n output skip";
    let log = format!("widen,{}\n{}", "x".repeat(50_000), rows(5000, |n| format!("open,{n}")));
    let folder = Folder::with(&[("spec.qtl", OPENED), ("spec.pqtl", program), ("log", &log)]);
    folder.stops("spec.qtl log --operational spec.pqtl", "");
}

#[test]
fn saving_and_loading_a_checkpoint_count() {
    let folder =
        Folder::with(&[("spec.qtl", OPENED), ("log", &rows(400_000, |n| format!("open,{n}")))]);
    let unsaved = folder.dejavu(&format!("check spec.qtl log {LIMIT}"));
    assert_eq!(unsaved.status, 0, "{unsaved:?}");
    let arguments = "spec.qtl log --checkpoint saved --checkpoint-interval 1000";
    folder.stops(arguments, "to save the checkpoint");
    assert_eq!(folder.dejavu(&format!("check {arguments}")).status, 0);
    folder.stops(arguments, "to load the checkpoint");
}

#[test]
fn memory_that_is_given_back_does_not_count() {
    let spec = "prop opened : Forall f . close(f) -> @ [open(f), close(f))";
    let program = "on open(f: str)\n output open(wide + f), close(wide + f)\n\
                   on widen(text: str)\n wide: str := text\n output skip";
    let log = format!("widen,{}\n{}", "x".repeat(50_000), rows(2000, |n| format!("open,{n}")));
    let folder = Folder::with(&[("spec.qtl", spec), ("spec.pqtl", program), ("log", &log)]);
    let run = folder.dejavu(&format!("check spec.qtl log --operational spec.pqtl {LIMIT}"));
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn a_limit_that_the_program_alone_breaks_is_refused_at_once() {
    let folder = Folder::with(&[("spec.qtl", OPENED), ("log", "close,a\n")]);
    let run = folder.dejavu("check spec.qtl log --max-memory 100K");
    assert!(run.status == 2 && run.stderr.contains("before it has read anything"), "{run:?}");
}

#[test]
fn analyses_of_a_wide_event_reach_their_size_limit_in_little_memory() {
    let names = Vec::from_iter((0..64).map(|n| format!("x{n}")));
    let quantifiers: String = names.iter().map(|name| format!("Forall {name} . ")).collect();
    let spec = format!("prop p : {quantifiers} a({0}) -> P b({0})", names.join(", "));
    let model = format!("s,t,1,a{}\n", ",1".repeat(64));
    let folder = Folder::with(&[("wide.qtl", &spec), ("model.csv", &model)]);
    for command in [
        "lint wide.qtl",
        "compare wide.qtl wide.qtl",
        "prove wide.qtl --guarantee p",
        "automaton wide.qtl --property p",
        "estimate wide.qtl model.csv",
    ] {
        let run = folder.dejavu(&format!("{command} --size-limit 30000 --time-limit 3600"));
        let is_explained = (run.stdout.clone() + &run.stderr).contains("the size limit");
        assert!(run.status == 3 && is_explained && run.peak < BOUND, "{run:?}");
    }
}

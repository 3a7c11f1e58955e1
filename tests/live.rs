//! `dejavu check` as a process: pipes, signals, followed files and `kill -9`.
#![cfg(unix)]

use rustix::process::{Pid, Signal, kill_process};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const SPEC: &str = "prop opened : Forall f . close(f) -> @ [open(f), close(f))";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.append("spec.qtl", SPEC);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn append(&self, name: &str, text: &str) {
        let mut file = File::options().create(true).append(true).open(self.path(name)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn check(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dejavu"));
        command.current_dir(self.0.path()).args(["check", "spec.qtl"]).args(arguments.split(' '));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, arguments: &str) -> Running {
        self.start_with_hangups(arguments, libc::SIG_DFL)
    }

    fn start_with_hangups(&self, arguments: &str, action: libc::sighandler_t) -> Running {
        let mut command = self.check(arguments);
        // The tests themselves may run with signals ignored, which a child would inherit.
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe {
            command.pre_exec(move || {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::signal(libc::SIGHUP, action);
                Ok(())
            })
        };
        let mut child = command.spawn().unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Running { stdin: child.stdin.take(), child, lines }
    }
}

struct Running {
    child: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Running {
    fn send(&mut self, text: &str) {
        self.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    fn wait_for(&self, text: &str) {
        while !self.lines.recv_timeout(PATIENCE).expect(text).contains(text) {}
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// The exit status and standard error.
    fn end(mut self) -> (Option<i32>, String) {
        self.stdin = None;
        let errors = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        (self.child.wait().unwrap().code(), errors)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn a_violation_from_a_pipe_appears_at_once() {
    let folder = Folder::new();
    let mut run = folder.start("- --result-file results");
    run.send("open,a\nclose,b\nclose,");
    run.wait_for("number 2:");
    assert_eq!(folder.read("results"), "2\n");
    run.send("a\r#end#\r");
    run.wait_for("Processed 3 events");
    run.send("\nclose,a\n");
    run.wait_for("at <stdin>:5");
    assert_eq!(run.end(), (Some(1), String::new()));
}

#[test]
fn a_signal_ends_a_waiting_run_in_good_order() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let folder = Folder::new();
        let mut run = folder.start("- --checkpoint saved --result-file results");
        run.send("open,a\nclose,b\nclose,");
        run.wait_for("number 2:");
        run.signal(signal);
        run.wait_for("Processed 2 events");
        assert_eq!(run.end().0, Some(1));

        let mut replay = folder.start("- --checkpoint saved --result-file results");
        replay.send("open,a\nclose,b\n");
        assert!(replay.end().1.contains("--allow-new-trace"));

        let mut next = folder.start("- --checkpoint saved --result-file results");
        next.send("close,a\nclose,a\n");
        assert_eq!((next.end().0, folder.read("results").as_str()), (Some(1), "2\n4\n"));
    }
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let folder = Folder::new();
    let mut run = folder.start_with_hangups("-", libc::SIG_IGN);
    for number in 1..=3 {
        run.send("close,a\n");
        run.wait_for(&format!("number {number}:"));
        run.signal(Signal::HUP);
    }
    assert_eq!(run.end(), (Some(1), String::new()));
}

#[test]
fn a_second_run_is_refused_the_files_of_the_first_by_any_name() {
    let folder = Folder::new();
    folder.append("log", "open,a\nclose,a\n");
    fs::create_dir(folder.path("links")).unwrap();
    for name in ["saved", "results"] {
        std::os::unix::fs::symlink(format!("../{name}"), folder.path("links").join(name)).unwrap();
    }
    let mut first =
        folder.start("- --checkpoint links/saved --checkpoint-interval 0 --result-file results");
    for number in 1..=2 {
        first.send("close,a\n");
        first.wait_for(&format!("number {number}:"));
    }
    for flags in [
        "--checkpoint saved --result-file other",
        "--checkpoint links/saved",
        "--checkpoint links/../saved",
        "--result-file results",
        "--result-file saved",
        "--junit links/saved",
        "--result-file links/results --checkpoint other",
    ] {
        let (status, errors) = folder.start(&format!("log {flags}")).end();
        assert!(status == Some(2) && errors.contains("another run is using it"), "{errors}");
        assert!(folder.read("results") == "1\n2\n" && !folder.path("other").exists(), "{flags}");
    }
    first.signal(Signal::KILL);
    first.end();
    let next = folder.start("log --checkpoint saved --result-file results --allow-new-trace");
    let (status, errors) = next.end();
    assert!(status == Some(1) && errors.contains("resuming after event"), "{errors}");
    assert!(folder.path("links/saved").is_symlink() && !folder.path("saved.dejavu-lock").exists());
}

#[test]
fn runs_may_share_a_device_as_their_result_file() {
    let folder = Folder::new();
    let mut runs = [(); 2].map(|()| folder.start("- --result-file /dev/null"));
    for run in &mut runs {
        run.send("close,a\n");
        run.wait_for("number 1:");
    }
}

#[test]
fn a_closed_output_ends_quietly() {
    let folder = Folder::new();
    folder.append("log", &"close,a\n".repeat(100_000));
    let mut child = folder.check("log --follow").spawn().unwrap();
    child.stdout = None;
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    folder.append("log", "close,a\n");
    let full = File::options().write(true).open("/dev/full").unwrap();
    let outputs = [
        folder.check("log").stdout(full).output(),
        folder.check("log --result-file /dev/full").output(),
    ];
    for output in outputs.map(Result::unwrap) {
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
    }
}

#[test]
fn standard_input_from_a_file_is_resumed_like_a_file() {
    let folder = Folder::new();
    let run = |name: &str, flags: &str| {
        let mut check = folder.check(&format!("- --checkpoint saved --result-file results{flags}"));
        check.stdin(File::open(folder.path(name)).unwrap()).output().unwrap();
        folder.read("results")
    };
    folder.append("log", "close,a\n");
    assert_eq!(run("log", ""), "1\n");
    folder.append("log", "close,a\n");
    assert_eq!(run("log", ""), "1\n2\n");
    folder.append("next", "open,a\nclose,a\nclose,a\n");
    assert_eq!(run("next", " --allow-new-trace"), "1\n2\n5\n");
}

#[test]
fn after_kill_9_the_results_are_those_of_an_unbroken_run() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(9));
    for file in ["1.csv", "2.csv"] {
        let row = |_| {
            let name = ["open", "close", "other"][random.usize(..3)];
            format!("{name},{:0>100}\n", random.u8(..))
        };
        folder.append(file, &(0..10_000).map(row).collect::<String>());
    }
    let check = |flags: &str| folder.check(&format!("1.csv 2.csv --quiet --result-file {flags}"));
    let resumable = || check("results --checkpoint saved --checkpoint-interval 0");
    let unbroken = check("expected").output().unwrap();
    let start = Instant::now();
    resumable().output().unwrap();
    let duration = start.elapsed();

    let (mut kills, mut resumed_midway) = (0, 0);
    while kills < 60 || resumed_midway < 5 {
        fs::remove_file(folder.path("saved")).unwrap();
        for _ in 0..4 {
            let mut child = resumable().spawn().unwrap();
            thread::sleep(duration.mul_f64(random.f64() * 0.5));
            child.kill().unwrap();
            kills += usize::from(child.wait().unwrap().code().is_none());
        }
        let last = resumable().output().unwrap();
        let note = String::from_utf8_lossy(&last.stderr);
        resumed_midway += usize::from(note.contains("resuming") && !note.contains("event 20000"));
        assert_eq!((last.status, &last.stdout), (unbroken.status, &unbroken.stdout), "{note}");
        assert!(folder.read("results") == folder.read("expected"), "{note}");
        assert!(start.elapsed() < PATIENCE * 5, "too few runs were killed midway");
    }
}

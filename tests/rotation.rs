//! `dejavu check` on input that is still being written: rotated logs and compressed pipes.
#![cfg(unix)]

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;
use tempfile::TempDir;

/// Every `close` is a violation, so the output lists the events that were judged.
const SPEC: &str = "event open(f), close(f) prop opened : Forall f . close(f) -> P open(f)";
/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);
const LOGROTATE: &str = "/usr/sbin/logrotate";

struct Folder(TempDir);

impl Folder {
    fn new(log: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.append("spec.qtl", SPEC);
        folder.append("app.log", log);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn append(&self, name: &str, text: &str) {
        let mut file = File::options().create(true).append(true).open(self.path(name)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn copy_and_truncate(&self, copy: &str) {
        fs::copy(self.path("app.log"), self.path(copy)).unwrap();
        fs::write(self.path("app.log"), "").unwrap();
    }

    fn logrotate(&self, directives: &str) {
        let (log, directives) = (self.path("app.log"), directives.replace(", ", "\n"));
        fs::write(self.path("conf"), format!("{} {{\n{directives}\n}}\n", log.display())).unwrap();
        let mut command = Command::new(LOGROTATE);
        command.current_dir(self.0.path()).args(["--force", "--state", "state", "conf"]);
        assert!(command.status().unwrap().success());
        // Files are told apart by their times too, which advance in ticks.
        thread::sleep(Duration::from_millis(20));
    }

    fn start(&self, arguments: &str) -> Running {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dejavu"));
        command.current_dir(self.0.path()).args(["check", "spec.qtl", "--format", "json"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.args(arguments.split(' ')).spawn().unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Running { child, lines }
    }

    /// Follows the log, whose only `close` must be of `first`.
    fn follow(&self, flags: &str) -> Running {
        let run = self.start(&format!("app.log --follow{flags}"));
        run.expect("first");
        run
    }
}

struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    /// Asserts that these files are the next to be closed.
    #[track_caller]
    fn expect(&self, files: &str) {
        for file in files.split(' ') {
            let line = self.lines.recv_timeout(TIMEOUT).expect(file);
            assert_eq!(serde_json::from_str::<serde_json::Value>(&line).unwrap()["args"][0], file);
        }
    }

    fn send(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Leaves time for some polls. A run that misses them must come to the same result.
    fn idle(&self) {
        thread::sleep(Duration::from_millis(150));
    }

    fn while_stopped(&mut self, act: impl FnOnce(&mut Self)) {
        self.signal(Signal::STOP);
        waitpid(Some(Pid::from_child(&self.child)), WaitOptions::UNTRACED).unwrap();
        act(self);
        self.signal(Signal::CONT);
    }

    /// Asserts that SIGTERM gives this status and no more violations. Returns standard error.
    #[track_caller]
    fn end(mut self, status: i32) -> String {
        self.signal(Signal::TERM);
        let errors = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{errors}");
        assert_eq!(self.lines.iter().next(), None);
        errors
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

fn has_logrotate() -> bool {
    let is_there = Path::new(LOGROTATE).exists();
    if !is_there {
        // Unlike `eprintln!`, this is shown for a test that passes.
        _ = writeln!(std::io::stderr(), "skipped: {LOGROTATE} is not installed");
    }
    is_there
}

const SCHEMES: [&str; 9] = [
    "rotate 9, create, start 5",
    "rotate 9, copytruncate, start 0",
    "rotate 9, create",
    "rotate 9, nocreate",
    "rotate 9, create, compress",
    "rotate 9, create, compress, delaycompress",
    "rotate 9, copytruncate",
    "rotate 9, copytruncate, compress",
    "rotate 9, copytruncate, compress, delaycompress",
];

#[test]
fn logrotate_loses_nothing_of_a_reader_that_keeps_up() {
    for scheme in SCHEMES.iter().filter(|_| has_logrotate()) {
        let folder = Folder::new("time,event,f\n1,close,first\n");
        let run = folder.follow("");
        for round in 2..5 {
            folder.append("app.log", &format!("{round},close,before{round}\n"));
            folder.logrotate(scheme);
            folder.append("app.log", &format!("{round},close,after{round}\n"));
            run.expect(&format!("before{round} after{round}"));
        }
        run.end(1);
    }
}

#[test]
fn a_stopped_reader_finds_what_logrotate_has_moved() {
    for scheme in SCHEMES.iter().filter(|_| has_logrotate()) {
        let folder = Folder::new("time,event,f\n1,close,old\n");
        folder.logrotate(scheme);
        folder.append("app.log", "time,event,f\n1,close,first\n");
        let mut run = folder.follow("");
        // The second time, the reader has seen nothing of the present file.
        for files in ["a b c", "d e"] {
            run.while_stopped(|_| {
                for file in files.split(' ') {
                    folder.append("app.log", &format!("2,close,{file}\n"));
                    folder.logrotate(scheme);
                }
            });
            run.expect(files);
        }
        folder.append("app.log", "3,close,last\n");
        run.expect("last");
        run.end(1);
    }
}

#[test]
fn files_that_logrotate_has_deleted_are_reported() {
    for scheme in ["rotate 1, create", "rotate 1, copytruncate"].iter().filter(|_| has_logrotate())
    {
        let folder = Folder::new("close,first\n");
        let mut run = folder.follow("");
        run.while_stopped(|_| {
            for row in ["open,a\n", "close,gone\n", "close,kept\n"] {
                folder.append("app.log", row);
                folder.logrotate(scheme);
            }
            folder.append("app.log", "close,last\n");
        });
        run.expect("kept last");
        assert!(run.end(2).contains("input may be lost"));
    }
}

#[test]
fn dated_files_are_read_in_order_and_other_logs_are_not() {
    let folder = Folder::new("close,first\n");
    let mut run = folder.follow("");
    run.while_stopped(|_| {
        for day in ["30", "31"] {
            folder.rename("app.log", &format!("app-2024-05-{day}.log"));
            folder.append("app.log", &format!("close,after{day}\n"));
        }
        folder.append("app-2.log", "close,other\n");
    });
    run.expect("after30 after31");
    run.end(1);
}

#[test]
fn a_copy_is_told_from_a_later_file_with_the_same_text() {
    for (is_truncated_at_last, rest) in [(false, "same same last"), (true, "same last")] {
        let folder = Folder::new("close,first\n");
        let mut run = folder.follow("");
        run.while_stopped(|_| {
            fs::copy(folder.path("app.log"), folder.path("app.log.2")).unwrap();
            for name in ["app.log", "app.log.1"] {
                fs::write(folder.path(name), "close,same\n").unwrap();
            }
        });
        if is_truncated_at_last {
            thread::sleep(Duration::from_millis(50));
            fs::write(folder.path("app.log"), "").unwrap();
        }
        folder.append("app.log", "close,last\n");
        run.expect(rest);
        run.end(1);
    }
}

#[test]
fn an_empty_file_is_not_taken_for_an_older_one_in_another_directory() {
    if !has_logrotate() {
        return;
    }
    let scheme = "rotate 9, create, compress, olddir old";
    let folder = Folder::new("");
    fs::create_dir(folder.path("old")).unwrap();
    for text in ["close,old\n", "close,first\n"] {
        folder.logrotate(scheme);
        folder.append("app.log", text);
    }
    let run = folder.follow("");
    (0..2).for_each(|_| folder.logrotate(scheme));
    folder.append("app.log", "close,last\n");
    run.expect("last");
    run.end(1);
}

#[test]
fn a_missing_or_unreadable_middle_file_is_reported() {
    for middle in [None, Some(b"\xfd7zXZ\0")] {
        let folder = Folder::new("close,first\n");
        let mut run = folder.follow("");
        run.while_stopped(|_| {
            folder.rename("app.log", "app.log.2");
            middle.inspect(|bytes| fs::write(folder.path("app.log.1.xz"), bytes).unwrap());
            folder.append("app.log", "close,last\n");
        });
        run.expect("last");
        assert!(run.end(2).contains("app.log:2: input may be lost"));
    }
}

#[test]
fn a_truncation_without_a_copy_is_reported_if_nobody_was_looking() {
    let folder = Folder::new("close,first\n");
    let mut run = folder.follow("");
    run.while_stopped(|_| fs::write(folder.path("app.log"), "close,longer-than-it-was\n").unwrap());
    run.expect("longer-than-it-was");
    assert!(run.end(2).contains("input may be lost: the file was truncated"));
}

#[test]
fn whole_lines_are_read_from_a_renamed_file_early_and_late() {
    let folder = Folder::new("close,first\nclose,a");
    let run = folder.follow("");
    folder.append("app.log", "bc\n");
    folder.rename("app.log", "app.log.1");
    folder.append("app.log", "");
    folder.append("app.log.1", "close,early\n");
    folder.append("app.log", "event;f\nclose;new\n");
    run.expect("abc early new");
    folder.append("app.log.1", "close,late\nclose,la");
    run.expect("late");
    folder.append("app.log.1", "ter\n");
    run.expect("later");
    run.end(1);
}

#[test]
fn a_writer_that_keeps_its_offset_leaves_a_hole() {
    let folder = Folder::new("");
    let mut writer = File::create(folder.path("app.log")).unwrap();
    writer.write_all(b"f,event\nfirst,close\n").unwrap();
    let run = folder.follow("");
    for file in ["a", "b"] {
        fs::copy(folder.path("app.log"), folder.path("app.log.1")).unwrap();
        writer.set_len(0).unwrap();
        writer.write_all(format!("{file},close\n").as_bytes()).unwrap();
        run.expect(file);
    }
    run.end(1);
}

#[test]
fn a_title_and_a_header_are_skipped_only_where_they_are_repeated() {
    let folder = Folder::new("Day 1\nop;f\nclose;first\n");
    let run = folder.follow(" --skip-rows 1 --name-field op");
    for (day, top) in [("2", ""), ("3", "Day 3\nop;f\n"), ("4", "op;f\n")] {
        folder.rename("app.log", &format!("app.log-2024050{day}"));
        folder.append("app.log", &format!("{top}close;{day}\n"));
        run.expect(day);
    }
    assert!(run.end(1).contains("Processed 4 events"));
}

#[test]
fn a_checkpoint_after_a_rotation_keeps_the_header() {
    let (folder, flags) =
        (Folder::new("time,event,f\n1,close,first\n"), "--follow --checkpoint saved");
    let run = folder.follow(" --checkpoint saved");
    folder.rename("app.log", "app.log.1");
    folder.append("app.log", "2,close,a\n");
    run.expect("a");
    run.end(1);
    for (files, file) in [("app.log", "b"), ("app.log.1 app.log", "c")] {
        folder.append("app.log", &format!("3,close,{file}\n"));
        let run = folder.start(&format!("{files} {flags}"));
        run.expect(file);
        run.end(1);
    }
}

#[test]
fn a_truncation_is_noticed_although_the_header_is_written_again() {
    for scheme in SCHEMES.iter().filter(|_| has_logrotate()) {
        let folder = Folder::new("event,f\nclose,first\n");
        let mut run = folder.follow("");
        folder.logrotate(scheme);
        folder.append("app.log", "event,f\n");
        for files in ["a", "b c"] {
            run.idle();
            run.while_stopped(|_| {
                for file in files.split(' ') {
                    folder.append("app.log", &format!("close,{file}\n"));
                    folder.logrotate(scheme);
                    folder.append("app.log", "event,f\n");
                }
            });
            run.expect(files);
        }
        folder.append("app.log", "close,last\n");
        run.expect("last");
        run.end(1);
    }
}

#[test]
fn empty_copies_and_numbers_before_the_extension_do_no_harm() {
    let schemes = ["rotate 9, copytruncate", "rotate 9, copytruncate, compress, extension .log"];
    for scheme in schemes.iter().filter(|_| has_logrotate()) {
        let folder = Folder::new("close,first\n");
        let mut run = folder.follow("");
        (0..3).for_each(|_| folder.logrotate(scheme));
        run.idle();
        run.while_stopped(|_| {
            folder.append("app.log", "close,a\n");
            (0..2).for_each(|_| folder.logrotate(scheme));
        });
        run.expect("a");
        run.end(1);
    }
}

#[test]
fn a_compressed_file_may_have_a_time_before_its_last_line() {
    if !has_logrotate() {
        return;
    }
    let folder = Folder::new("close,first\n");
    let mut run = folder.follow("");
    let time = folder.path("app.log").metadata().unwrap().modified().unwrap();
    folder.append("app.log", "close,a\n");
    run.expect("a");
    run.while_stopped(|_| {
        folder.logrotate("rotate 9, create, compress");
        File::open(folder.path("app.log.1.gz")).unwrap().set_modified(time).unwrap();
    });
    folder.append("app.log", "close,b\n");
    run.expect("b");
    run.end(1);
}

#[test]
fn a_copy_may_overwrite_one_that_held_only_the_header() {
    let folder = Folder::new("event,f\nclose,first\n");
    let mut run = folder.follow("");
    for rows in ["", "", "close,a\n"] {
        run.idle();
        if rows.is_empty() {
            folder.copy_and_truncate("app.log.1");
            run.idle();
            folder.append("app.log", "event,f\n");
            continue;
        }
        run.while_stopped(|_| {
            folder.append("app.log", rows);
            folder.copy_and_truncate("app.log.1");
            folder.append("app.log", "event,f\nclose,b\n");
        });
    }
    run.expect("a b");
    // The copy before it might have had rows too.
    assert!(run.end(2).contains("input may be lost"));
}

#[test]
fn a_copy_without_a_truncation_is_not_judged() {
    for scheme in ["rotate 9, copy", "rotate 9, copy, compress"].iter().filter(|_| has_logrotate())
    {
        let folder = Folder::new("close,first\n");
        let mut run = folder.follow("");
        folder.logrotate(&scheme.replace("copy", "create"));
        for file in ["a", "b"] {
            run.idle();
            run.while_stopped(|_| {
                folder.append("app.log", &format!("close,{file}\n"));
                folder.logrotate(scheme);
            });
            run.expect(file);
        }
        folder.logrotate(scheme);
        folder.append("app.log", "close,c\n");
        run.expect("c");
        fs::write(folder.path("app.log"), "close,last\n").unwrap();
        run.expect("last");
        run.end(1);
    }
}

#[test]
fn a_late_write_does_not_make_an_old_file_a_copy() {
    for header in ["", "event,f\n"] {
        let folder = Folder::new(header);
        folder.append("before", "close,first\n");
        let run = folder.start("before app.log --follow");
        run.expect("first");
        folder.rename("app.log", "app.log.1");
        folder.append("app.log", header);
        run.idle();
        for (name, file) in [("app.log.1", "late"), ("app.log", "new")] {
            folder.append(name, &format!("close,{file}\n"));
            run.expect(file);
        }
        run.end(1);
    }
}

#[test]
fn a_file_that_is_replaced_by_a_longer_copy_goes_on() {
    let folder = Folder::new("close,first\n");
    let run = folder.follow("");
    let replace = |text: &str| {
        folder.append("edited", text);
        folder.rename("edited", "app.log");
    };
    replace("close,first\nclose,a\n");
    folder.append("app.log", "close,b\n");
    run.expect("a b");
    replace("close,first\nclose,a\n");
    run.expect("first a");
    assert_eq!(run.end(2).matches("the file was rewritten").count(), 1);
}

#[test]
fn a_middle_file_with_an_unknown_name_is_reported() {
    let folder = Folder::new("close,first\n");
    let run = folder.follow("");
    folder.append("app.log.b", "close,middle\n");
    folder.rename("app.log", "app.log.a");
    folder.append("app.log", "close,last\n");
    run.expect("last");
    assert!(run.end(2).contains("a file that came between may be gone"));
}

#[test]
fn a_resumed_run_finds_what_logrotate_has_moved() {
    for scheme in SCHEMES.iter().filter(|_| has_logrotate()) {
        for header in ["", "event,f\n"] {
            let folder = Folder::new(&format!("{header}close,first\n"));
            let rotate = || {
                folder.logrotate(scheme);
                folder.append("app.log", header);
            };
            let mut run = folder.follow(" --checkpoint saved");
            rotate();
            for files in ["a", "b c"] {
                run.idle();
                run.end(1);
                for file in files.split(' ') {
                    folder.append("app.log", &format!("close,{file}\n"));
                    rotate();
                }
                run = folder.start("app.log --follow --checkpoint saved");
                run.expect(files);
            }
            folder.append("app.log", "close,last\n");
            run.expect("last");
            run.end(1);
        }
    }
}

/// Each case is a script, in which `check FILES: CLOSED` resumes a run and says what it judges.
#[test]
fn a_resumed_run_is_not_misled_by_copies_and_neighbours() {
    let cases = [
        // A backup beside the file that was rotated.
        "cp app.log app.log.20200101; app.log + c; mv app.log app.log.1; app.log + d; check app.log: c d",
        // A copy, and then a rotation.
        "app.log + c; cp app.log app.log.2; app.log + d; cp app.log app.log.1; rm app.log; app.log + e; \
         check app.log: c d e",
        // A backup of lines that were then mended.
        "cp app.log mended; app.log + old; mv app.log app.log.1; mended + c; mv mended app.log; \
         check app.log: c",
        "app-2024-05-01.log + stranger; app.log + c; check app.log: c",
        // Each export is also kept under its date.
        "cp app.log app-2024-05-01.log; rm app.log; app.log + c; cp app.log app-2024-05-02.log; \
         check app.log: c",
        "mv app.log old/app.log.2; old/app.log.1 + c; app.log + d; check old/app.log.2 app.log: c d",
        // The oldest of several files goes, while the checkpoint is at the start of an empty one.
        "app.log + c; touch monday; check app.log monday: c; monday + d; tuesday + e; \
         check monday tuesday: d e",
        "mv app.log app.log.1; app.log-20240501 + lost; app.log + c; lose app.log: c",
    ];
    for case in cases {
        let folder = Folder::new("close,a\nclose,b\n");
        fs::create_dir(folder.path("old")).unwrap();
        for step in format!("check app.log: a b; {case}").split("; ") {
            match Vec::from_iter(step.split(' '))[..] {
                [file, "+", closed] => folder.append(file, &format!("close,{closed}\n")),
                [verb @ ("check" | "lose"), ..] => {
                    let (files, closed) = step[verb.len() + 1..].split_once(": ").unwrap();
                    let mut run = folder.start(&format!("{files} --checkpoint saved"));
                    let status = run.child.wait().unwrap().code();
                    assert_eq!(status, Some(if verb == "check" { 1 } else { 2 }), "{case}");
                    run.expect(closed);
                    assert_eq!(run.lines.iter().next(), None, "{case}");
                }
                ref words => {
                    let mut command = Command::new(words[0]);
                    assert!(
                        command
                            .args(&words[1..])
                            .current_dir(&folder.0)
                            .status()
                            .unwrap()
                            .success()
                    );
                }
            }
            // Files are told apart by their times too, which advance in ticks.
            thread::sleep(Duration::from_millis(20));
        }
    }
}

#[test]
fn a_backup_and_a_stranger_beside_a_followed_file_are_no_rotation() {
    let folder = Folder::new("close,first\n");
    let run = folder.follow("");
    fs::copy(folder.path("app.log"), folder.path("app.log.1")).unwrap();
    folder.append("app-2024-05-01.log", "close,stranger\n");
    folder.append("app.log", "close,a\n");
    run.expect("a");
    run.end(1);
}

#[test]
fn a_backup_is_not_taken_for_the_copy_that_came_with_the_truncation() {
    let folder = Folder::new("close,first\n");
    let mut run = folder.follow("");
    run.while_stopped(|_| {
        fs::copy(folder.path("app.log"), folder.path("app.log.20200101")).unwrap();
        thread::sleep(Duration::from_millis(20));
        folder.append("app.log", "close,a\n");
        folder.copy_and_truncate("app.log.1");
        folder.append("app.log", "close,b\n");
    });
    run.expect("a b");
    run.end(1);
}

#[test]
fn a_signal_that_leaves_lines_in_a_renamed_file_is_no_pass() {
    let folder = Folder::new("close,first\n");
    let mut run = folder.follow("");
    folder.rename("app.log", "app.log.1");
    folder.append("app.log", "close,new\n");
    run.expect("new");
    run.while_stopped(|run| {
        folder.append("app.log.1", "open,a\nclose,late\n");
        run.signal(Signal::TERM);
    });
    assert!(run.end(2).contains("input may be lost: the run ended before"));
}

/// The start of a gzip stream and of a zstd one, which take `text` as a flushed, stored block.
fn unfinished_streams(text: &str) -> [Vec<u8>; 2] {
    let length = u8::try_from(text.len()).unwrap();
    let gzip = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 0, length, 0, !length, 0xff];
    let zstd = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, length << 3, length >> 5, 0];
    [&gzip[..], &zstd].map(|header| [header, text.as_bytes()].concat())
}

#[test]
fn a_flushed_block_on_a_pipe_is_judged_at_once_however_slowly_it_comes() {
    for stream in unfinished_streams("close,a\n") {
        let folder = Folder::new("");
        let mut run = folder.start("-");
        let (start, rest) = stream.split_at(stream.len() - 3);
        run.send(start);
        // libzstd gives up after 16 calls that bring no input.
        (0..6).for_each(|_| run.idle());
        run.send(rest);
        run.expect("a");
        run.end(1);
    }
}

#[test]
fn a_signal_that_leaves_lines_in_a_pipe_is_no_pass() {
    let folder = Folder::new("");
    let mut run = folder.start("- --checkpoint saved --checkpoint-interval 0");
    run.send(b"open,a\n");
    let mut waits = 0..TIMEOUT.as_millis() / 10;
    while !folder.path("saved").exists() && waits.next().is_some() {
        thread::sleep(Duration::from_millis(10));
    }
    run.while_stopped(|run| {
        run.send(b"open,b\nclose,c\n");
        run.signal(Signal::TERM);
    });
    run.end(130);
}

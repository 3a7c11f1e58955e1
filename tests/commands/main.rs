//! The `dejavu` command, as a user runs it.

mod analysis;
mod building;
mod c_interface;
mod embedding;
mod explaining;
mod junit;
mod operational;
mod report;
mod stale;
mod store;
mod usage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const SPEC: &str = "prop opened : Forall f . close(f) -> P open(f)\n";
const TRACE: &str = "open,a\nclose,a\nclose,b\n";
const VIOLATION: &str = "*** Property opened violated on event number 3:";

/// A directory outside the checkout that has `files.qtl` and `trace.csv`.
struct Project(TempDir);

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("files.qtl", SPEC);
        project.write("trace.csv", TRACE);
        project
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    /// Any cargo that this starts works offline, and shares its builds with the other tests.
    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("CARGO_TARGET_DIR", target()).env("DEJAVU_CACHE_DIR", self.path("cache"));
        command.envs([
            ("CARGO_NET_OFFLINE", "true"),
            ("CARGO_PROFILE_DEV_DEBUG", "false"),
            ("CARGO_PROFILE_DEV_INCREMENTAL", "false"),
            ("NO_COLOR", "1"),
        ]);
        command
    }

    fn dejavu(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(env!("CARGO_BIN_EXE_dejavu"), arguments))
    }
}

fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated")
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts the exit status, and that one of the two streams has `text`.
    #[track_caller]
    fn gives(self, status: i32, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            self.status == status && found,
            "{}\n{}\n{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }
}

//! Crates that tests write and build, to run many generated monitors for the price of one build.

use crate::corpus::root;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A crate whose library has a module `m0`, `m1`, ... for each monitor.
pub struct Scratch {
    name: String,
    directory: PathBuf,
    target: PathBuf,
}

impl Scratch {
    /// Writes the crate under `temporary`, which is `CARGO_TARGET_TMPDIR`. `dependencies` are
    /// crates of this workspace.
    pub fn new(
        temporary: &str,
        name: &str,
        dependencies: &[&str],
        modules: &[String],
        main: &str,
    ) -> Self {
        let (directory, target) = ([temporary, name], [temporary, "generated"]);
        let (directory, target) = (directory.iter().collect(), target.iter().collect());
        let scratch = Self { name: name.to_owned(), directory, target };
        let mut manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n\n[workspace]\n\n\
             [profile.dev]\ndebug = false\nincremental = false\n\n[dependencies]\n"
        );
        for dependency in dependencies {
            manifest += &format!("{dependency} = {{ path = {:?} }}\n", root().join(dependency));
        }
        scratch.write("Cargo.toml", &manifest);
        let lock = scratch.directory.join("Cargo.lock");
        fs::copy(root().join("Cargo.lock"), lock).expect("the workspace has a lock file");
        let mut library = String::new();
        for (index, module) in modules.iter().enumerate() {
            scratch.write(&format!("src/m{index}.rs"), module);
            library += &format!("pub mod m{index};\n");
        }
        scratch.write("src/lib.rs", &library);
        scratch.write("src/main.rs", main);
        scratch
    }

    /// A crate whose binary is a generated monitor's. Its variable `MONITOR` picks the module.
    pub fn with_driver(temporary: &str, name: &str, modules: &[String]) -> Self {
        let arm =
            |n| format!("\"{n}\" => dejavu_driver::main({name}::m{n}::Monitor::default()),\n");
        let arms: String = (0..modules.len()).map(arm).collect();
        let main = format!(
            "fn main() -> std::process::ExitCode {{
                match std::env::var(\"MONITOR\").unwrap().as_str() {{ {arms} _ => panic!() }}
            }}"
        );
        Self::new(temporary, name, &["dejavu-driver", "dejavu-runtime"], modules, &main)
    }

    /// Leaves a file alone if it is current, so that cargo has nothing to build.
    fn write(&self, path: &str, text: &str) {
        let path = self.directory.join(path);
        if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
            fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).expect("a directory");
            fs::write(&path, text).expect("a writable file");
        }
    }

    /// The path of the binary.
    pub fn build(&self) -> PathBuf {
        self.cargo("build", &[]);
        self.target.join("debug").join(&self.name)
    }

    /// Panics at any warning of rustc or clippy in the monitors.
    pub fn lint(&self) {
        self.cargo("clippy", &["--lib", "--", "-D", "warnings"]);
    }

    fn cargo(&self, command: &str, arguments: &[&str]) {
        let output = Command::new(env!("CARGO"))
            .args([command, "--offline", "--quiet"])
            .args(arguments)
            .current_dir(&self.directory)
            .env("CARGO_TARGET_DIR", &self.target)
            .output()
            .expect("cargo runs");
        let (place, errors) = (self.directory.display(), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success(), "cargo {command} failed in {place}:\n{errors}");
    }
}

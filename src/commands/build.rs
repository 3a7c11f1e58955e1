//! `dejavu build`

use super::common::{Outcome, note, protect};
use super::operational::Operational;
use super::resuming::Resuming;
use dejavu_codegen::Report;
use dejavu_codegen::package::{PackageName, Workspace};
use dejavu_driver::Status;
use dejavu_syntax::Diagnostic;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

/// Every spec is built as one package in one place, so that cargo compiles only the monitor anew.
const PACKAGE: &str = "monitor";

#[derive(clap::Args)]
pub struct Build {
    /// The QTL file
    spec: PathBuf,

    #[command(flatten)]
    operational: Operational,

    #[command(flatten)]
    resuming: Resuming,

    /// The program to write
    #[arg(long, short, value_name = "BINARY")]
    out: PathBuf,

    /// Build without optimisation
    #[arg(long)]
    debug: bool,

    /// Where to keep compiled dependencies [default: dejavu, in the user's cache directory]
    #[arg(long, value_name = "DIR", env = "DEJAVU_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
}

impl Build {
    pub fn run(self) -> Outcome {
        let name = PackageName::after_file(Path::new(PACKAGE));
        let package =
            self.operational.package(&self.resuming.load(&self.spec)?, &name, Workspace::Own)?;
        self.check_destination()?;
        let cache = self.cache()?;
        let _lock = lock(&cache).map_err(Report::io("use the cache", &cache))?;
        let directory = cache.join(PACKAGE);
        package.update(&directory)?.apply()?;
        let binary = self.cargo(&directory)?;
        install(&binary, &self.out).map_err(Report::io("write the program", &self.out))?;
        note(&format!("Built {}", self.out.display()));
        Ok(Status::Passed)
    }

    fn check_destination(&self) -> Result<(), Report> {
        protect([self.spec.as_path()], &self.out)?;
        self.operational.protect([&self.out])?;
        if self.out.exists() && !is_program(&self.out) {
            let error =
                Diagnostic::error("`--out` names something that exists and is not a program");
            return Err(Report::about(&self.out, error.hint("choose another path, or remove it")));
        }
        Ok(())
    }

    fn cache(&self) -> Result<PathBuf, Report> {
        self.cache_dir.clone().or_else(|| Some(dirs::cache_dir()?.join("dejavu"))).ok_or_else(
            || {
                let error = Diagnostic::error("this user has no cache directory");
                Report::about(&self.spec, error.hint("name one with `--cache-dir`"))
            },
        )
    }

    /// Builds the package in `directory`, and returns the path of its binary.
    fn cargo(&self, directory: &Path) -> Result<PathBuf, Report> {
        let instead = "`dejavu check SPEC TRACE` gives the same verdicts and needs no compiler";
        let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--message-format=json-render-diagnostics"])
            // LTO would optimise every dependency again for each spec, to gain a few per cent.
            .arg("--config=profile.release.lto=false")
            .args((!self.debug).then_some("--release"))
            .current_dir(directory)
            .stderr(Stdio::inherit())
            .output()
            .map_err(|cause| {
                let error = Diagnostic::error(format!("cannot run cargo: {cause}"));
                Report::about(&self.spec, error.hint(format!("install Rust; {instead}")))
            })?;
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let mut binaries =
            messages.map_while(Result::ok).filter_map(|message: serde_json::Value| {
                message["executable"].as_str().map(PathBuf::from)
            });
        binaries.next().filter(|_| output.status.success()).ok_or_else(|| {
            Report::about(
                directory,
                Diagnostic::error("cargo could not build the monitor").hint(instead),
            )
        })
    }
}

/// Keeps other builds out of `cache` until the file is dropped.
fn lock(cache: &Path) -> io::Result<File> {
    fs::create_dir_all(cache)?;
    // Windows cannot lock a file that is open only for appending.
    let file =
        File::options().create(true).write(true).truncate(false).open(cache.join(".lock"))?;
    if file.try_lock().is_err() {
        note("Waiting for another `dejavu build`");
        file.lock()?;
    }
    Ok(file)
}

/// Replaces `destination` in one step, which also works while the old program runs.
fn install(binary: &Path, destination: &Path) -> io::Result<()> {
    let directory = destination.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(directory)?;
    let copy = tempfile::NamedTempFile::new_in(directory)?.into_temp_path();
    fs::copy(binary, &copy)?;
    Ok(copy.persist(destination)?)
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    path.is_file() && path.extension().is_some_and(|extension| extension == "exe")
}

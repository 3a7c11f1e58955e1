//! What all commands have in common: loading a spec, printing, and keeping inputs safe.

use dejavu_codegen::{Report, SpecFile};
use dejavu_driver::Status;
use dejavu_syntax::Diagnostic;
use std::io::Write;
use std::path::Path;

pub type Outcome = Result<Status, Report>;

/// Prints to standard error, in colour where that is wanted.
pub fn show(report: &Report) {
    _ = anstream::stderr().write_all(report.render(true).as_bytes());
}

/// Tells the user, on standard error, what a command did.
pub fn note(message: &str) {
    _ = writeln!(anstream::stderr(), "{}", dejavu_driver::printable(message));
}

/// Compiles a spec, and shows its warnings.
pub fn load(path: &Path) -> Result<SpecFile, Report> {
    SpecFile::load(path).inspect(|file| show(&file.warnings))
}

/// Refuses to write `output` over a file that the command reads.
pub fn protect<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    output: &Path,
) -> Result<(), Report> {
    if inputs.into_iter().any(|input| is_same_file(input, output)) {
        let error =
            Diagnostic::error("the output would overwrite an input").hint("rename one of them");
        return Err(Report::about(output, error));
    }
    Ok(())
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // Opening a pipe to compare it could block, or take its data.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// The outcome of writing to standard output. A reader that has stopped listening is no fault.
pub fn written(result: std::io::Result<()>) -> Result<(), Report> {
    match result {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Report::io("write the answer", Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

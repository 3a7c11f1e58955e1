//! What all commands have in common: loading a spec, printing, and keeping inputs safe.

use dejavu_codegen::{Report, SpecFile};
use dejavu_driver::Status;
use dejavu_syntax::{Diagnostic, Spec};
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

/// The index of the property that an option names.
pub fn property(spec: &Spec, path: &Path, name: &str) -> Result<usize, Report> {
    let names = Vec::from_iter(spec.properties.iter().map(|it| it.name.text.as_str()));
    names.iter().position(|other| *other == name).ok_or_else(|| {
        let error = Diagnostic::error(format!("the spec has no property `{name}`"));
        Report::about(path, error.hint(format!("it has {}", names.join(", "))))
    })
}

/// The property that an option names, or else all.
pub fn properties(spec: &Spec, path: &Path, name: Option<&str>) -> Result<Vec<usize>, Report> {
    let Some(name) = name else { return Ok((0..spec.properties.len()).collect()) };
    Ok(vec![property(spec, path, name)?])
}

/// Prints to standard output, in colour where that is wanted.
pub fn print(text: &str) -> Result<(), Report> {
    print_to(anstream::stdout(), text)
}

/// A reader that has stopped listening is no fault.
pub fn print_to(mut out: impl Write, text: &str) -> Result<(), Report> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Report::io("write the answer", Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

/// Writes a file, which an error calls "the `noun`".
pub fn write(path: &Path, noun: &str, text: &str) -> Result<(), Report> {
    std::fs::write(path, text).map_err(Report::io(&format!("write the {noun}"), path))
}

//! `dejavu generate`

use super::common::{Outcome, note, show};
use super::operational::Operational;
use super::resuming::Resuming;
use dejavu_codegen::Report;
use dejavu_codegen::package::{Change, EXTRAS, Form, PackageName, Update, Workspace};
use dejavu_driver::Status;
use dejavu_syntax::Diagnostic;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Generate {
    /// The QTL file
    spec: PathBuf,

    #[command(flatten)]
    operational: Operational,

    #[command(flatten)]
    resuming: Resuming,

    /// The crate's directory
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,

    /// The name of the crate and of its binary [default: after the spec's file]
    #[arg(long)]
    name: Option<PackageName>,

    /// Write the library alone, with only the parts of the runtime that it uses
    #[arg(long)]
    lib: bool,

    /// Add snapshots, the C interface or the trait for first phases to that library
    #[arg(long, value_name = "PART", value_parser = EXTRAS, value_delimiter = ',', requires = "lib")]
    with: Vec<String>,

    /// Make the crate a member of the workspace around it
    #[arg(long)]
    member: bool,

    /// Change nothing, and exit with 1 if the directory is out of date
    #[arg(long)]
    check: bool,
}

impl Generate {
    pub fn run(self) -> Outcome {
        let name = self.name.clone().unwrap_or_else(|| PackageName::after_file(&self.spec));
        let workspace = if self.member { Workspace::Member } else { Workspace::Own };
        let update = self
            .operational
            .package(&self.resuming.load(&self.spec)?, &name, workspace)?
            .with_form(self.form()?)
            .update(&self.out)?;
        if update.stale().is_empty() {
            note(&format!("`{name}` in {} is up to date", self.out.display()));
        } else if self.check {
            show(&self.out_of_date(&update));
            return Ok(Status::Violated);
        } else {
            update.apply()?;
            self.warn_of_edits(&update);
            note(&format!("Generated `{name}` in {}", self.out.display()));
        }
        Ok(Status::Passed)
    }

    fn form(&self) -> Result<Form, Report> {
        match self.operational.path() {
            Some(program) if self.with.iter().any(|part| part == "c") => {
                let error = "a monitor with an operational program has no C interface";
                Err(Report::about(program, Diagnostic::error(error).hint("leave out `--with c`")))
            }
            _ if self.lib => Ok(Form::Library(self.with.clone())),
            _ => Ok(Form::Program),
        }
    }

    fn out_of_date(&self, update: &Update) -> Report {
        const SHOWN: usize = 8;
        let stale = update.stale();
        let mut files = stale[..stale.len().min(SHOWN)].join(", ");
        if stale.len() > SHOWN {
            files += &format!(" and {} more", stale.len() - SHOWN);
        }
        let error = Diagnostic::error(format!("the generated crate is out of date: {files}"));
        Report::about(&self.out, error.hint("run the same command without `--check`"))
    }

    fn warn_of_edits(&self, update: &Update) {
        for change in update.changes() {
            if let Change::Keep { path, backup } = change {
                let warning = Diagnostic::warning("this generated file had been edited")
                    .hint(format!("the edited version is now `{backup}`"));
                show(&Report::about(&self.out.join(path), warning));
            }
        }
    }
}

//! `dejavu compare`

use super::analysis::{Counterexample, Scope, counted, say, say_trace, status, subject};
use super::common::Outcome;
use dejavu_analysis::{Difference, Subject, compare};
use dejavu_codegen::Report;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Compare {
    /// The QTL file before a change
    old: PathBuf,

    /// The QTL file after it
    new: PathBuf,

    #[command(flatten)]
    counterexample: Counterexample,

    #[command(flatten)]
    scope: Scope,
}

impl Compare {
    pub fn run(self) -> Outcome {
        self.counterexample.protect([&self.old, &self.new])?;
        let (old, new) = (subject(&self.old)?, subject(&self.new)?);
        let comparison = compare(&old, &new, self.scope.values(), &self.scope.limits.budget())
            .map_err(|error| Report::new(vec![error], &self.new, &new.spec.source))?;
        let is_timed = old.is_timed() || new.is_timed();
        for (name, answer) in &comparison.properties {
            match answer {
                Ok(None) => say(&format!("{name}: the same verdicts on {}", self.scope.traces()))?,
                Ok(Some(difference)) => show(name, difference, is_timed)?,
                Err(undecided) => say(&format!("{name}: {undecided}"))?,
            }
        }
        show_unmatched(&old, &new, "old")?;
        show_unmatched(&new, &old, "new")?;
        for event in &comparison.stricter {
            say(&format!(
                "The specs demand numbers in different places of `{event}`. Only events that both \
                 accept were compared."
            ))?;
        }
        let answers = comparison.properties.iter().map(|(_, answer)| answer);
        let shortest = answers.clone().flatten().flatten().min_by_key(|found| found.trace.0.len());
        if let Some(difference) = shortest {
            self.counterexample.save(&difference.trace, is_timed)?;
        }
        Ok(status(shortest.is_some(), answers.into_iter().any(Result::is_err)))
    }
}

fn show(name: &str, difference: &Difference, is_timed: bool) -> Result<(), Report> {
    let violated = if difference.old_holds { "new" } else { "old" };
    let length = counted(difference.trace.0.len(), "event");
    say(&format!(
        "{name}: the verdicts differ after {length}, where only the {violated} one is violated:"
    ))?;
    say_trace(&difference.trace, is_timed)
}

fn show_unmatched(subject: &Subject, other: &Subject, which: &str) -> Result<(), Report> {
    let others = other.properties();
    let mut alone = subject.properties().into_iter().filter(|name| !others.contains(name));
    alone.try_for_each(|name| {
        say(&format!("{name}: not compared, since only the {which} spec has it"))
    })
}

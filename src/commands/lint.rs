//! `dejavu lint`

use super::analysis::{Scope, counted, say, say_trace, status, subject};
use super::common::{Outcome, print};
use dejavu_analysis::{Budget, Finding, Flaw, Subject, examples, lint};
use dejavu_codegen::Report;
use dejavu_syntax::Diagnostic;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Lint {
    /// The QTL file
    spec: PathBuf,

    /// Also print a shortest passing and a shortest failing trace for each property
    #[arg(long)]
    examples: bool,

    #[command(flatten)]
    scope: Scope,
}

impl Lint {
    pub fn run(self) -> Outcome {
        let (subject, budget) = (subject(&self.spec)?, self.scope.limits.budget());
        let lacks_examples = self.examples && !self.show_examples(&subject, &budget)?;
        let lint = lint(&subject, self.scope.values(), &budget);
        let found = lint.findings.iter().map(|finding| {
            let (claim, hint) = describe(&subject, finding);
            let label = format!("on {}", self.scope.traces());
            Diagnostic::warning(claim).label(finding.span, label).hint(hint)
        });
        let open = lint.undecided.iter().map(|(finding, undecided)| {
            let question = format!("cannot tell whether {}", describe(&subject, finding).0);
            Diagnostic::warning(question).label(finding.span, undecided.to_string())
        });
        let report = Report::new(found.chain(open).collect(), &self.spec, &subject.spec.source);
        print(&report.render(true))?;
        let mut summary =
            format!("{} on {}", counted(lint.findings.len(), "finding"), self.scope.traces());
        if !lint.undecided.is_empty() {
            summary += &format!("; {} undecided", counted(lint.undecided.len(), "question"));
        }
        if lint.is_cut_short {
            summary += "; undecided: the time limit came before the remaining questions";
        }
        say(&summary)?;
        let is_undecided = lacks_examples || lint.is_cut_short || !lint.undecided.is_empty();
        Ok(status(!lint.findings.is_empty(), is_undecided))
    }

    /// Returns whether all were decided.
    fn show_examples(&self, subject: &Subject, budget: &Budget) -> Result<bool, Report> {
        let all = examples(subject, self.scope.values(), budget);
        for (name, examples) in subject.properties().into_iter().zip(&all) {
            for (verb, example) in [("passes", &examples.passing), ("fails", &examples.failing)] {
                match example {
                    Ok(Some(trace)) => {
                        say(&format!("{name} {verb} on:"))?;
                        say_trace(trace, subject.is_timed())?;
                    }
                    Ok(None) => say(&format!("{name} {verb} on no {}", self.scope.traces()))?,
                    Err(undecided) => say(&format!("whether {name} ever {verb} is {undecided}"))?,
                }
            }
        }
        Ok(all.iter().all(|examples| examples.passing.is_ok() && examples.failing.is_ok()))
    }
}

/// The claim that a finding makes, and what to do about it.
fn describe(subject: &Subject, finding: &Finding) -> (String, String) {
    let text = subject.spec.text(finding.span);
    let more = "unless it takes more values to matter: try a larger --values";
    match finding.flaw {
        Flaw::NeverFails => {
            (format!("`{text}` can never fail"), format!("it checks nothing, {more}"))
        }
        Flaw::FailsAtOnce => (
            format!("`{text}` fails on every first event"),
            "`@` is false at the first event, and `Forall` includes values that no event has"
                .into(),
        ),
        Flaw::ImpliedBy(other) => {
            let other = subject.properties()[other];
            let hint = format!("it fails only on traces where `{other}` has failed, {more}");
            (format!("`{text}` is implied by `{other}`"), hint)
        }
        Flaw::SameAs(value) => (
            "this subformula makes no difference".into(),
            format!("`{value}` in its place gives the same verdicts, {more}"),
        ),
    }
}

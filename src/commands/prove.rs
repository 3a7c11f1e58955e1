//! `dejavu prove`

use super::analysis::{Counterexample, Scope, counted, say, say_trace, status, subject};
use super::common::{Outcome, property, show};
use dejavu_analysis::{Contradiction, Proof, prove};
use dejavu_codegen::Report;
use dejavu_syntax::Diagnostic;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Prove {
    /// The QTL file
    spec: PathBuf,

    /// The property that must hold
    #[arg(long, value_name = "PROPERTY")]
    guarantee: String,

    /// A property that is taken to have held at every event so far. May be repeated
    #[arg(long, value_name = "PROPERTY")]
    assume: Vec<String>,

    #[command(flatten)]
    counterexample: Counterexample,

    #[command(flatten)]
    scope: Scope,
}

impl Prove {
    pub fn run(self) -> Outcome {
        self.counterexample.protect([&self.spec])?;
        let subject = subject(&self.spec)?;
        let find = |name: &String| property(&subject.spec, &self.spec, name);
        let guarantee = find(&self.guarantee)?;
        let assumptions = self.assume.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let (values, budget) = (self.scope.values(), self.scope.limits.budget());
        let Proof { counterexample, contradictions } =
            prove(&subject, guarantee, &assumptions, values, &budget);
        let warnings = match contradictions {
            Ok(found) => found.iter().map(|contradiction| self.warning(contradiction)).collect(),
            Err(undecided) => {
                vec![format!("whether the assumptions can hold together is {undecided}")]
            }
        };
        let warnings = warnings.into_iter().map(Diagnostic::warning).collect();
        show(&Report::new(warnings, &self.spec, ""));
        let (name, given) = (&self.guarantee, self.given());
        match &counterexample {
            Ok(None) => say(&format!("{name} holds on {}{given}", self.scope.traces()))?,
            Ok(Some(trace)) => {
                say(&format!("{name} fails after {}{given}:", counted(trace.0.len(), "event")))?;
                say_trace(trace, subject.is_timed())?;
                self.counterexample.save(trace, subject.is_timed())?;
            }
            Err(undecided) => say(&format!("{name}: {undecided}"))?,
        }
        Ok(status(matches!(counterexample, Ok(Some(_))), counterexample.is_err()))
    }

    fn given(&self) -> String {
        match self.assume.as_slice() {
            [] => String::new(),
            names => format!(", assuming {}", names.join(" and ")),
        }
    }

    fn warning(&self, contradiction: &Contradiction) -> String {
        let which = match contradiction {
            Contradiction::After(0) => "at all".into(),
            Contradiction::After(length) => format!("longer than {}", counted(*length, "event")),
            Contradiction::Event(name) => format!("with the event `{name}`"),
        };
        let values = counted(self.scope.values(), "value");
        format!(
            "the assumptions contradict each other: over {values}, they hold on no trace {which}"
        )
    }
}

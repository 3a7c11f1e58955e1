//! `dejavu explain`

use super::{Outcome, load, note, written};
use clap::ValueEnum;
use dejavu_codegen::Report;
use dejavu_driver::{Error, Status, Summary, TraceOptions};
use dejavu_explain::{
    DEFAULT_DEPTH, Explanation, Verdict, explain_recorded, judge_and_explain, plan_for, record,
};
use dejavu_syntax::{Diagnostic, Spec};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Explain {
    /// The QTL file
    spec: PathBuf,

    #[command(flatten)]
    trace: TraceOptions,

    /// Explain the verdicts at this event, true or false [default: the first violation]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(help_heading = "Explaining")]
    event: Option<u64>,

    /// Only this property
    #[arg(long, value_name = "NAME", help_heading = "Explaining")]
    property: Option<String>,

    /// How many calls of recursive rules a branch follows
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH, help_heading = "Explaining")]
    depth: usize,

    /// How to write explanations
    #[arg(long, value_enum, default_value_t, help_heading = "Explaining")]
    format: Format,
}

#[derive(ValueEnum, Clone, Copy, Default)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One object per explanation
    Json,
    /// For Graphviz
    Dot,
}

impl Explain {
    pub fn run(self) -> Outcome {
        let spec = load(&self.spec)?.spec;
        let properties = self.properties(&spec)?;
        let found = match self.event {
            Some(event) => self.at_event(&spec, &properties, event),
            None => self.first_violation(&spec, &properties),
        };
        let (explanations, summary) = match found {
            Ok(found) => found,
            Err(error) => {
                _ = writeln!(io::stderr(), "error: {error}");
                return Ok(Status::Error);
            }
        };
        if explanations.is_empty() {
            note(&format!("No violation to explain. Events read: {}", summary.events));
        }
        written(self.write(&explanations, &mut io::stdout().lock()))?;
        Ok(match explanations.iter().all(|explanation| explanation.holds) {
            _ if summary.bad_events > 0 => Status::Error,
            true => Status::Passed,
            false => Status::Violated,
        })
    }

    /// The positions of the properties to explain.
    fn properties(&self, spec: &Spec) -> Result<Vec<usize>, Report> {
        let names: Vec<_> = spec.properties.iter().map(|it| it.name.text.as_str()).collect();
        let Some(wanted) = &self.property else { return Ok((0..names.len()).collect()) };
        names.iter().position(|name| name == wanted).map(|at| vec![at]).ok_or_else(|| {
            let error = Diagnostic::error(format!("the spec has no property {wanted:?}"));
            Report::about(&self.spec, error.hint(format!("it has: {}", names.join(", "))))
        })
    }

    fn first_violation(&self, spec: &Spec, properties: &[usize]) -> Result<Found, Error> {
        let (plan, mut verdicts) = (plan_for(spec, |at| properties.contains(&at))?, Vec::new());
        let (mut recording, summary) = record(plan, &self.trace, io::stderr(), |event, all| {
            verdicts
                .extend(all.iter().map(|violation| Verdict::among(all, violation.index, event)));
            !verdicts.is_empty()
        })?;
        Ok((explain_recorded(spec, &mut recording, &verdicts, self.depth)?, summary))
    }

    fn at_event(&self, spec: &Spec, properties: &[usize], event: u64) -> Result<Found, Error> {
        let plan = plan_for(spec, |_| false)?;
        let (mut recording, summary) =
            record(plan, &self.trace, io::stderr(), |at, _| at == event)?;
        let questions: Vec<_> = properties.iter().map(|&property| (property, event)).collect();
        Ok((judge_and_explain(spec, &mut recording, &questions, self.depth)?, summary))
    }

    fn write(&self, explanations: &[Explanation], out: &mut impl Write) -> io::Result<()> {
        let text = match self.format {
            Format::Text => {
                explanations.iter().map(Explanation::to_string).collect::<Vec<_>>().join("\n")
            }
            Format::Json => explanations.iter().map(dejavu_explain::json).collect(),
            Format::Dot => dejavu_explain::dot(explanations),
        };
        out.write_all(text.as_bytes())?;
        out.flush()
    }
}

type Found = (Vec<Explanation>, Summary);

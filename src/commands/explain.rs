//! `dejavu explain`

use super::common::{Outcome, load, note, print_to, properties};
use super::operational::Operational;
use clap::ValueEnum;
use dejavu_driver::{Error, Status, Summary, TraceOptions};
use dejavu_explain::{
    DEFAULT_DEPTH, Explanation, Verdict, explain_recorded, judge_and_explain, plan_for,
    record_through,
};
use dejavu_runtime::phase::Phase;
use dejavu_syntax::Spec;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Explain {
    /// The QTL file
    spec: PathBuf,

    #[command(flatten)]
    operational: Operational,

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
        let file = load(&self.spec)?;
        let (spec, mut program) = (&file.spec, self.operational.phase(&file)?);
        let properties = properties(spec, &self.spec, self.property.as_deref())?;
        let phase = program.as_mut().map(|it| it as _);
        let found = match self.event {
            Some(event) => self.at_event(spec, phase, &properties, event),
            None => self.first_violation(spec, phase, &properties),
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
            let is_asked = |name: &&str| self.property.as_deref().is_none_or(|it| it == *name);
            for name in summary.unexercised().into_iter().filter(is_asked) {
                note(&format!("Property {name} was not exercised"));
            }
        }
        print_to(io::stdout(), &self.text(&explanations))?;
        Ok(match explanations.iter().all(|explanation| explanation.holds) {
            _ if summary.bad_events + summary.gaps > 0 => Status::Error,
            true => Status::Passed,
            false => Status::Violated,
        })
    }

    fn first_violation(
        &self,
        spec: &Spec,
        phase: Option<&mut dyn Phase>,
        properties: &[usize],
    ) -> Result<Found, Error> {
        let plan = plan_for(spec, |at| properties.contains(&at))?;
        let (mut position, mut verdicts) = (0, Vec::new());
        let (mut recording, summary) =
            record_through(phase, plan, &self.trace, io::stderr(), |_, all| {
                position += 1;
                verdicts.extend(all.iter().map(|it| Verdict::among(all, it.index, position)));
                !verdicts.is_empty()
            })?;
        if let Some(error) = summary.empty_pass(&self.trace) {
            return Err(error);
        }
        Ok((explain_recorded(spec, &mut recording, &verdicts, self.depth)?, summary))
    }

    /// A program may make none, one or several events of the one with this number.
    fn at_event(
        &self,
        spec: &Spec,
        phase: Option<&mut dyn Phase>,
        properties: &[usize],
        event: u64,
    ) -> Result<Found, Error> {
        let plan = plan_for(spec, |_| false)?;
        let (mut position, mut questions) = (0, Vec::new());
        let (mut recording, summary) =
            record_through(phase, plan, &self.trace, io::stderr(), |number, _| {
                position += 1;
                if number == event {
                    questions.extend(properties.iter().map(|&property| (property, position)));
                }
                number >= event
            })?;
        if questions.is_empty() {
            return Err(Error::new(match summary.events {
                count if count < event => {
                    format!("there is no event {event}: the trace has {count}")
                }
                _ => format!("the operational program outputs nothing for event {event}"),
            }));
        }
        Ok((judge_and_explain(spec, &mut recording, &questions, self.depth)?, summary))
    }

    fn text(&self, explanations: &[Explanation]) -> String {
        match self.format {
            Format::Text => {
                Vec::from_iter(explanations.iter().map(Explanation::to_string)).join("\n")
            }
            Format::Json => explanations.iter().map(dejavu_explain::json).collect(),
            Format::Dot => dejavu_explain::dot(explanations),
        }
    }
}

type Found = (Vec<Explanation>, Summary);

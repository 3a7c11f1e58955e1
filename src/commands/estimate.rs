//! `dejavu estimate`

use super::analysis::{Limits, counted, say, status, subject_of};
use super::common::{Outcome, load, properties, protect, show, write};
use dejavu_analysis::estimate::{
    self, CONFIDENCE, ERROR_BOUND, Model, Product, Products, simulate,
};
use dejavu_analysis::{Decided, Subject};
use dejavu_codegen::Report;
use dejavu_planner::Interpreter;
use dejavu_syntax::Diagnostic;
use serde_json::json;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Estimate {
    /// The QTL file
    spec: PathBuf,

    /// A Markov chain, as CSV rows `from,to,probability,event,values...`
    model: PathBuf,

    /// Only this property
    #[arg(long, value_name = "PROPERTY")]
    property: Option<String>,

    /// Count only violations in the first N events
    #[arg(long, value_name = "N")]
    steps: Option<usize>,

    /// The last field of each row is the time since the event before
    #[arg(long)]
    timed: bool,

    /// Run the monitor on this many random traces, instead of solving
    #[arg(long, value_name = "RUNS", value_parser = clap::value_parser!(u64).range(1..))]
    simulate: Option<u64>,

    /// Decides the random traces
    #[arg(long, value_name = "S", default_value_t = 1, requires = "simulate")]
    seed: u64,

    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Write the product of model and monitor for Graphviz
    #[arg(long, value_name = "FILE", conflicts_with = "simulate")]
    dot: Option<PathBuf>,

    /// Write the product as STEM.tra and STEM.lab, in PRISM's explicit format
    #[arg(long, value_name = "STEM", conflicts_with = "simulate")]
    prism: Option<PathBuf>,

    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// One object a line
    Json,
}

type Answer = Decided<estimate::Estimate>;
type Export = (PathBuf, fn(&Product) -> String);

impl Estimate {
    pub fn run(self) -> Outcome {
        let file = load(&self.spec)?;
        let (subject, monitor) =
            (subject_of(file.spec, &self.spec)?, Interpreter::new(Arc::new(file.plan)));
        let (names, model) = (subject.properties(), self.read_model(&monitor)?);
        let chosen = properties(&subject.spec, &self.spec, self.property.as_deref())?;
        let answers = match self.simulate {
            Some(runs) => {
                let all = simulate(
                    &model,
                    &monitor,
                    (runs, self.seed),
                    self.steps,
                    &self.limits.budget(),
                );
                chosen.iter().map(|&at| all.as_ref().map(|all| all[at]).map_err(|u| *u)).collect()
            }
            None => self.solve(&subject, &model, &chosen)?,
        };
        for (&at, answer) in chosen.iter().zip(&answers) {
            say(&match self.format {
                Format::Text => format!("{}: {}", names[at], self.text(answer)),
                Format::Json => self.json(names[at], answer),
            })?;
        }
        Ok(status(false, answers.iter().any(Result::is_err)))
    }

    fn read_model(&self, monitor: &Interpreter) -> Result<Model, Report> {
        let about = |diagnostic| Report::about(&self.model, diagnostic);
        let text =
            fs::read_to_string(&self.model).map_err(Report::io("read the model", &self.model))?;
        let is_timed = self.timed
            || self.model.file_name().unwrap_or_default().to_string_lossy().contains(".timed.");
        let model = Model::read(&text, monitor, is_timed).map_err(about)?;
        if !model.concerns_the_spec() {
            show(&about(Diagnostic::warning("the model emits none of the spec's events")));
        }
        match model.endless_state().filter(|_| self.simulate.is_some() && self.steps.is_none()) {
            Some(state) => Err(about(
                Diagnostic::error(format!("a trace that reaches state `{state}` never ends"))
                    .hint("say with --steps how many events to simulate"),
            )),
            None => Ok(model),
        }
    }

    fn solve(
        &self,
        subject: &Subject,
        model: &Model,
        chosen: &[usize],
    ) -> Result<Vec<Answer>, Report> {
        let (exports, budget) = (self.exports(), self.limits.budget());
        if !exports.is_empty() && chosen.len() > 1 {
            let error = Diagnostic::error("each property has a product of its own");
            return Err(Report::about(&self.spec, error.hint("pick one with --property")));
        }
        exports.iter().try_for_each(|(path, _)| protect([&*self.spec, &*self.model], path))?;
        // An exported product is whole, however few steps the answer needs.
        let depth = self.steps.filter(|_| exports.is_empty());
        let mut products = Products::new(subject, model, &budget);
        let solve = |(done, &property): (usize, &usize)| {
            let budget = budget.share((chosen.len() - done).min(2));
            let products = products.as_mut().map_err(|undecided| *undecided);
            let product = products.and_then(|all| all.product(property, depth, &budget));
            if let Ok(product) = &product {
                exports.iter().try_for_each(|(path, text)| write(path, "file", &text(product)))?;
            }
            Ok(product.and_then(|product| product.solve(self.steps, &budget)))
        };
        chosen.iter().enumerate().map(solve).collect()
    }

    fn exports(&self) -> Vec<Export> {
        let mut exports: Vec<Export> = Vec::new();
        if let Some(path) = &self.dot {
            exports.push((path.clone(), |product| product.dot()));
        }
        if let Some(stem) = &self.prism {
            exports.push((stem.with_added_extension("tra"), |product| product.prism_transitions()));
            exports.push((stem.with_added_extension("lab"), |product| product.prism_labels()));
        }
        exports
    }

    fn text(&self, answer: &Answer) -> String {
        let within =
            self.steps.map_or(String::new(), |n| format!(" within {}", counted(n, "event")));
        match (answer, self.simulate) {
            (Ok(found), None) => format!(
                "violated{within} with probability {} (error at most {ERROR_BOUND:e})",
                rounded(found.probability, 10)
            ),
            (Ok(found), Some(runs)) => format!(
                "violated{within} with probability about {} ({}% confidence interval {} to {}, {})",
                rounded(found.probability, 4),
                CONFIDENCE * 100.0,
                rounded(found.low, 4),
                rounded(found.high, 4),
                counted(runs as usize, "run"),
            ),
            (Err(undecided), None) => format!("{undecided}; --simulate needs no product"),
            (Err(undecided), Some(_)) => undecided.to_string(),
        }
    }

    fn json(&self, name: &str, answer: &Answer) -> String {
        let mut object = json!({ "property": name, "probability": null });
        match answer {
            Ok(found) => object["probability"] = found.probability.into(),
            Err(undecided) => object["undecided"] = undecided.to_string().into(),
        }
        match (answer, self.simulate) {
            (Ok(_), None) => object["error"] = ERROR_BOUND.into(),
            (Ok(found), Some(runs)) => {
                object["interval"] = json!([found.low, found.high]);
                object["confidence"] = CONFIDENCE.into();
                object["runs"] = runs.into();
            }
            (Err(_), _) => {}
        }
        object.to_string()
    }
}

/// To this many significant digits.
fn rounded(probability: f64, digits: usize) -> String {
    let value = format!("{probability:.*e}", digits - 1).parse().unwrap_or(probability);
    if value == 0.0 || value >= 1e-4 { format!("{value}") } else { format!("{value:e}") }
}

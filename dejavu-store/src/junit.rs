//! JUnit XML, with one test case for each property.

use crate::ending::Ending;
use crate::show;
use askama::Template;
use dejavu_driver::{Observer, Step, Summary};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use dejavu_syntax::Spec;
use std::path::Path;
use std::time::Instant;

/// How many violations of each property are listed.
const LISTED: usize = 10;

/// An [`Observer`] that keeps the first violations of each property.
pub struct Junit {
    spec_file: String,
    cases: Vec<Case>,
    start: Instant,
}

struct Case {
    name: String,
    line: usize,
    text: String,
    violations: Vec<String>,
}

enum Grade<'a> {
    Passed,
    Failed(i64),
    /// Not violated, but not checked on the whole trace either.
    Error(&'a str),
    Skipped,
}

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'a> {
    name: &'a str,
    seconds: f64,
    cases: Vec<(&'a Case, Grade<'a>)>,
    error: Option<&'a str>,
}

impl Junit {
    pub fn new(spec: &Spec, spec_file: &Path) -> Self {
        let cases = spec.properties.iter().map(|property| Case {
            name: property.name.text.clone(),
            line: spec.line(property.span),
            text: show::lines(show::with_comment(spec, property.span)).join("\n"),
            violations: Vec::new(),
        });
        let spec_file = show::line(&spec_file.to_string_lossy());
        Self { spec_file, cases: cases.collect(), start: Instant::now() }
    }

    pub fn xml(&self, summary: &Summary, ending: &Ending) -> String {
        let error = match (ending, summary.bad_events.cast_signed()) {
            (Ending::Error(message), _) => Some(show::lines(message).join("\n")),
            (_, 0) => None,
            (_, skipped) => Some(format!("{} skipped", show::counted(skipped, "bad event"))),
        };
        let results = summary.properties.iter().map(|(_, count)| match (count, &error) {
            (1.., _) => Grade::Failed(count.cast_signed()),
            (_, Some(message)) => Grade::Error(message),
            _ if *ending == Ending::Stopped => Grade::Skipped,
            _ => Grade::Passed,
        });
        let (seconds, cases) = (self.start.elapsed().as_secs_f64(), self.cases.iter().zip(results));
        Suite { name: &self.spec_file, seconds, cases: cases.collect(), error: error.as_deref() }
            .to_string()
    }
}

impl Suite<'_> {
    /// Failures, errors and skipped cases.
    fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for (_, result) in &self.cases {
            match result {
                Grade::Passed => {}
                Grade::Failed(_) => counts[0] += 1,
                Grade::Error(_) => counts[1] += 1,
                Grade::Skipped => counts[2] += 1,
            }
        }
        counts
    }
}

impl Observer for Junit {
    fn observe(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), PhaseError> {
        for violation in violations {
            let listed = &mut self.cases[violation.index].violations;
            if listed.len() < LISTED {
                listed.push(describe(step, violation));
            }
        }
        Ok(())
    }
}

fn describe(&Step { number, event, .. }: &Step<'_>, violation: &Violation) -> String {
    let bindings = violation.bindings.iter().map(|it| (it.variable.as_str(), it.value.as_deref()));
    let details = [("at", show::place(event.file, event.line)), ("with", show::bindings(bindings))];
    let details = details.iter().filter(|(_, text)| !text.is_empty());
    let start = format!("event {number}: {}", show::event(event.name, event.values));
    details.fold(start, |start, (word, text)| format!("{start} {word} {text}"))
}

//! JUnit XML, with one test case for each property.

use crate::ending::Ending;
use crate::show;
use askama::Template;
use dejavu_driver::{Error, Observer, Step, Summary};
use dejavu_runtime::Violation;
use dejavu_runtime::phase::PhaseError;
use dejavu_syntax::Spec;
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

/// How many violations of each property are listed, and how many skipped events and gaps.
const LISTED: usize = 10;

const STOPPED: &str = "not violated before the run was stopped";
const UNEXERCISED: &str = "not exercised: none of its events occurred";

/// An [`Observer`] that keeps the first violations of each property.
pub struct Junit {
    spec_file: PathBuf,
    cases: Vec<Case>,
    unjudged: Vec<String>,
    start: Instant,
}

#[derive(Default)]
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
    Skipped(&'a str),
}

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'a> {
    spec_file: &'a Path,
    seconds: f64,
    cases: Vec<(&'a Case, Grade<'a>)>,
    errors: Vec<&'a str>,
}

impl Junit {
    pub fn new(spec: &Spec, spec_file: &Path) -> Self {
        let cases = spec.properties.iter().map(|property| Case {
            name: property.name.text.clone(),
            line: spec.line(property.span),
            text: show::message(show::with_comment(spec, property.span)),
            violations: Vec::new(),
        });
        let (spec_file, cases) = (spec_file.into(), cases.collect());
        Self { spec_file, cases, unjudged: Vec::new(), start: Instant::now() }
    }

    pub fn xml(&self, summary: &Summary, ending: &Ending) -> String {
        let (_, error) = ending.columns();
        if let Some(message) = error.filter(|_| self.cases.is_empty()) {
            return failure(&self.spec_file, message);
        }
        let losses = show::losses(summary.bad_events.cast_signed(), summary.gaps.cast_signed());
        let errors = Vec::from_iter(error.map(show::message).into_iter().chain(losses));
        let grades = summary.properties.iter().enumerate();
        let grades = grades.map(|(at, (_, count))| match (count, errors.first()) {
            (1.., _) => Grade::Failed(count.cast_signed()),
            (_, Some(message)) => Grade::Error(message),
            _ if *ending == Ending::Stopped => Grade::Skipped(STOPPED),
            _ if !summary.is_exercised(at) => Grade::Skipped(UNEXERCISED),
            _ => Grade::Passed,
        });
        let suite = Suite {
            spec_file: &self.spec_file,
            seconds: self.start.elapsed().as_secs_f64(),
            cases: self.cases.iter().zip(grades).collect(),
            errors: errors.iter().chain(&self.unjudged).map(String::as_str).collect(),
        };
        suite.to_string()
    }
}

/// A suite with no property to its name. One without test cases would count as passed.
pub(crate) fn failure(spec_file: &Path, message: &str) -> String {
    let (case, message) =
        (Case { name: "check".into(), line: 1, ..Case::default() }, show::message(message));
    let cases = vec![(&case, Grade::Error(&message))];
    Suite { spec_file, seconds: 0.0, cases, errors: vec![&message] }.to_string()
}

impl Suite<'_> {
    fn name(&self) -> String {
        show::line(&self.spec_file.to_string_lossy())
    }

    /// `specs.files` for `specs/files.qtl`. Jenkins takes what follows the last dot for the class.
    fn class(&self) -> String {
        let path = self.spec_file.with_extension("");
        let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
        let parts = parts.map(|part| part.as_os_str().to_string_lossy().replace('.', "_"));
        show::line(&Vec::from_iter(parts).join("."))
    }

    /// Failures, errors and skipped cases.
    fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for (_, result) in &self.cases {
            match result {
                Grade::Passed => {}
                Grade::Failed(_) => counts[0] += 1,
                Grade::Error(_) => counts[1] += 1,
                Grade::Skipped(_) => counts[2] += 1,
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

    fn unjudged(&mut self, reason: &Error) -> Result<(), PhaseError> {
        if self.unjudged.len() < LISTED {
            self.unjudged.push(show::message(&reason.to_string()));
        }
        Ok(())
    }
}

fn describe(&Step { event, .. }: &Step<'_>, violation: &Violation) -> String {
    let bindings = violation.bindings.iter().map(|it| (it.variable.as_str(), it.value.as_deref()));
    let details = [("at", show::place(event.file, event.line)), ("with", show::bindings(bindings))];
    let details = details.iter().filter(|(_, text)| !text.is_empty());
    let start = format!("event {}: {}", violation.number, show::event(event.name, event.values));
    details.fold(start, |start, (word, text)| format!("{start} {word} {text}"))
}

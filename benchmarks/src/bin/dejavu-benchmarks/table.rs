//! Markdown tables, printed a row at a time so that an interrupted run leaves its results.

use crate::measure::Outcome;

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |", columns.join(" | "));
    println!("|---|{}", "--:|".repeat(columns.len() - 1));
}

pub fn row(name: &str, cells: &[String]) {
    println!("| {name} | {} |", cells.join(" | "));
}

/// `1,000,000`
pub fn count(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// Three significant digits, or all of those before the point.
pub fn figure(number: f64) -> String {
    format!("{number:.*}", (2.0 - number.log10().floor()).clamp(0.0, 4.0) as usize)
}

pub fn seconds(outcome: Outcome) -> String {
    match outcome {
        Outcome::NotRun => "-".to_owned(),
        Outcome::Done(usage, _) => figure(usage.seconds),
        Outcome::Stopped(limit) => format!("> {limit}"),
        Outcome::Failed => "failed".to_owned(),
        Outcome::WrongAnswers => "wrong answers".to_owned(),
    }
}

pub fn megabytes(outcome: Outcome) -> String {
    outcome.usage().map_or("-".to_owned(), |usage| figure(usage.megabytes))
}

/// How many times longer one run took than another.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub value: f64,
    /// A run was stopped, so the true ratio is greater.
    pub is_least: bool,
}

impl Ratio {
    pub fn of(run: Outcome, base: Outcome) -> Option<Self> {
        let value = run.seconds()? / base.usage()?.seconds;
        Some(Self { value, is_least: run.usage().is_none() })
    }

    /// There is none if any ratio is missing.
    pub fn geometric_mean(ratios: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let ratios = ratios.collect::<Option<Vec<_>>>()?;
        let logarithms: f64 = ratios.iter().map(|ratio| ratio.value.ln()).sum();
        let value = (logarithms / ratios.len() as f64).exp();
        Some(Self { value, is_least: ratios.iter().any(|ratio| ratio.is_least) })
    }
}

pub fn ratio(ratio: Option<Ratio>) -> String {
    let Some(Ratio { value, is_least }) = ratio else { return "-".to_owned() };
    format!("{}{}×", if is_least { "> " } else { "" }, figure(value))
}

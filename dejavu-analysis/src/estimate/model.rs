//! Reads a Markov chain from rows `from,to,probability,event,values...`.

use super::reaching;
use crate::{Event, IndexSet};
use dejavu_planner::Interpreter;
use dejavu_runtime::{Monitor, Signature, Text, Time, Value};
use dejavu_syntax::Diagnostic;
use itertools::Itertools;

/// How far from 1 the probabilities of a state may sum. They are then scaled to 1.
const SUM_TOLERANCE: f64 = 1e-9;
const LINE_ENDS: [char; 2] = ['\r', '\n'];
const SHAPE: &str = "write rows as `from,to,probability,event,values...`, with commas";

/// State 0 is the initial one.
pub struct Model {
    pub(super) states: IndexSet<Text>,
    /// For each state, its transitions of positive probability.
    pub(super) transitions: Vec<Vec<Transition>>,
}

pub(super) struct Transition {
    pub to: usize,
    pub probability: f64,
    pub event: Event,
    /// The event's index in the spec, if the spec mentions it.
    pub index: Option<usize>,
    /// The time since the event before.
    pub delay: Time,
}

struct Row {
    from: usize,
    line: u64,
    transition: Transition,
}

struct Reader {
    /// Judges whether the spec accepts an event.
    monitor: Interpreter,
    signature: Signature,
    is_timed: bool,
    states: IndexSet<Text>,
}

impl Model {
    /// If `is_timed`, the last field of each row is the time since the event before.
    pub fn read(text: &str, monitor: &Interpreter, is_timed: bool) -> Result<Self, Diagnostic> {
        let (monitor, signature) = (monitor.restarted(), monitor.signature());
        if let Some((bound, line)) = signature.time_bound.as_ref().filter(|_| !is_timed) {
            let message =
                format!("the model has no times, but the spec has `{bound}` on line {line}");
            return Err(Diagnostic::error(message)
                .hint("end each row with the time since the event before, and pass --timed"));
        }
        let mut reader = Reader { monitor, signature, is_timed, states: IndexSet::default() };
        let rows = reader.rows(text)?;
        if rows.is_empty() {
            return Err(Diagnostic::error("the model has no rows").hint(SHAPE));
        }
        let mut by_state = rows.into_iter().into_group_map_by(|row| row.from);
        let states = reader.states.iter().enumerate();
        let transitions =
            states.map(|(at, name)| scaled(name, by_state.remove(&at).unwrap_or_default()));
        Ok(Self { transitions: transitions.try_collect()?, states: reader.states })
    }

    /// A state that a run can reach, and after which its trace never ends.
    pub fn endless_state(&self) -> Option<&str> {
        let (count, rows) = (self.states.len(), self.transitions.iter().enumerate());
        let edges = rows.flat_map(|(from, row)| row.iter().map(move |next| (from, next.to)));
        let ends = reaching(count, edges.clone(), self.transitions.iter().positions(Vec::is_empty));
        let occurs = reaching(count, edges.map(|(from, to)| (to, from)), [0].into_iter());
        (0..count).find(|&state| occurs[state] && !ends[state]).map(|at| self.states[at].as_str())
    }

    /// Whether any event of the model is one that the spec mentions.
    pub fn concerns_the_spec(&self) -> bool {
        self.transitions.iter().flatten().any(|transition| transition.index.is_some())
    }
}

impl Reader {
    fn rows(&mut self, text: &str) -> Result<Vec<Row>, Diagnostic> {
        let mut csv = csv::ReaderBuilder::new();
        let mut csv = csv.has_headers(false).flexible(true).from_reader(text.as_bytes());
        let mut rows = Vec::new();
        for record in csv.records() {
            let record = record.map_err(|error| Diagnostic::error(error.to_string()))?;
            let (line, source) = record.position().map_or((1, ""), |start| locate(text, start));
            let fields = record.iter().map(|field| trimmed(field, source));
            let fields: Vec<_> = fields.try_collect().map_err(|error| on_line(line, error))?;
            let is_header = rows.is_empty() && is_header(&fields);
            if !is_header && fields.iter().any(|field| !field.is_empty()) {
                let (from, transition) = self.row(&fields).map_err(|error| on_line(line, error))?;
                rows.push(Row { from, line, transition });
            }
        }
        Ok(rows)
    }

    fn row(&mut self, fields: &[&str]) -> Result<(usize, Transition), Diagnostic> {
        let &[from, to, chance, name, ref values @ ..] = fields else {
            return Err(Diagnostic::error("this row has fewer than four fields").hint(SHAPE));
        };
        if [from, to, name].contains(&"") {
            return Err(Diagnostic::error("a state or the event has no name").hint(SHAPE));
        }
        let probability = probability(chance).ok_or_else(|| {
            Diagnostic::error(format!("`{chance}` is no probability"))
                .hint("write a number from 0 to 1, such as 0.25 or 1/3")
        })?;
        let mut values = values.to_vec();
        let delay = if self.is_timed { take_delay(&mut values)? } else { Time::ZERO };
        let index = self.event(name, &mut values)?;
        let values = values.iter().map(|value| Value::canonical(value).into()).collect();
        let [from, to] = [from, to].map(|state| self.states.insert_full(state.into()).0);
        let event = Event { name: name.into(), values };
        Ok((from, Transition { to, probability, event, index, delay }))
    }

    /// Checks an event against the spec, and drops the empty fields that pad it.
    fn event(&mut self, name: &str, values: &mut Vec<&str>) -> Result<Option<usize>, Diagnostic> {
        let events = &self.signature.events;
        let index = events.iter().position(|event| event.name == name);
        let alike = events.iter().find(|event| event.name.eq_ignore_ascii_case(name));
        if let (None, Some(event)) = (index, alike) {
            let message = format!("`{name}` differs from `{}` only in letter case", event.name);
            return Err(Diagnostic::error(message).hint("write the name as the spec does"));
        }
        let arity = index.map_or(0, |index| events[index].parameters.len());
        while values.len() > arity && values.pop_if(|value| value.is_empty()).is_some() {}
        let verdict = self.monitor.step(index, values, Time::ZERO);
        verdict.map(|_| index).map_err(|error| Diagnostic::error(error.to_string()))
    }
}

/// The possible transitions of one state, if its probabilities sum to 1.
fn scaled(state: &str, rows: Vec<Row>) -> Result<Vec<Transition>, Diagnostic> {
    let sum: f64 = rows.iter().map(|row| row.transition.probability).sum();
    if let Some(first) = rows.first().filter(|_| (sum - 1.0).abs() > SUM_TOLERANCE) {
        let sum = (sum * 1e12).round() / 1e12;
        let message = format!("the probabilities of state `{state}` sum to {sum}, not 1");
        return Err(on_line(first.line, Diagnostic::error(message))
            .hint("a probability may be a fraction, such as 1/3"));
    }
    let possible = rows.into_iter().map(|row| row.transition).filter(|t| t.probability > 0.0);
    Ok(possible.map(|t| Transition { probability: t.probability / sum, ..t }).collect())
}

/// A record's line and its text. Its position is before any line ends that lead up to it.
fn locate<'a>(text: &'a str, position: &csv::Position) -> (u64, &'a str) {
    let rest = text.get(position.byte() as usize..).unwrap_or_default();
    let source = rest.trim_start_matches(LINE_ENDS);
    let skipped = rest[..rest.len() - source.len()].matches('\n').count() as u64;
    (position.line() + skipped, source.split(LINE_ENDS).next().unwrap_or_default())
}

/// Drops the spaces around a field, as in a trace, unless `source` has them within quotes.
fn trimmed<'a>(field: &'a str, source: &str) -> Result<&'a str, Diagnostic> {
    let (bare, quoted) = (field.trim(), format!("\"{}\"", field.replace('"', "\"\"")));
    if field.contains(LINE_ENDS) {
        Err(Diagnostic::error("a quote is not closed on this line"))
    } else if source.contains(&quoted) {
        Ok(field)
    } else if bare.starts_with('"') {
        Err(Diagnostic::error("a quote must come right after its comma").hint("remove the space"))
    } else {
        Ok(bare)
    }
}

fn is_header(fields: &[&str]) -> bool {
    matches!(fields, [from, _, chance, ..] if from.eq_ignore_ascii_case("from") && probability(chance).is_none())
}

fn probability(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let value = above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?;
    (0.0..=1.0).contains(&value).then_some(value)
}

fn take_delay(values: &mut Vec<&str>) -> Result<Time, Diagnostic> {
    let text = std::iter::from_fn(|| values.pop()).find(|field| !field.is_empty());
    text.and_then(|text| text.parse().ok()).filter(|&delay| delay >= Time::ZERO).ok_or_else(|| {
        Diagnostic::error("this row does not end with a time")
            .hint("with --timed, the last field is the time since the event before: 0 or more")
    })
}

fn on_line(line: u64, error: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("line {line}: {}", error.message), ..error }
}

//! Puts a proof into words, and looks up the events that it names.

use crate::claim::Claim;
use crate::derive::constant;
use crate::prove::{Proof, Remark};
use crate::recording::Recording;
use crate::scope::Scope;
use crate::tree::{Basis, Binding, Citation, Node, Timing, Value};
use dejavu_driver::printable;
use dejavu_syntax::tree::{FormulaKind, Term, Variable};
use itertools::Itertools;
use std::io;

/// In characters. [`Node::formula`] and [`Node::bindings`] have the whole text.
const LONGEST_FORMULA: usize = 140;
const LONGEST_VALUE: usize = 80;

pub struct Wording<'a> {
    pub scope: Scope<'a>,
    pub recording: &'a mut Recording,
    /// The file of the event to explain, whose lines need no name.
    pub file: &'a str,
}

impl Wording<'_> {
    pub fn node(&mut self, proof: Proof, parent: Option<&Claim>) -> io::Result<Node> {
        let Proof { claim, basis, remark, children } = proof;
        let children = children.into_iter().map(|child| self.node(child, Some(&claim)));
        let children: Vec<_> = children.try_collect()?;
        let is_timeless =
            matches!(claim.formula.kind, FormulaKind::Constant(_) | FormulaKind::Compare { .. });
        let numbers = [claim.from, claim.to].into_iter().dedup().filter(|_| !is_timeless);
        let events: Vec<_> = numbers.map(|number| self.recording.cite(number)).try_collect()?;
        let text = [
            introduction(&claim, parent),
            shown(&claim),
            self.predicate(&claim, &events, children.is_empty()),
            remark.as_ref().map_or(note(basis).into(), describe),
        ];
        let timing = if let Some(Remark::Timing(timing)) = remark { Some(timing) } else { None };
        let Claim { formula, holds, from, to, bindings, except } = claim;
        Ok(Node {
            text: text.concat(),
            formula: formula.to_string(),
            spec_line: self.scope.spec.line(formula.span),
            syntax: Some(formula),
            holds,
            from,
            to,
            bindings,
            except,
            basis,
            timing,
            events,
            children,
        })
    }

    fn predicate(&self, claim: &Claim, events: &[Citation], is_leaf: bool) -> String {
        let is_event = claim.formula.event().is_some();
        let place = |event: &Citation| {
            if is_leaf { self.place(event) } else { format!("event {}", event.number) }
        };
        let verb = match (is_event, claim.holds) {
            (true, true) => "happens",
            (true, false) => "does not happen",
            (false, true) => "is true",
            (false, false) => "is false",
        };
        match events {
            [] => format!(" {verb}"),
            [event] if is_event && !claim.holds => {
                format!(" {verb} at {}, which is {}", place(event), call(event))
            }
            [event] => format!(" {verb} at {}", place(event)),
            [_, .., last] if claim.from == 1 && is_event && !claim.holds => {
                format!(" never happens up to {}", place(last))
            }
            [first, .., last] => format!(" {verb} from {} to {}", place(first), place(last)),
        }
    }

    fn place(&self, Citation { number, file, line, time, .. }: &Citation) -> String {
        let time =
            time.as_ref().map_or(String::new(), |time| format!(", time {}", printable(time)));
        if file == self.file {
            format!("event {number} (line {line}{time})")
        } else {
            format!("event {number} ({}:{line}{time})", printable(file))
        }
    }
}

/// An event as an atom.
pub fn call(event: &Citation) -> String {
    let values =
        event.values.iter().map(|value| constant(&abridged(value, LONGEST_VALUE))).join(", ");
    let name = printable(&abridged(&event.name, LONGEST_VALUE)).into_owned();
    abridged(
        &if values.is_empty() { name } else { format!("{name}({values})") },
        2 * LONGEST_FORMULA,
    )
}

/// Names the values that are new since `parent`.
fn introduction(claim: &Claim, parent: Option<&Claim>) -> String {
    let is_new = |it: &&Binding| parent.is_none_or(|parent| !parent.bindings.contains(it));
    let is_new_exception = |it: &&Vec<Binding>| parent.is_none_or(|p| !p.except.contains(it));
    let exceptions = claim.except.iter().filter(is_new_exception).collect_vec();
    let new = claim.bindings.iter().filter(is_new);
    let (open, known): (Vec<_>, Vec<_>) = new.partition(|it| it.value == Value::Every);
    let mut parts = known.into_iter().map(equation).collect_vec();
    if !exceptions.is_empty() {
        let others = if claim.open().count() == 1 { "every other" } else { "all other values of" };
        parts.push(format!("{others} {}", claim.open().join(", ")));
    } else if !open.is_empty() {
        parts.push(format!("every {}", open.iter().map(|it| &it.variable).join(", ")));
    }
    if parts.is_empty() { String::new() } else { format!("for {}: ", parts.join(", ")) }
}

fn equation(binding: &Binding) -> String {
    format!("{} = {}", binding.variable, term(binding))
}

fn term(binding: &Binding) -> Term {
    let word = |name: &str| Term::Variable(Variable { id: 0, name: name.into() });
    match &binding.value {
        Value::Text(text) => constant(&abridged(text, LONGEST_VALUE)),
        Value::Unseen(1) => word("*"),
        Value::Unseen(number) => word(&format!("*{number}")),
        Value::Every => word(&binding.variable),
    }
}

/// The formula with its values. A long one keeps its variables instead, and a very long one loses
/// its deepest parts too. The nodes below show both where they matter.
fn shown(claim: &Claim) -> String {
    let fits = |text: &str| text.chars().count() <= LONGEST_FORMULA;
    let filled = claim.with_values(|binding| Some(term(binding)));
    let formula = if fits(&filled.to_string()) || filled.operands().is_empty() {
        &filled
    } else {
        &claim.formula
    };
    let texts =
        [usize::MAX].into_iter().chain((1..=8).rev()).map(|levels| formula.to_depth(levels));
    abridged(&texts.find_or_last(|text| fits(text)).unwrap_or_default(), 2 * LONGEST_FORMULA)
}

fn abridged(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn note(basis: Basis) -> &'static str {
    match basis {
        Basis::Children | Basis::Fact => "",
        Basis::Induction => ", as above",
        Basis::Summary => " [for varying reasons]",
        Basis::Limit => " [reasons left out]",
    }
}

fn describe(remark: &Remark) -> String {
    match remark {
        Remark::NoEvent => ": no event is at that distance before it".into(),
        Remark::Interval { opened, closed: None } => format!(": opened at event {opened}"),
        Remark::Interval { opened, closed: Some(closed) } => {
            format!(": opened at event {opened}, closed at event {closed}")
        }
        Remark::Timing(Timing { event, elapsed, meets_bound, margin }) => {
            let outcome = match (meets_bound, margin.as_str()) {
                (true, "0") => "just meets the bound".into(),
                (false, "0") => "is not more than the bound".into(),
                (true, _) => format!("meets the bound with {margin} to spare"),
                (false, _) => format!("misses the bound by {margin}"),
            };
            format!(": the time since event {event} is {elapsed}, which {outcome}")
        }
    }
}

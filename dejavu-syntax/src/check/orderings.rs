//! Does text reach `<`, `<=`, `>=` or `>`, directly or through the parameters of rules?

use crate::Diagnostic;
use crate::ast::{Span, Term};
use crate::diagnostic::Findings;
use crate::parse::is_number;
use std::collections::{HashMap, HashSet};

/// A rule of the current property, and a position in its head.
pub type Parameter<'a> = (&'a str, usize);

/// What a term stands for once macro arguments are put in.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// A constant that is not a number.
    Text(&'a Term),
    Parameter(Parameter<'a>),
    /// A number or a quantified variable.
    Other,
}

impl<'a> Origin<'a> {
    pub fn of(term: &'a Term, variables: &HashMap<&str, Origin<'a>>) -> Self {
        match term {
            Term::Variable(name) => variables.get(name.text.as_str()).map_or(Self::Other, |o| *o),
            Term::Constant { text, .. } if is_number(text) => Self::Other,
            Term::Constant { .. } => Self::Text(term),
        }
    }
}

/// How values flow into the orderings of one property.
#[derive(Default)]
pub struct Flow<'a> {
    /// Each operand of an ordering, with the span of that ordering.
    pub ordered: Vec<(Origin<'a>, Span)>,
    /// What calls pass for each parameter.
    pub arguments: HashMap<Parameter<'a>, Vec<Origin<'a>>>,
}

impl Flow<'_> {
    pub fn check(mut self, findings: &mut Findings) {
        let mut reported = HashSet::new();
        while let Some((origin, ordering)) = self.ordered.pop() {
            match origin {
                Origin::Text(term) if reported.insert(term.span()) => {
                    findings.add(ordered_text(term, ordering));
                }
                Origin::Parameter(parameter) => {
                    let arguments = self.arguments.remove(&parameter).unwrap_or_default();
                    self.ordered.extend(arguments.into_iter().map(|origin| (origin, ordering)));
                }
                _ => {}
            }
        }
    }
}

fn ordered_text(term: &Term, ordering: Span) -> Diagnostic {
    let diagnostic = Diagnostic::error(format!("`{term}` is ordered, but is not a number"))
        .label(term.span(), "")
        .hint("`<`, `<=`, `>=` and `>` compare numbers; `=` and `!=` compare text");
    let stands_in_ordering = (ordering.start..ordering.end).contains(&term.span().start);
    if stands_in_ordering { diagnostic } else { diagnostic.label(ordering, "it is compared here") }
}

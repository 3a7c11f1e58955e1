//! Is every call of a macro or rule sound, and the spec within its limits?
//!
//! What a name in a macro means depends on the property that calls it, so this walks each property
//! as if its macros were expanded. The limits bound that walk too.

use super::events::{Atom, Atoms, wrong_arity};
use super::orderings::{Flow, Origin};
use crate::ast::{Definition, Formula, FormulaKind, Name, Property, Span, Term};
use crate::diagnostic::Findings;
use crate::parse::Document;
use crate::{Diagnostic, limits};
use std::collections::{HashMap, HashSet};

/// What the spec's formulas mention.
pub struct Usage<'a> {
    pub events: Atoms<'a>,
    /// The macros that a property reaches.
    pub macros: HashSet<&'a str>,
    /// False if an error has left a formula unread, which may hide a use.
    pub is_complete: bool,
}

pub fn check<'a>(document: &'a Document<'_>, findings: &mut Findings) -> Usage<'a> {
    let mut walk = Walk { macros: by_name(document.macros.iter()), ..Walk::default() };
    for property in &document.properties {
        walk.property(property, findings);
    }
    let macros = walk.entered.clone();
    // A macro that no property reaches may be meant for the rules of any of them.
    walk.rules = by_name(document.properties.iter().flat_map(|property| &property.rules));
    for definition in &document.macros {
        if walk.entered.insert(&definition.head.name.text) {
            walk.expanding = vec![&definition.head.name];
            walk.root(&definition.head.name, &definition.body, Place::default(), findings);
        }
    }
    walk.flow.check(findings);
    let is_complete = !walk.cut_short && document.lost_words.is_empty();
    Usage { events: walk.events, macros, is_complete }
}

/// Where a name is defined twice, the first definition counts.
fn by_name<'a>(
    definitions: impl DoubleEndedIterator<Item = &'a Definition>,
) -> HashMap<&'a str, &'a Definition> {
    definitions.rev().map(|definition| (definition.head.name.text.as_str(), definition)).collect()
}

#[derive(Default)]
struct Walk<'a> {
    macros: HashMap<&'a str, &'a Definition>,
    rules: HashMap<&'a str, &'a Definition>,
    /// The calls of the macros being expanded, from the outermost.
    expanding: Vec<&'a Name>,
    /// What the parameters of the current macro or rule stand for.
    parameters: HashMap<&'a str, Origin<'a>>,
    entered: HashSet<&'a str>,
    recursive: HashSet<&'a str>,
    events: Atoms<'a>,
    flow: Flow<'a>,
    size: usize,
    cut_short: bool,
}

/// What surrounds a subformula.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    variables: usize,
    /// In a rule, and not under `@`.
    needs_previous: bool,
}

/// The limit that ended the walk of a formula.
enum Limit {
    Size,
    Depth(Span),
    Variables(Span),
}

type Walked = Result<(), Limit>;

impl<'a> Walk<'a> {
    fn property(&mut self, property: &'a Property, findings: &mut Findings) {
        self.rules = by_name(property.rules.iter());
        self.root(&property.name, &property.formula, Place::default(), findings);
        for Definition { head, body } in &property.rules {
            let origins = (0..).map(|at| Origin::Parameter((&head.name.text, at)));
            self.parameters =
                head.parameters.iter().map(|p| p.text.as_str()).zip(origins).collect();
            let place = Place { depth: 0, variables: head.parameters.len(), needs_previous: true };
            self.root(&head.name, body, place, findings);
        }
        std::mem::take(&mut self.flow).check(findings);
    }

    fn root(&mut self, name: &Name, body: &'a Formula, place: Place, findings: &mut Findings) {
        if self.size <= limits::MAX_SIZE
            && let Err(limit) = self.visit(body, place, findings)
        {
            self.cut_short = true;
            findings.add(match limit {
                Limit::Size => limits::too_large(name.span),
                Limit::Depth(span) => self.via_macro(limits::too_deep(span)),
                Limit::Variables(span) => self.via_macro(limits::too_many_variables(span)),
            });
        }
        self.expanding.clear();
        self.parameters = HashMap::new();
    }

    fn visit(&mut self, formula: &'a Formula, mut place: Place, findings: &mut Findings) -> Walked {
        self.size += 1 + formula.terms().len();
        place.depth += 1;
        if self.size > limits::MAX_SIZE {
            return Err(Limit::Size);
        } else if place.depth > limits::MAX_DEPTH {
            return Err(Limit::Depth(formula.span));
        } else if place.variables > limits::MAX_VARIABLES {
            return Err(Limit::Variables(formula.span));
        }
        match &formula.kind {
            FormulaKind::Call { name, arguments } => self.call(name, arguments, place, findings)?,
            FormulaKind::Compare { left, operator, right } if operator.is_ordering() => {
                let origins = [left, right].map(|term| Origin::of(term, &self.parameters));
                self.flow.ordered.extend(origins.map(|origin| (origin, formula.span)));
            }
            FormulaKind::Previous(_) => place.needs_previous = false,
            FormulaKind::Quantified { .. } => place.variables += 1,
            _ => {}
        }
        formula.operands().into_iter().try_for_each(|operand| self.visit(operand, place, findings))
    }

    fn call(
        &mut self,
        name: &'a Name,
        arguments: &'a [Term],
        place: Place,
        findings: &mut Findings,
    ) -> Walked {
        let text = name.text.as_str();
        let rule = self.rules.get(text).copied();
        let Some(definition) = rule.or_else(|| self.macros.get(text).copied()) else {
            self.events.entry(text).or_default().insert(name.span, Atom { name, arguments });
            return Ok(());
        };
        let head = &definition.head;
        if head.parameters.len() != arguments.len() {
            findings.add(wrong_arity(name, arguments.len(), &head.name, head.parameters.len()));
        }
        let origins = arguments.iter().map(|term| Origin::of(term, &self.parameters)).collect();
        if rule.is_none() {
            return self.expand(name, definition, origins, place, findings);
        }
        if place.needs_previous {
            findings.add(self.via_macro(outside_previous(name)));
        }
        for (at, origin) in origins.into_iter().enumerate() {
            self.flow.arguments.entry((text, at)).or_default().push(origin);
        }
        Ok(())
    }

    fn expand(
        &mut self,
        call: &'a Name,
        definition: &'a Definition,
        arguments: Vec<Origin<'a>>,
        place: Place,
        findings: &mut Findings,
    ) -> Walked {
        if self.recursive.contains(call.text.as_str()) {
            return Ok(());
        }
        if let Some(first) = self.expanding.iter().position(|outer| outer.text == call.text) {
            let cycle = &self.expanding[first..];
            findings.add(recursive_macro(call, cycle));
            self.recursive.extend(cycle.iter().map(|name| name.text.as_str()));
            return Ok(());
        }
        self.entered.insert(&call.text);
        self.expanding.push(call);
        let names = definition.head.parameters.iter().map(|parameter| parameter.text.as_str());
        let outer = std::mem::replace(&mut self.parameters, names.zip(arguments).collect());
        self.visit(&definition.body, place, findings)?;
        self.parameters = outer;
        self.expanding.pop();
        Ok(())
    }

    fn via_macro(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.expanding.first() {
            Some(call) => diagnostic.label(call.span, "reached through this macro"),
            None => diagnostic,
        }
    }
}

fn outside_previous(name: &Name) -> Diagnostic {
    Diagnostic::error(format!("a rule calls the rule `{name}` outside `@`"))
        .label(name.span, "")
        .hint(format!("a rule sees rules only as of the previous event: put `@` before `{name}`"))
}

fn recursive_macro(call: &Name, cycle: &[&Name]) -> Diagnostic {
    let path: Vec<_> = cycle.iter().chain([&call]).map(|name| format!("`{name}`")).collect();
    Diagnostic::error(format!("the macro `{call}` is recursive"))
        .label(call.span, path.join(" calls "))
        .hint("only rules can recurse: define it after `where`, and call it under `@`")
}

//! Resolves the names in each property, and expands its macros.
//!
//! What a name in a macro means depends on the property that calls it, so a macro is resolved at each
//! call. The spec's limits bound that work.

use super::events::{Atom, Atoms, wrong_arity};
use super::scope::{Scope, unknown};
use crate::ast::{self, Definition, Name, Span};
use crate::diagnostic::{Diagnostic, Findings};
use crate::limits;
use crate::parse::Document;
use crate::tree::{Binder, Callee, Formula, FormulaKind, Property, Rule, Target, Term, Variable};
use std::collections::{HashMap, HashSet};

/// The properties, still without the positions of events and the tests for seen values.
pub struct Expanded<'a> {
    pub properties: Vec<Property>,
    /// The macros that no property calls, each as if it were one.
    pub uncalled: Vec<Property>,
    pub events: Atoms<'a>,
    /// The macros that a property reaches.
    pub macros: HashSet<&'a str>,
    /// False if an error has left a formula unread, which may hide a use.
    pub is_complete: bool,
}

pub fn expand<'a>(document: &'a Document<'_>, findings: &mut Findings) -> Expanded<'a> {
    let mut walk = Walk { macros: by_name(&document.items.macros), ..Walk::default() };
    let properties =
        document.items.properties.iter().map(|it| walk.property(it, findings)).collect();
    let (macros, mut uncalled) = (walk.entered.clone(), Vec::new());
    // A macro that no property reaches may be meant for the rules of any of them.
    walk.rules = by_name(document.items.properties.iter().flat_map(|property| &property.rules));
    for definition in &document.items.macros {
        if walk.entered.insert(&definition.head.name.text) {
            walk.expanding = vec![&definition.head.name];
            let Rule { name, body, .. } = walk.definition(definition, Place::default(), findings);
            let (outer, rules, span) = (Vec::new(), Vec::new(), body.span);
            uncalled.push(Property { name, outer, formula: body, rules, span });
        }
    }
    let is_complete = !walk.cut_short && document.lost_words.is_empty();
    Expanded { properties, uncalled, events: walk.events, macros, is_complete }
}

/// Each definition with its position. Where a name is defined twice, the first counts.
type Definitions<'a> = HashMap<&'a str, (usize, &'a Definition)>;

fn by_name<'a>(definitions: impl IntoIterator<Item = &'a Definition>) -> Definitions<'a> {
    let mut named = Definitions::new();
    for (at, definition) in definitions.into_iter().enumerate() {
        named.entry(&definition.head.name.text).or_insert((at, definition));
    }
    named
}

#[derive(Default)]
struct Walk<'a> {
    macros: Definitions<'a>,
    rules: Definitions<'a>,
    /// The calls of the macros being expanded, from the outermost.
    expanding: Vec<&'a Name>,
    scope: Scope<'a>,
    entered: HashSet<&'a str>,
    recursive: HashSet<&'a str>,
    events: Atoms<'a>,
    variables: usize,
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

impl<'a> Walk<'a> {
    fn property(&mut self, property: &'a ast::Property, findings: &mut Findings) -> Property {
        self.rules = by_name(&property.rules);
        let formula = self.root(&property.name, &property.formula, Place::default(), findings);
        self.scope = Scope::default();
        let rules = property.rules.iter().map(|rule| {
            let place =
                Place { depth: 0, variables: rule.head.parameters.len(), needs_previous: true };
            self.definition(rule, place, findings)
        });
        let (name, span) = (property.name.clone(), property.span);
        Property { name, outer: Vec::new(), formula, rules: rules.collect(), span }
    }

    fn definition(&mut self, it: &'a Definition, place: Place, findings: &mut Findings) -> Rule {
        let mut parameters = Vec::new();
        for name in &it.head.parameters {
            parameters.push(Variable { id: self.next_id(), name: name.text.as_str().into() });
            self.scope.bind(name, Term::Variable(parameters[parameters.len() - 1].clone()));
        }
        let body = self.root(&it.head.name, &it.body, place, findings);
        std::mem::take(&mut self.scope).end_body(&it.head.parameters, findings);
        Rule { name: it.head.name.clone(), parameters, body }
    }

    fn next_id(&mut self) -> usize {
        self.variables += 1;
        self.variables
    }

    fn root(
        &mut self,
        name: &Name,
        body: &'a ast::Formula,
        place: Place,
        findings: &mut Findings,
    ) -> Formula {
        let is_reported = self.size > limits::MAX_SIZE;
        let formula = self.formula(body, place, findings).unwrap_or_else(|limit| {
            (self.cut_short, self.scope) = (true, Scope::default());
            match limit {
                Limit::Size if is_reported => {}
                Limit::Size => findings.add(limits::too_large(name.span)),
                Limit::Depth(span) => findings.add(self.via_macro(limits::too_deep(span))),
                Limit::Variables(at) => {
                    findings.add(self.via_macro(limits::too_many_variables(at)))
                }
            }
            unread(body)
        });
        self.expanding.clear();
        formula
    }

    fn formula(
        &mut self,
        formula: &'a ast::Formula,
        mut place: Place,
        findings: &mut Findings,
    ) -> Result<Formula, Limit> {
        use ast::FormulaKind::*;
        self.size += 1 + formula.terms().len();
        place.depth += 1;
        place.needs_previous &= !matches!(formula.kind, Previous(_));
        if self.size > limits::MAX_SIZE {
            return Err(Limit::Size);
        } else if place.depth > limits::MAX_DEPTH {
            return Err(Limit::Depth(formula.span));
        } else if place.variables > limits::MAX_VARIABLES {
            return Err(Limit::Variables(formula.span));
        }
        let kind = match &formula.kind {
            Call { callee, arguments } => self.call(callee, arguments, place, findings)?,
            Compare { left, operator, right } => {
                let [left, right] = [left, right].map(|term| self.scope.term(term, findings));
                Compare { left, operator: *operator, right }
            }
            &Quantified { quantifier, domain, ref variable, ref body } => {
                let Some((variable, body)) = self.scoped(variable, body, place, findings)? else {
                    return Ok(unread(formula));
                };
                Quantified { quantifier, domain, variable, body: body.into() }
            }
            _ => {
                let mut operands = Vec::new();
                for operand in formula.operands() {
                    operands.push(self.formula(operand, place, findings)?);
                }
                formula.kind.with_operands(operands)
            }
        };
        Ok(Formula { kind, span: formula.span })
    }

    /// Gives `None` if the variable hides another.
    fn scoped(
        &mut self,
        name: &'a Name,
        body: &'a ast::Formula,
        place: Place,
        findings: &mut Findings,
    ) -> Result<Option<(Binder, Formula)>, Limit> {
        let id = self.next_id();
        let variable = self.scope.declare(name, id).map_err(|hidden| findings.add(hidden));
        let body =
            self.formula(body, Place { variables: place.variables + 1, ..place }, findings)?;
        let Ok(variable) = variable else { return Ok(None) };
        self.scope.end_quantifier(name, findings);
        Ok(Some((variable.binder(), body)))
    }

    fn call(
        &mut self,
        name: &'a Name,
        written: &'a [ast::Term],
        place: Place,
        findings: &mut Findings,
    ) -> Result<FormulaKind, Limit> {
        let text = name.text.as_str();
        let arguments: Vec<_> = written.iter().map(|it| self.scope.term(it, findings)).collect();
        let (rule, called) = (self.rules.get(text).copied(), self.macros.get(text).copied());
        if let Some((_, Definition { head, .. })) = rule.or(called)
            && head.parameters.len() != arguments.len()
        {
            findings.add(wrong_arity(name, arguments.len(), &head.name, head.parameters.len()));
        }
        let target = if let Some((rule, _)) = rule {
            if place.needs_previous {
                findings.add(self.via_macro(outside_previous(name)));
            }
            Target::Rule(rule)
        } else if let Some((_, definition)) = called {
            Target::Macro(self.expansion(name, definition, &arguments, place, findings)?.into())
        } else {
            let atom = Atom { name, arguments: written };
            self.events.entry(text).or_default().insert(name.span, atom);
            Target::Event(0)
        };
        Ok(FormulaKind::Call { callee: Callee { name: name.clone(), target }, arguments })
    }

    fn expansion(
        &mut self,
        call: &'a Name,
        Definition { head, body }: &'a Definition,
        arguments: &[Term],
        place: Place,
        findings: &mut Findings,
    ) -> Result<Formula, Limit> {
        if self.recursive.contains(call.text.as_str()) {
            return Ok(unread(body));
        }
        if let Some(first) = self.expanding.iter().position(|outer| outer.text == call.text) {
            let cycle = &self.expanding[first..];
            findings.add(recursive_macro(call, cycle));
            self.recursive.extend(cycle.iter().map(|name| name.text.as_str()));
            return Ok(unread(body));
        }
        self.entered.insert(&call.text);
        self.expanding.push(call);
        // A call with too few arguments must not make this walk cheaper than it is.
        self.size += head.parameters.len().saturating_sub(arguments.len());
        let outer = std::mem::take(&mut self.scope);
        let terms = arguments.iter().cloned().chain(std::iter::repeat_with(unknown));
        head.parameters.iter().zip(terms).for_each(|(name, term)| self.scope.bind(name, term));
        let body = self.formula(body, place, findings)?;
        std::mem::replace(&mut self.scope, outer).end_body(&head.parameters, findings);
        self.expanding.pop();
        Ok(body)
    }

    fn via_macro(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.expanding.first() {
            Some(call) => diagnostic.label(call.span, "reached through this macro"),
            None => diagnostic,
        }
    }
}

/// Stands for a formula that an error has left unresolved.
fn unread(written: &ast::Formula) -> Formula {
    Formula { kind: FormulaKind::Constant(true), span: written.span }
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

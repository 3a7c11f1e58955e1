//! Which events does the spec have, and does every atom fit its event?

use crate::ast::{Head, Name, Span, Term};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Findings;
use crate::parse::Document;
use crate::suggest::did_you_mean;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A call of an event.
#[derive(Clone, Copy)]
pub struct Atom<'a> {
    pub name: &'a Name,
    pub arguments: &'a [Term],
}

/// The atoms of each event, by their place in the source.
pub type Atoms<'a> = HashMap<&'a str, BTreeMap<Span, Atom<'a>>>;

/// Returns the declared events or, if there are none, those mentioned, in order of first mention.
pub fn check(document: &Document<'_>, atoms: &Atoms<'_>, findings: &mut Findings) -> Vec<Head> {
    let mut groups: Vec<Vec<Atom<'_>>> =
        atoms.values().map(|group| group.values().copied().collect()).collect();
    groups.sort_by_key(|group| group[0].name.span);
    let events = if document.items.declarations.is_empty() {
        groups.iter().map(|group| infer(group)).collect()
    } else {
        document.items.declarations.clone()
    };
    let heads: HashMap<_, _> = events.iter().rev().map(|head| (&head.name.text, head)).collect();
    let rules = document.items.properties.iter().flat_map(|property| &property.rules);
    let rules: HashMap<_, _> = rules.map(|rule| (&rule.head.name.text, &rule.head.name)).collect();
    for group in &groups {
        let name = group[0].name;
        let rule = rules.get(&name.text).copied();
        if let Some(head) = heads.get(&name.text) {
            let arity = head.parameters.len();
            for atom in group.iter().filter(|atom| atom.arguments.len() != arity) {
                findings.add(wrong_arity(atom.name, atom.arguments.len(), &head.name, arity));
            }
            if let Some(rule) = rule.filter(|_| document.items.declarations.is_empty()) {
                let message = format!("`{name}` is an event here, but a rule in another property");
                findings.add(foreign_rule(Diagnostic::warning(message).label(name.span, ""), rule));
            }
        } else if !document.lost_words.contains(name.text.as_str()) && !findings.is_full() {
            findings.add(undeclared(name, rule, document));
        }
    }
    events
}

/// Names each parameter after the first variable there that no earlier parameter is named after.
fn infer(atoms: &[Atom<'_>]) -> Head {
    let Atom { name, arguments } = atoms[0];
    let fitting: Vec<_> = atoms.iter().filter(|a| a.arguments.len() == arguments.len()).collect();
    let mut taken = HashSet::new();
    let parameters = arguments.iter().enumerate().map(|(at, first)| {
        let variables = fitting.iter().filter_map(|atom| match &atom.arguments[at] {
            Term::Variable(variable) => Some(variable.text.clone()),
            Term::Constant { .. } => None,
        });
        let numbered = (at + 1..).map(|number| format!("arg{number}"));
        let text = variables.chain(numbered).find(|text| taken.insert(text.clone()));
        Name { text: text.unwrap_or_default(), span: first.span() }
    });
    Head { name: name.clone(), parameters: parameters.collect() }
}

pub fn wrong_arity(call: &Name, found: usize, other: &Name, expected: usize) -> Diagnostic {
    let count = |n: usize| format!("{n} argument{}", if n == 1 { "" } else { "s" });
    Diagnostic::error(format!("`{call}` takes {}, but has {found} here", count(expected)))
        .label(call.span, count(found))
        .label(other.span, count(expected))
        .hint("a name has the same number of arguments everywhere")
}

fn undeclared(name: &Name, rule: Option<&Name>, document: &Document<'_>) -> Diagnostic {
    let diagnostic =
        Diagnostic::error(format!("the event `{name}` is not declared")).label(name.span, "");
    if let Some(rule) = rule {
        return foreign_rule(diagnostic, rule);
    }
    let heads =
        document.items.declarations.iter().chain(document.items.macros.iter().map(|m| &m.head));
    let hint = did_you_mean(&name.text, heads.map(|head| head.name.text.as_str()));
    diagnostic.hint(hint.unwrap_or_else(|| {
        format!("a spec that declares one event must declare all: add `event {name}(…)`")
    }))
}

fn foreign_rule(diagnostic: Diagnostic, rule: &Name) -> Diagnostic {
    diagnostic
        .label(rule.span, "the rule of that name")
        .hint("a rule belongs to its property: repeat it after `where` to use it in another")
}

//! What the variables of one body stand for. Is any of them free, hidden or unused?

use crate::ast::{self, Name};
use crate::diagnostic::{Diagnostic, Findings};
use crate::suggest::did_you_mean;
use crate::tree::{Term, Variable};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

#[derive(Default)]
pub struct Scope<'a> {
    bound: HashMap<&'a str, Binding<'a>>,
    /// The names of the resolved variables that the body can mention.
    taken: HashSet<Arc<str>>,
    /// Those already reported.
    free: HashSet<&'a str>,
}

struct Binding<'a> {
    name: &'a Name,
    term: Term,
    is_used: bool,
}

/// Stands for a term that an error has left unknown, and causes no further error.
pub fn unknown() -> Term {
    Term::Constant { text: "0".into(), span: ast::Span::default() }
}

impl<'a> Scope<'a> {
    /// Binds a quantifier's variable or a rule's parameter, unless it would hide another.
    pub fn declare(&mut self, name: &'a Name, id: usize) -> Result<Variable, Diagnostic> {
        if let Some(outer) = self.bound.get_mut(name.text.as_str()) {
            outer.is_used = true;
            return Err(Diagnostic::error(format!("this `{name}` hides another variable"))
                .label(name.span, "")
                .label(outer.name.span, "already bound here")
                .hint("rename one of them"));
        }
        let mut primed = name.text.clone();
        while self.taken.contains(primed.as_str()) {
            primed.push('\'');
        }
        let variable = Variable { id, name: primed.into() };
        self.bind(name, Term::Variable(variable.clone()));
        Ok(variable)
    }

    pub fn bind(&mut self, name: &'a Name, term: Term) {
        self.taken.extend(term.variable().map(|variable| variable.name.clone()));
        self.bound.insert(&name.text, Binding { name, term, is_used: false });
    }

    pub fn term(&mut self, term: &'a ast::Term, findings: &mut Findings) -> Term {
        let name = match term {
            ast::Term::Variable(name) => name,
            ast::Term::Constant { text, span } => {
                return Term::Constant { text: text.clone(), span: *span };
            }
        };
        if let Some(binding) = self.bound.get_mut(name.text.as_str()) {
            binding.is_used = true;
            return binding.term.clone();
        }
        if !findings.is_full() && self.free.insert(&name.text) {
            let hint = did_you_mean(&name.text, self.bound.keys().copied()).unwrap_or_else(|| {
                format!("bind it with `Forall {name} .` or `Exists {name} .`, or write `\"{name}\"` for the text")
            });
            findings.add(
                Diagnostic::error(format!("the variable `{name}` is free"))
                    .label(name.span, "no quantifier or parameter binds it")
                    .hint(hint),
            );
        }
        unknown()
    }

    pub fn end_quantifier(&mut self, name: &Name, findings: &mut Findings) {
        self.leave(name, "variable", "use it, or remove its quantifier", findings);
    }

    pub fn end_body(mut self, parameters: &[Name], findings: &mut Findings) {
        let hint = "use it in the body, or remove it here and in calls";
        parameters.iter().for_each(|name| self.leave(name, "parameter", hint, findings));
    }

    fn leave(&mut self, name: &Name, kind: &str, hint: &str, findings: &mut Findings) {
        let Some(binding) = self.bound.remove(name.text.as_str()) else { return };
        binding.term.variable().map(|variable| self.taken.remove(&variable.name));
        if !binding.is_used {
            let message = format!("the {kind} `{name}` is never used");
            findings.add(Diagnostic::error(message).label(name.span, "").hint(hint));
        }
    }
}

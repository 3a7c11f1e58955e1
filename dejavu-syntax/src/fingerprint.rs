//! Hashes that identify a spec or a property.
//!
//! Checkpoints store them, so the encoding here must never change. That is why it uses no printed
//! text, and leaves out what is inferred.

use crate::ast::{Bound, Definition, Formula, FormulaKind, Head, Term};
use crate::spec::Spec;
use crate::tree::{self, Target, Variable};
use std::collections::HashMap;

impl Spec {
    /// Identifies the spec, whatever its comments, layout and redundant parentheses. It is the same
    /// on every platform and in every release.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Fingerprint::START;
        hash.list(&self.written.declarations, Fingerprint::head);
        hash.list(&self.written.macros, Fingerprint::definition);
        hash.list(&self.written.properties, |hash, property| {
            hash.text(&property.name.text);
            hash.formula(&property.formula);
            hash.list(&property.rules, Fingerprint::definition);
        });
        hash.0
    }
}

impl tree::Property {
    /// Identifies what the property says, whatever it, its variables, macros and rules are called.
    pub fn fingerprint(&self) -> u64 {
        let (mut hash, mut numbers) = (Fingerprint::START, HashMap::new());
        let mut variable = |hash: &mut Fingerprint, variable: &Variable| {
            let next = numbers.len() as u64;
            hash.number(*numbers.entry(variable.id).or_insert(next));
        };
        for rule in &self.rules {
            hash.number(rule.parameters.len() as u64);
            rule.parameters.iter().for_each(|parameter| variable(&mut hash, parameter));
        }
        for part in
            self.formulas().flat_map(Formula::parts).filter(|part| part.macro_name().is_none())
        {
            hash.number(part.kind.notation().tag);
            match (&part.kind, part.target()) {
                (_, Some(Target::Rule(rule))) => hash.text(&rule.to_string()),
                (FormulaKind::Call { callee, .. }, _) => {
                    hash.list(&[&callee.name.text], |h, t| h.text(t))
                }
                (FormulaKind::Quantified { variable: it, .. }, _) => {
                    variable(&mut hash, &it.variable)
                }
                _ => {}
            }
            hash.bound(part.bound());
            hash.list(&part.terms(), |hash, term| {
                hash.number(term.variable().is_some().into());
                match term {
                    Term::Variable(it) => variable(hash, it),
                    Term::Constant { text, .. } => hash.text(text),
                }
            });
            hash.number(part.operands().len() as u64);
        }
        hash.0
    }
}

/// Identifies a run of tokens, on every platform and in every release.
pub fn fingerprint_of(tokens: &[&str]) -> u64 {
    let mut hash = Fingerprint::START;
    hash.list(tokens, |hash, token| hash.text(token));
    hash.0
}

/// A hash in the making, which is the same on every platform and in every release: 64-bit FNV-1a.
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub const START: Self = Self(0xcbf2_9ce4_8422_2325);

    fn bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    pub fn number(&mut self, number: u64) {
        self.bytes(&number.to_le_bytes());
    }

    pub fn numbers(&mut self, numbers: &[u64]) {
        self.list(numbers, |hash, &number| hash.number(number));
    }

    pub fn of(numbers: &[u64]) -> u64 {
        let mut hash = Self::START;
        hash.numbers(numbers);
        hash.0
    }

    pub fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.bytes(text.as_bytes());
    }

    pub fn list<T>(&mut self, items: &[T], mut each: impl FnMut(&mut Self, &T)) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| each(self, item));
    }

    fn head(&mut self, head: &Head) {
        self.text(&head.name.text);
        self.list(&head.parameters, |hash, parameter| hash.text(&parameter.text));
    }

    fn definition(&mut self, definition: &Definition) {
        self.head(&definition.head);
        self.formula(&definition.body);
    }

    fn formula(&mut self, formula: &Formula) {
        self.number(formula.kind.notation().tag);
        if let FormulaKind::Call { callee: name, .. }
        | FormulaKind::Quantified { variable: name, .. } = &formula.kind
        {
            self.text(&name.text);
        }
        self.bound(formula.bound());
        self.list(&formula.terms(), |hash, term| hash.term(term));
        self.list(&formula.operands(), |hash, operand| hash.formula(operand));
    }

    fn bound(&mut self, bound: Option<Bound>) {
        let (kind, length) = match bound {
            None => (0, 0),
            Some(Bound::AtMost(length)) => (1, length),
            Some(Bound::MoreThan(length)) => (2, length),
        };
        self.number(kind);
        self.number(length);
    }

    fn term(&mut self, term: &Term) {
        let (kind, text) = match term {
            Term::Variable(name) => (0, &name.text),
            Term::Constant { text, .. } => (1, text),
        };
        self.number(kind);
        self.text(text);
    }
}

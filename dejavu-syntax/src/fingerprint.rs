//! A hash that identifies a spec.
//!
//! Checkpoints store it, so the encoding here must never change. That is why it shares nothing with
//! the printer, and leaves out what is inferred.

use crate::ast::{
    Bound, Comparison, Definition, Domain, Formula, FormulaKind, Head, Quantifier, Spec, Term,
};

impl Spec {
    /// Identifies the spec, whatever its comments, layout and redundant parentheses. It is the same
    /// on every platform and in every release.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Fnv::START;
        hash.list(if self.declares_events { &self.events } else { &[] }, Fnv::head);
        hash.list(&self.macros, Fnv::definition);
        hash.list(&self.properties, |hash, property| {
            hash.text(&property.name.text);
            hash.formula(&property.formula);
            hash.list(&property.rules, Fnv::definition);
        });
        hash.0
    }
}

/// Identifies a run of tokens, on every platform and in every release.
pub fn fingerprint_of(tokens: &[&str]) -> u64 {
    let mut hash = Fnv::START;
    hash.list(tokens, |hash, token| hash.text(token));
    hash.0
}

/// The state of 64-bit FNV-1a.
struct Fnv(u64);

impl Fnv {
    const START: Self = Self(0xcbf2_9ce4_8422_2325);

    fn bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    fn number(&mut self, number: u64) {
        self.bytes(&number.to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.bytes(text.as_bytes());
    }

    fn list<T>(&mut self, items: &[T], each: impl Fn(&mut Self, &T)) {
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
        self.number(tag(&formula.kind));
        if let FormulaKind::Call { name, .. } | FormulaKind::Quantified { variable: name, .. } =
            &formula.kind
        {
            self.text(&name.text);
        }
        let (kind, length) = match formula.bound() {
            None => (0, 0),
            Some(Bound::AtMost(length)) => (1, length),
            Some(Bound::MoreThan(length)) => (2, length),
        };
        self.number(kind);
        self.number(length);
        self.list(&formula.terms(), |hash, term| hash.term(term));
        self.list(&formula.operands(), |hash, operand| hash.formula(operand));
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

fn tag(kind: &FormulaKind) -> u64 {
    match kind {
        FormulaKind::Constant(false) => 0,
        FormulaKind::Constant(true) => 1,
        FormulaKind::Call { .. } => 2,
        FormulaKind::Not(_) => 3,
        FormulaKind::And(_) => 4,
        FormulaKind::Or(_) => 5,
        FormulaKind::Implies(..) => 6,
        FormulaKind::Iff(..) => 7,
        FormulaKind::Previous(_) => 8,
        FormulaKind::Once(..) => 9,
        FormulaKind::Historically(..) => 10,
        FormulaKind::Since { .. } => 11,
        FormulaKind::StrictlySince { .. } => 12,
        FormulaKind::Interval { .. } => 13,
        FormulaKind::Quantified { quantifier, domain, .. } => match (quantifier, domain) {
            (Quantifier::Exists, Domain::All) => 14,
            (Quantifier::Forall, Domain::All) => 15,
            (Quantifier::Exists, Domain::Seen) => 16,
            (Quantifier::Forall, Domain::Seen) => 17,
        },
        FormulaKind::Compare { operator, .. } => match operator {
            Comparison::Less => 18,
            Comparison::LessOrEqual => 19,
            Comparison::Equal => 20,
            Comparison::NotEqual => 21,
            Comparison::GreaterOrEqual => 22,
            Comparison::Greater => 23,
        },
    }
}

//! The property that is being explained, and questions about its formulas.

use dejavu_syntax::Spec;
use dejavu_syntax::ast::Quantifier;
use dejavu_syntax::tree::{Binder, Formula, FormulaKind, Property, Target};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub spec: &'a Spec,
    pub index: usize,
}

impl<'a> Scope<'a> {
    pub fn property(self) -> &'a Property {
        &self.spec.properties[self.index]
    }
}

pub fn is_rule(formula: &Formula) -> bool {
    matches!(formula.target(), Some(Target::Rule(_)))
}

/// Whether the last few events decide `formula`.
pub fn is_local(formula: &Formula) -> bool {
    formula.parts().all(|part| match &part.kind {
        FormulaKind::Previous(_) => true,
        FormulaKind::Quantified { variable, .. } => variable.seen.is_none(),
        _ => !part.is_temporal() && !is_rule(part),
    })
}

/// A run of quantifiers of one kind.
pub struct Prefix<'f> {
    /// As capitalised quantifiers would have them.
    pub binders: Vec<Binder>,
    pub body: &'f Formula,
    /// The body, confined to the seen values of the lower-case quantifiers if there are any.
    pub confined: Option<Formula>,
}

impl<'f> Prefix<'f> {
    /// The leading quantifiers of `formula` that are of this kind.
    pub fn of(kind: Quantifier, formula: &'f Formula) -> Self {
        let (mut binders, mut seen, mut inner) = (Vec::new(), Vec::new(), formula);
        while let FormulaKind::Quantified { quantifier, variable: binder, body, .. } = &inner.kind
            && *quantifier == kind
        {
            binders.push(binder.variable.binder());
            seen.extend(binder.seen.as_deref().cloned());
            inner = body;
        }
        let confined = (!seen.is_empty()).then(|| {
            let (seen, body) = (Formula::joined(true, seen, formula.span), inner.clone());
            let kind = match kind {
                Quantifier::Exists => FormulaKind::And(vec![seen, body]),
                Quantifier::Forall => FormulaKind::Implies(seen.into(), body.into()),
            };
            Formula { kind, span: formula.span }
        });
        Self { binders, body: inner, confined }
    }

    /// What the variables would range over if they had capitalised quantifiers.
    pub fn matrix(&self) -> &Formula {
        self.confined.as_ref().unwrap_or(self.body)
    }
}

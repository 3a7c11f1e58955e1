//! Finds quantifiers whose scope PyDejaVu reads differently.
//!
//! There, `Exists` and `Forall` bind one operand; here, they reach as far right as they can. A spec
//! that is well formed both ways would change its verdicts without a word.

use dejavu_syntax::ast::{Domain, Formula, FormulaKind, Span, Term};
use dejavu_syntax::{Diagnostic, Spec};

/// A quantifier that reaches past its first operand.
struct Reach<'a> {
    quantified: &'a Formula,
    variable: &'a str,
    /// The operator that is inside the scope here, and outside it in PyDejaVu.
    operation: &'a Formula,
    /// Where PyDejaVu ends the scope.
    narrow_end: usize,
}

pub fn ambiguities(spec: &Spec) -> Vec<Diagnostic> {
    let rules = spec.written.properties.iter().flat_map(|property| &property.rules);
    let bodies = spec.written.macros.iter().chain(rules).map(|definition| &definition.body);
    let roots = bodies.chain(spec.written.properties.iter().map(|property| &property.formula));
    let mut reaches: Vec<_> = roots.flat_map(subformulas).filter_map(|f| reach(spec, f)).collect();
    if reaches.iter().any(Reach::leaves_variable_free) {
        return Vec::new();
    }
    reaches.sort_by_key(|reach| reach.quantified.span);
    reaches.dedup_by_key(|reach| reach.narrow_end);
    reaches.iter().map(|reach| reach.diagnostic(spec)).collect()
}

fn subformulas(root: &Formula) -> impl Iterator<Item = &Formula> {
    let mut pending = vec![root];
    std::iter::from_fn(move || pending.pop().inspect(|formula| pending.extend(formula.operands())))
}

fn reach<'a>(spec: &Spec, quantified: &'a Formula) -> Option<Reach<'a>> {
    let FormulaKind::Quantified { domain: Domain::All, variable, body, .. } = &quantified.kind
    else {
        return None;
    };
    let (mut operand, mut operation) = (&**body, None);
    while let Some(first) = leading_operand(spec, operand) {
        operation = operation.or((operand.operands().len() > 1).then_some(operand));
        operand = first;
    }
    let (variable, narrow_end) = (variable.text.as_str(), operand.span.end);
    Some(Reach { quantified, variable, operation: operation?, narrow_end })
}

/// The first operand, unless both parsers take `formula` as a whole.
fn leading_operand<'a>(spec: &Spec, formula: &'a Formula) -> Option<&'a Formula> {
    let first = *formula.operands().first()?;
    let has_brackets =
        first.span.start > formula.span.start && spec.text(formula.span).starts_with(['(', '[']);
    let is_wide = matches!(formula.kind, FormulaKind::Quantified { domain: Domain::Seen, .. });
    (!has_brackets && !is_wide).then_some(first)
}

impl Reach<'_> {
    fn leaves_variable_free(&self) -> bool {
        subformulas(self.operation).flat_map(Formula::terms).any(|term| {
            matches!(term, Term::Variable(name)
                if name.text == self.variable && name.span.start >= self.narrow_end)
        })
    }

    fn diagnostic(&self, spec: &Spec) -> Diagnostic {
        let Span { start: middle, end } = self.operation.span;
        let mut start = self.quantified.span.start;
        if spec.source[start..].starts_with('(') {
            start += spec.source[start..].find(['E', 'F']).unwrap_or(0);
        }
        let text = |start, end| {
            spec.text(Span { start, end }).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let narrow = format!("({}) {}", text(start, self.narrow_end), text(self.narrow_end, end));
        let wide = format!("{} ({})", text(start, middle), text(middle, end));
        let operator = self.quantified.operator();
        Diagnostic::error(format!("the scope of `{operator}` can be read in two ways"))
            .label(Span { start, end: self.narrow_end }, "PyDejaVu ends it here")
            .hint(format!(
                "write `{narrow}` for what PyDejaVu did, or `{wide}` for what DejaVu's manual says"
            ))
    }
}

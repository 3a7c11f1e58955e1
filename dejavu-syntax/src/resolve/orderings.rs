//! Does text reach `<`, `<=`, `>=` or `>`, directly or through the parameters of rules?

use crate::diagnostic::{Diagnostic, Findings};
use crate::parse::is_number;
use crate::tree::{Property, Term, Uses};

pub fn check(property: &Property, findings: &mut Findings) {
    for (term, ordering) in Uses::of(property).ordered_terms() {
        let Term::Constant { text, span } = term else { continue };
        if is_number(text) {
            continue;
        }
        let error = Diagnostic::error(format!("`{term}` is ordered, but is not a number"))
            .label(*span, "")
            .hint("`<`, `<=`, `>=` and `>` compare numbers; `=` and `!=` compare text");
        let is_inside = (ordering.start..ordering.end).contains(&span.start);
        findings.add(if is_inside { error } else { error.label(ordering, "it is compared here") });
    }
}

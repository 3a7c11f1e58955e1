//! Errors and warnings about a spec, as plain values.

use crate::ast::Span;

/// The errors and warnings that one run reports.
pub const MAX_DIAGNOSTICS: usize = 100;

/// One finding about a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first label marks the fault, and the others give context.
    pub labels: Vec<Label>,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// An underlined part of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), labels: Vec::new(), hint: None }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

/// The diagnostics of one run. A fault in a macro is kept once, however often the macro is called.
#[derive(Default)]
pub struct Findings {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Findings {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        let list = match diagnostic.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        let same = |other: &Diagnostic| {
            place(other) == place(&diagnostic) && other.message == diagnostic.message
        };
        if list.len() <= MAX_DIAGNOSTICS && !list.iter().any(same) {
            list.push(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether further errors would be dropped.
    pub fn is_full(&self) -> bool {
        self.errors.len() > MAX_DIAGNOSTICS
    }

    pub fn into_sorted(self) -> Vec<Diagnostic> {
        let mut all = [self.errors, self.warnings].concat();
        all.sort_by_key(|found| (found.severity == Severity::Warning, place(found)));
        if all.len() > MAX_DIAGNOSTICS {
            all.truncate(MAX_DIAGNOSTICS);
            all.push(Diagnostic::warning(format!(
                "only the first {MAX_DIAGNOSTICS} findings are shown"
            )));
        }
        all
    }
}

fn place(diagnostic: &Diagnostic) -> Option<Span> {
    diagnostic.labels.first().map(|label| label.span)
}

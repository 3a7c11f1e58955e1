//! What Python gets back from a call: the verdict on one event, or the result of a run.

use crate::value::Few;
use crate::violation::{Violation, Violations};
use dejavu_driver::Step;
use dejavu_runtime::Signature;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use std::sync::Arc;

/// What one call has found.
#[derive(Default)]
pub struct Findings {
    /// How many events reached the spec.
    pub events: u64,
    /// For each property.
    pub counts: Few<u64>,
    pub violations: Violations,
    keeps_violations: bool,
    /// Where wanted, those events and the control events, each after a line break.
    pub lines: Option<String>,
}

impl Findings {
    pub fn new(signature: &Signature, keeps_violations: bool) -> Self {
        let counts = Few::from_elem(0, signature.properties.len());
        Self { counts, keeps_violations, ..Self::default() }
    }

    /// Starts afresh, with lines.
    pub fn start_lines(&mut self) {
        self.events = 0;
        self.counts.fill(0);
        self.lines.get_or_insert_default().clear();
    }

    pub fn add(&mut self, step: &Step<'_>, violations: &[dejavu_runtime::Violation]) {
        for violation in violations {
            self.counts[violation.index] += 1;
            if self.keeps_violations {
                self.violations.push(step, violation);
            }
        }
    }

    pub fn has_violations(&self) -> bool {
        self.counts.iter().any(|&count| count > 0)
    }
}

/// What the spec says about one event of the input. It is true if no property was violated.
#[pyclass(frozen, module = "pydejavu")]
pub struct Verdict {
    pub signature: Arc<Signature>,
    pub findings: Findings,
}

#[pymethods]
impl Verdict {
    #[getter]
    fn violations(&self) -> PyResult<Vec<Violation>> {
        self.findings.violations.unpacked(0)
    }

    /// Whether nothing reached the spec.
    #[getter]
    fn skipped(&self) -> bool {
        self.findings.events == 0
    }

    fn __bool__(&self) -> bool {
        !self.findings.has_violations()
    }

    fn __getitem__(&self, property: &str) -> PyResult<bool> {
        Ok(self.findings.counts[property_index(&self.signature, property)?] == 0)
    }

    fn __repr__(&self) -> PyResult<String> {
        let violations: Vec<_> = self.violations()?.iter().map(Violation::__str__).collect();
        Ok(match violations.is_empty() {
            true if self.skipped() => "<Verdict: skipped>".into(),
            true => "<Verdict: all properties hold>".into(),
            false => format!("<Verdict: {}>", violations.join("; ")),
        })
    }
}

pub fn property_index(signature: &Signature, name: &str) -> PyResult<usize> {
    signature.properties.iter().position(|known| known == name).ok_or_else(|| {
        let known = signature.properties.join(", ");
        PyKeyError::new_err(format!("the spec has no property `{name}`, only: {known}"))
    })
}

/// What one call of `Monitor.run` found. It is true if it `passed`.
#[pyclass(frozen, get_all, module = "pydejavu")]
pub struct Run {
    /// How many events reached the spec.
    pub events: u64,
    pub bad_events: u64,
    /// How often each property was violated.
    pub counts: Py<PyDict>,
    pub violations: Py<PyAny>,
    pub passed: bool,
    /// The places at which input may have been lost.
    pub gaps: u64,
    /// The properties none of whose events the monitor has had.
    pub unexercised: Vec<String>,
}

#[pymethods]
impl Run {
    /// Only for unpickling.
    #[new]
    #[pyo3(signature = (events, bad_events, counts, violations, passed, gaps=0, unexercised=vec![]))]
    fn new(
        events: u64,
        bad_events: u64,
        counts: Py<PyDict>,
        violations: Py<PyAny>,
        passed: bool,
        gaps: u64,
        unexercised: Vec<String>,
    ) -> Self {
        Self { events, bad_events, counts, violations, passed, gaps, unexercised }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { events, bad_events, counts, violations, passed, gaps, unexercised } = self;
        (events, bad_events, counts, violations, passed, gaps, unexercised).into_pyobject(py)
    }

    fn __bool__(&self) -> bool {
        self.passed
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let is_violated = self.counts.bind(py).iter().any(|(_, it)| it.is_truthy().unwrap_or(true));
        let note = if self.passed || is_violated { "" } else { ", not passed" };
        format!("<Run: {} events, violations {}{note}>", self.events, self.counts)
    }
}

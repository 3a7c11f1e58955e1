//! A monitor together with the results that its C caller may still be reading.

use super::types::{Binding, Bytes, Status, Violation};
use crate::pipeline::{Input, Numbered, Sink, Stepper};
use crate::snapshot::Persist;
use crate::{EventError, Monitor};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

/// What a `NAME_monitor *` points to. The functions take `None` for a null pointer.
#[derive(Debug)]
pub struct Handle<M> {
    /// `None` after a panic, which may have left the monitor half updated.
    stepper: Option<Stepper<M>>,
    is_timed: bool,
    results: Results,
}

/// What the last call gave. The pointers lead into `texts` and `bindings`, whose buffers stay put.
#[derive(Debug, Default)]
pub(super) struct Results {
    texts: Vec<Vec<u8>>,
    bindings: Vec<Vec<Binding>>,
    violations: Vec<Violation>,
    error: Option<Bytes>,
}

/// What a call can work with.
pub(super) struct Call<'a, M> {
    pub stepper: &'a mut Stepper<M>,
    pub is_timed: bool,
    results: &'a mut Results,
}

pub(super) struct Failure(Status, String);

impl Failure {
    #[cold]
    pub fn new(status: Status, cause: impl Display) -> Self {
        Self(status, cause.to_string())
    }
}

impl<M: Monitor> Handle<M> {
    /// Gives `None` if `make` does, or panics.
    pub fn new(make: impl FnOnce() -> Option<M>) -> Option<Box<Self>> {
        let boxed = |monitor: M| {
            let is_timed = monitor.signature().time_bound.is_some();
            Box::new(Self {
                stepper: Some(Stepper::of(monitor)),
                is_timed,
                results: <_>::default(),
            })
        };
        contained(|| make().map(boxed))?
    }

    pub fn copy(handle: Option<&Self>) -> Option<Box<Self>>
    where
        M: Clone,
    {
        Self::new(|| Some(handle?.stepper.as_ref()?.monitor.clone()))
    }

    pub fn free(handle: Option<Box<Self>>) {
        contained(|| drop(handle));
    }

    pub fn violations(handle: Option<&Self>, count: Option<&mut usize>) -> *const Violation {
        let violations = handle.map_or(&[][..], |handle| &handle.results.violations);
        if let Some(count) = count {
            *count = violations.len();
        }
        if violations.is_empty() { ptr::null() } else { violations.as_ptr() }
    }

    pub fn error(handle: Option<&Self>) -> *const u8 {
        match handle {
            Some(handle) => handle.results.error.map_or(c"".as_ptr().cast(), |error| error.data),
            None => c"the monitor is a null pointer".as_ptr().cast(),
        }
    }

    pub fn snapshot(handle: Option<&mut Self>, out: Option<&mut Bytes>) -> Status {
        Self::call(handle, |call| {
            let out = out.ok_or_else(|| Failure::new(Status::Null, "the output is null"))?;
            *out = call.results.keep(call.stepper.monitor.snapshot());
            Ok(Status::Ok)
        })
    }

    /// Runs `work`, and keeps its results in place of the last ones.
    #[inline]
    pub(super) fn call(
        handle: Option<&mut Self>,
        work: impl FnOnce(Call<'_, M>) -> Result<Status, Failure>,
    ) -> Status {
        let Some(Self { stepper, is_timed, results }) = handle else { return Status::Null };
        // The arguments may point into the last results, which must therefore outlive `work`.
        let _last = (!results.texts.is_empty()).then(|| std::mem::take(results));
        let outcome = stepper
            .as_mut()
            .and_then(|stepper| contained(|| work(Call { stepper, is_timed: *is_timed, results })));
        let outcome = outcome.unwrap_or_else(|| {
            contained(|| (*stepper, *results) = Default::default());
            Err(Failure::new(Status::Panic, "the monitor has panicked, and can only be freed"))
        });
        outcome.unwrap_or_else(|Failure(status, cause)| {
            results.error = Some(results.keep(cause));
            status
        })
    }
}

impl<M: Monitor> Call<'_, M> {
    #[inline(always)]
    pub fn step(self, input: Input<'_>) -> Result<Status, Failure> {
        self.stepper.step(input, self.results)?;
        Ok(if self.results.violations.is_empty() { Status::Ok } else { Status::Violated })
    }
}

impl Sink for Results {
    type Error = Failure;

    #[inline]
    fn judged(&mut self, _: Numbered<'_>, violations: &[crate::Violation]) -> Result<(), Failure> {
        violations.iter().for_each(|violation| self.report(violation));
        Ok(())
    }

    fn rejected(&self, _: Input<'_>, cause: EventError) -> Failure {
        let status = match cause {
            EventError::Arity { .. } => Status::Arity,
            EventError::NotANumber { .. } => Status::NotANumber,
            EventError::TimeWentBack { .. } => Status::Time,
        };
        Failure::new(status, cause)
    }
}

impl Results {
    fn keep(&mut self, bytes: impl Into<Vec<u8>>) -> Bytes {
        let mut bytes = bytes.into();
        bytes.push(0);
        Bytes::before_zero(self.texts.push_mut(bytes))
    }

    #[cold]
    fn report(&mut self, violation: &crate::Violation) {
        let bindings = violation.bindings.iter().map(|binding| Binding {
            variable: self.keep(binding.variable.as_str()),
            value: binding.value.as_deref().map_or(Bytes::NULL, |value| self.keep(value)),
        });
        let bindings = bindings.collect();
        let property = self.keep(violation.property.as_str());
        let bindings = self.bindings.push_mut(bindings);
        let (index, binding_count) = (violation.index, bindings.len());
        let bindings = bindings.as_ptr();
        self.violations.push(Violation { property, index, bindings, binding_count });
    }
}

/// Gives `None` after a panic.
#[inline]
fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

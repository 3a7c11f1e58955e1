//! Writes violations, messages and the result file.

use crate::error::Error;
use crate::escape::{push_string, push_value};
use crate::ledger::Reporter;
use crate::memory;
use crate::observer::Step;
use crate::options::{Format, Options};
use crate::progress::Progress;
use crate::results::ResultFile;
use crate::trace::Event;
use dejavu_runtime::Violation;
use std::fmt::Display;
use std::io::{ErrorKind, Write};

/// Output is written when this much has gathered, and before each read of the trace.
const BUFFER: usize = 64 << 10;

pub struct Output<'a> {
    options: &'a Options,
    out: &'a mut dyn Write,
    messages: &'a mut dyn Write,
    pending: Vec<u8>,
    /// Whether `--max-memory` may end the process at any moment, so that output cannot wait.
    is_urgent: bool,
    /// Whether the reader of `out` has gone.
    pub closed: bool,
    /// Whether the raw event at hand has led to a violation.
    pub has_violations: bool,
    pub results: Option<ResultFile>,
    pub progress: Option<Progress>,
    /// The current file's name, and the same as it is printed.
    file: (String, Vec<u8>),
}

impl<'a> Output<'a> {
    pub fn new(options: &'a Options, out: &'a mut dyn Write, messages: &'a mut dyn Write) -> Self {
        let (pending, closed, has_violations, results, progress, file) = Default::default();
        let is_urgent = memory::may_exit(options);
        Self {
            options,
            out,
            messages,
            pending,
            is_urgent,
            closed,
            has_violations,
            results,
            progress,
            file,
        }
    }

    fn name_file(&mut self, file: &str) {
        let mut printed = Vec::new();
        match self.options.format {
            Format::Text => printed.extend(crate::printable(file).bytes()),
            Format::Json if self.options.trace.paths.len() > 1 => {
                printed.extend(b",\"file\":");
                push_string(&mut printed, file);
            }
            Format::Json => {}
        }
        self.file = (file.into(), printed);
    }

    /// Writes text for people, which has no place among JSON objects.
    pub fn print(&mut self, text: impl Display) -> Result<(), Error> {
        match self.options.format {
            Format::Text => self.pending.extend(text.to_string().bytes()),
            Format::Json => self.message(text)?,
        }
        self.flush_if_due()
    }

    /// Writes to standard error, after all that came before it.
    pub fn message(&mut self, text: impl Display) -> Result<(), Error> {
        self.flush()?;
        // There is nowhere to report that this failed.
        _ = Progress::suspend(self.progress.as_ref(), || {
            self.messages.write_all(text.to_string().as_bytes())?;
            self.messages.flush()
        });
        Ok(())
    }

    fn flush_if_due(&mut self) -> Result<(), Error> {
        if self.is_urgent || self.pending.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        if self.is_urgent { memory::undisturbed(|| self.write()) } else { self.write() }
    }

    fn write(&mut self) -> Result<(), Error> {
        let results = self.results.as_mut().map_or(Ok(()), ResultFile::flush);
        if !self.pending.is_empty() && !self.closed {
            let written = Progress::suspend(self.progress.as_ref(), || {
                self.out.write_all(&self.pending)?;
                self.out.flush()
            });
            self.closed = written.is_err();
            if let Some(cause) = written.err().filter(|e| e.kind() != ErrorKind::BrokenPipe) {
                return Err(Error::new(format!("cannot write the output: {cause}")));
            }
        }
        self.pending.clear();
        results
    }
}

impl Reporter for Output<'_> {
    fn report(&mut self, step: &Step<'_>, violations: &[Violation]) -> Result<(), Error> {
        self.has_violations = true;
        self.results.iter_mut().for_each(|results| results.add(violations));
        if !self.options.quiet {
            if self.file.0 != step.event.file {
                self.name_file(step.event.file);
            }
            let push = if self.options.format == Format::Json { push_json } else { push_text };
            violations.iter().for_each(|it| push(&mut self.pending, step.event, it, &self.file.1));
        }
        self.flush_if_due()
    }
}

fn push_number(out: &mut Vec<u8>, number: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends `name(value,...)`, and the time if there is one.
pub fn push_event(out: &mut Vec<u8>, event: &Event<'_>) {
    push_value(out, event.name);
    for (at, value) in event.values.iter().enumerate() {
        out.push(if at == 0 { b'(' } else { b',' });
        push_value(out, value);
    }
    if !event.values.is_empty() {
        out.push(b')');
    }
    if let Some(time) = event.written_time {
        out.extend(b" at time ");
        push_value(out, time);
    }
}

/// Appends the line that starts the text of a violation.
pub fn push_headline(out: &mut Vec<u8>, violation: &Violation) {
    out.extend(b"*** Property ");
    out.extend(violation.property.as_bytes());
    out.extend(b" violated on event number ");
    push_number(out, violation.number);
    out.extend(b":\n");
}

fn push_text(out: &mut Vec<u8>, event: &Event<'_>, violation: &Violation, file: &[u8]) {
    push_headline(out, violation);
    out.extend(b"    ");
    push_event(out, event);
    out.extend(b"\n    at ");
    out.extend(file);
    out.push(b':');
    push_number(out, event.line);
    for (at, binding) in violation.bindings.iter().enumerate() {
        out.extend(if at == 0 { &b"\n    with "[..] } else { b", " });
        out.extend(binding.variable.as_bytes());
        out.extend(b" = ");
        match &binding.value {
            Some(value) => push_value(out, value),
            None => out.push(b'*'),
        }
    }
    out.extend(b"\n\n");
}

fn push_json(out: &mut Vec<u8>, event: &Event<'_>, violation: &Violation, file: &[u8]) {
    out.extend(b"{\"property\":");
    push_string(out, &violation.property);
    out.extend(b",\"event_number\":");
    push_number(out, violation.number);
    out.extend(file);
    out.extend(b",\"line\":");
    push_number(out, event.line);
    out.extend(b",\"event\":");
    push_string(out, event.name);
    out.extend(b",\"args\":[");
    for (at, value) in event.values.iter().enumerate() {
        out.extend((at > 0).then_some(b','));
        push_string(out, value);
    }
    out.extend(b"],\"bindings\":{");
    for (at, binding) in violation.bindings.iter().enumerate() {
        out.extend((at > 0).then_some(b','));
        push_string(out, &binding.variable);
        out.push(b':');
        push_string(out, binding.value.as_deref().unwrap_or("*"));
    }
    out.extend(b"}}\n");
}

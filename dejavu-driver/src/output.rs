//! Writes violations, messages and the result file.

use crate::error::Error;
use crate::escape::{push_string, push_value};
use crate::judge::Step;
use crate::memory;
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
    pub results: Option<ResultFile<'a>>,
    pub progress: Option<Progress>,
    /// The current file's name, and the same as it is printed.
    file: (String, Vec<u8>),
}

impl<'a> Output<'a> {
    pub fn new(options: &'a Options, out: &'a mut dyn Write, messages: &'a mut dyn Write) -> Self {
        let (pending, closed, results, progress, file) = Default::default();
        let is_urgent = memory::may_exit(options);
        Self { options, out, messages, pending, is_urgent, closed, results, progress, file }
    }

    pub fn violation(&mut self, step: &Step<'_>, violation: &Violation) {
        if let Some(results) = &mut self.results {
            push_number(&mut results.pending, step.number);
            results.pending.push(b'\n');
        }
        if self.options.quiet {
            return;
        }
        if self.file.0 != step.event.file {
            self.name_file(step.event.file);
        }
        match self.options.format {
            Format::Text => push_text(&mut self.pending, step, violation, &self.file.1),
            Format::Json => push_json(&mut self.pending, step, violation, &self.file.1),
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
    pub fn report(&mut self, text: impl Display) -> Result<(), Error> {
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

    pub fn flush_if_due(&mut self) -> Result<(), Error> {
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

fn push_text(out: &mut Vec<u8>, step: &Step<'_>, violation: &Violation, file: &[u8]) {
    out.extend(b"*** Property ");
    out.extend(violation.property.as_bytes());
    out.extend(b" violated on event number ");
    push_number(out, step.number);
    out.extend(b":\n    ");
    push_event(out, step.event);
    out.extend(b"\n    at ");
    out.extend(file);
    out.push(b':');
    push_number(out, step.event.line);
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

fn push_json(out: &mut Vec<u8>, step: &Step<'_>, violation: &Violation, file: &[u8]) {
    out.extend(b"{\"property\":");
    push_string(out, &violation.property);
    out.extend(b",\"event_number\":");
    push_number(out, step.number);
    out.extend(file);
    out.extend(b",\"line\":");
    push_number(out, step.event.line);
    out.extend(b",\"event\":");
    push_string(out, step.event.name);
    out.extend(b",\"args\":[");
    for (at, value) in step.event.values.iter().enumerate() {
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

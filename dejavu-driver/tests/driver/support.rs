use clap::Parser;
use dejavu_driver::trace::{Event, Flow, Trace};
use dejavu_driver::{Check, Options, Status};
use dejavu_runtime::phase::Phase;
use dejavu_runtime::{
    Binding, Context, EventError, EventSignature, Label, Monitor, Number, Relation, Signature,
    Storage, Table, Time, Type, Verdict, Violation,
};
use std::path::PathBuf;
use tempfile::TempDir;

/// Only an open file is closed. The spec orders the level of `gauge`.
pub struct Files {
    has_time_bound: bool,
    context: Context,
    open: Table,
    violations: Vec<Violation>,
}

impl Default for Files {
    fn default() -> Self {
        let (context, violations) = Default::default();
        Self { has_time_bound: false, context, open: Table::new(&[Type::Text]), violations }
    }
}

impl Files {
    pub fn with_time_bound() -> Self {
        Self { has_time_bound: true, ..Self::default() }
    }
}

impl Monitor for Files {
    fn signature(&self) -> Signature {
        Signature {
            events: vec![
                EventSignature::new("open", &["file", "mode"]),
                EventSignature::new("close", &["file"]),
                EventSignature::new("gauge", &["level"]),
                EventSignature::new("tick", &[]),
            ],
            properties: vec!["opened".into()],
            mentions: vec![vec![0, 1, 2, 3]],
            time_bound: self.has_time_bound.then(|| ("P[<=5]".into(), 3)),
            fingerprint: self.has_time_bound.into(),
        }
    }

    fn step(&mut self, event: Option<usize>, values: &[&str], _: Time) -> Verdict<'_> {
        self.violations.clear();
        match (event, values) {
            (Some(0), [file, _]) => self.open.insert(&[file]),
            (Some(1), [file]) if self.open.contains(&[file]) => self.open.remove(&[file]),
            (Some(1), &[file]) => self.violations.push(Violation {
                property: "opened".into(),
                index: 0,
                number: self.context.clock.steps() + 1,
                bindings: vec![
                    Binding { variable: "f".into(), value: Some(file.into()) },
                    Binding { variable: "m".into(), value: None },
                ],
            }),
            (Some(2), &[level]) if Number::parse(level).is_none() => {
                let (event, parameter) = ("gauge".into(), "level".into());
                return Err(EventError::NotANumber { event, parameter, value: level.into() });
            }
            (Some(2), [_]) | (Some(3), []) | (None, _) => {}
            (Some(index), _) => {
                let EventSignature { name, parameters } = self.signature().events.remove(index);
                let (expected, found) = (parameters.len(), values.len());
                return Err(EventError::Arity { event: name, expected, found });
            }
        }
        self.context.begin();
        Ok(&self.violations)
    }

    fn restarted(&self) -> Self {
        Self { has_time_bound: self.has_time_bound, ..Self::default() }
    }

    fn storage(&self) -> Storage {
        Storage::new(1, &[(self.has_time_bound.into(), 1)])
    }

    fn labels(&self) -> Vec<Label<'_>> {
        vec![Label::saved("open", "[open(f, \"r\"), close(f))", 1)]
    }

    fn parts(&self) -> (&Context, Vec<&dyn Relation>) {
        (&self.context, vec![&self.open])
    }

    fn parts_mut(&mut self) -> (&mut Context, Vec<&mut dyn Relation>) {
        (&mut self.context, vec![&mut self.open])
    }
}

/// Trace files in a directory of their own, and the options to read them with.
pub struct Setup {
    directory: TempDir,
    pub options: Options,
}

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
}

pub struct Run {
    pub status: Status,
    pub out: String,
    /// The messages, and then the error that ended the run.
    pub err: String,
}

impl Setup {
    pub fn new(name: &str, content: impl AsRef<[u8]>, flags: &str) -> Self {
        Self::files(&[(name, content.as_ref())], flags)
    }

    /// In `flags`, `./` is the directory.
    pub fn files(files: &[(&str, &[u8])], flags: &str) -> Self {
        let directory = TempDir::new().unwrap();
        let mut arguments = vec!["monitor".into()];
        for (name, content) in files {
            std::fs::write(directory.path().join(name), content).unwrap();
            arguments.push(directory.path().join(name));
        }
        let argument = |flag: &str| match flag.strip_prefix("./") {
            Some(name) => directory.path().join(name),
            None => flag.into(),
        };
        arguments.extend(flags.split_whitespace().map(argument));
        Self { directory, options: Arguments::parse_from(arguments).options }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// What `describe` says of each event, or the error.
    pub fn map<T>(&self, describe: impl Fn(&Event) -> T) -> Result<Vec<T>, String> {
        let (signature, mut events) = (Files::default().signature(), Vec::new());
        let mut collect = |event: &Event| {
            events.push(describe(event));
            Ok(Flow::Continue)
        };
        let read =
            Trace::open(&self.options.trace, &signature).and_then(|mut it| it.read(&mut collect));
        read.map(|_| events).map_err(|error| self.relative(error.to_string().as_bytes()))
    }

    /// The events as `name|value|value@time`, with spaces between them.
    pub fn events(&self) -> String {
        let describe = |event: &Event| {
            let time = event.written_time.map(|_| format!("@{}", event.time));
            [&[event.name], event.values].concat().join("|") + &time.unwrap_or_default()
        };
        self.map(describe).unwrap().join(" ")
    }

    pub fn run(&self) -> Run {
        self.run_with(None, &mut Files::default())
    }

    pub fn run_with(&self, phase: Option<&mut dyn Phase>, monitor: &mut Files) -> Run {
        let (mut out, mut err) = (Vec::new(), Vec::new());
        let mut check = Check::new(&self.options).output(&mut out).messages(&mut err);
        if let Some(phase) = phase {
            check = check.phase(phase);
        }
        let outcome = check.run(monitor);
        err.extend(outcome.error.iter().flat_map(|error| error.to_string().into_bytes()));
        Run { status: outcome.status, out: self.relative(&out), err: self.relative(&err) }
    }

    fn relative(&self, text: &[u8]) -> String {
        let directory = format!("{}{}", self.directory.path().display(), std::path::MAIN_SEPARATOR);
        str::from_utf8(text).unwrap().replace(&directory, "")
    }
}

pub fn events(name: &str, content: impl AsRef<[u8]>, flags: &str) -> String {
    Setup::new(name, content, flags).events()
}

/// Asserts that the run ends with status 2 and an error that has all of `parts`.
#[track_caller]
pub fn assert_refused(name: &str, content: impl AsRef<[u8]>, flags: &str, parts: &[&str]) {
    let run = Setup::new(name, content, flags).run();
    assert_eq!(run.status, Status::Error, "{}", run.out);
    for part in parts {
        assert!(run.err.contains(part), "no {part:?} in {:?}", run.err);
    }
}

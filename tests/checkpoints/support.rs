use dejavu_oracle::Event;
use dejavu_planner::{Interpreter, Plan, compile, plan_for_snapshot};
use dejavu_runtime::{Monitor, Time};
use dejavu_syntax::Spec;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

pub const DEJAVU: &str = env!("CARGO_BIN_EXE_dejavu");

/// The event number and the property of each violation.
pub type Violations = Vec<(u64, String)>;

pub fn tests_folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests"].iter().collect()
}

/// `DEJAVU_CASES` sets their number and `DEJAVU_SEED` the first.
pub fn seeds(default_count: u64) -> Range<u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = setting("DEJAVU_SEED", 0);
    first..first + setting("DEJAVU_CASES", default_count)
}

/// The name and the spec of each rule of the planner.
pub fn planner_rules() -> Vec<(String, String)> {
    let entries = fs::read_dir(tests_folder().join("planner_rules")).unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "qtl"));
    paths.sort();
    let name = |path: &PathBuf| path.file_stem().unwrap().display().to_string();
    paths.iter().map(|path| (name(path), fs::read_to_string(path).unwrap())).collect()
}

pub fn parse(spec: &str) -> Spec {
    let parsed = dejavu_syntax::parse(spec);
    parsed.spec.unwrap_or_else(|| panic!("{spec}\n{:#?}", parsed.diagnostics))
}

pub fn interpreter(spec: &str) -> Option<Interpreter> {
    Some(Interpreter::new(compile(&parse(spec)).ok()?.into()))
}

/// The plan of `dejavu generate --for-checkpoint`.
pub fn plan_for(spec: &str, checkpoint: &[u8]) -> Plan {
    let spec = parse(spec);
    plan_for_snapshot(checkpoint, &spec, compile(&spec).unwrap())
}

/// Judges the events from position `first` on. Gives `None` if one is rejected.
pub fn judge(monitor: &mut impl Monitor, trace: &[Event], first: usize) -> Option<Violations> {
    let (events, mut found) = (monitor.signature().events, Vec::new());
    for (number, event) in (1..).zip(trace).skip(first) {
        let index = events.iter().position(|known| known.name == event.name);
        let values = Vec::from_iter(event.values.iter().map(String::as_str));
        let violations = monitor.step(index, &values, event.time.parse().unwrap()).ok()?;
        found.extend(violations.iter().map(|it| (number, it.property.to_string())));
    }
    Some(found)
}

/// Leaves out the events at which a run would stop.
pub fn without_bad_events(mut trace: Vec<Event>, model: &Interpreter) -> Vec<Event> {
    let (mut monitor, mut now) = (model.restarted(), Time::EARLIEST);
    trace.retain(|event| {
        let time = event.time.parse().unwrap();
        let is_good = time >= now && judge(&mut monitor, std::slice::from_ref(event), 0).is_some();
        now = if is_good { time } else { now };
        is_good
    });
    trace
}

pub fn csv(trace: &[Event]) -> String {
    trace.iter().map(|event| format!("{event}\n")).collect()
}

/// A checkpoint of the start of a trace, and what the rest of the run has to find.
pub struct Resumption {
    pub name: String,
    pub spec: String,
    pub trace: Vec<Event>,
    pub checkpoint: Vec<u8>,
    pub expected: Violations,
}

/// Has `spec.qtl`, `trace.timed.csv` and `checkpoint`.
pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub violations: Violations,
    /// The notes and the summary.
    pub messages: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn check(&self, spec: &str, trace: &str, flags: &str) -> Run {
        self.write("spec.qtl", spec);
        self.monitor(Command::new(DEJAVU).args(["check", "spec.qtl"]), trace, flags)
    }

    /// Runs a monitor with the checkpoint.
    pub fn monitor(&self, command: &mut Command, trace: &str, flags: &str) -> Run {
        self.write("trace.timed.csv", trace);
        self.run(command, &format!("trace.timed.csv --checkpoint checkpoint --format json {flags}"))
    }

    pub fn run(&self, command: &mut Command, arguments: &str) -> Run {
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        let output = command.output().unwrap();
        let violation = |line| {
            let line: serde_json::Value = serde_json::from_str(line).unwrap();
            (line["event_number"].as_u64().unwrap(), line["property"].as_str().unwrap().into())
        };
        Run {
            status: output.status.code().unwrap(),
            violations: str::from_utf8(&output.stdout).unwrap().lines().map(violation).collect(),
            messages: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn gives(self, status: i32, text: &str) -> Self {
        assert!(self.status == status && self.messages.contains(text), "{self:#?}");
        self
    }
}

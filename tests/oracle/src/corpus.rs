//! Tables of specs and traces with known answers.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A row of a `cases.tsv`.
#[derive(Debug)]
pub struct Row {
    pub spec: PathBuf,
    pub trace: Option<PathBuf>,
    pub flags: Vec<String>,
    pub answer: Answer,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    /// An event number for each violation.
    Violations(Vec<usize>),
    BadSpec,
    BadTrace,
}

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in tests/")
}

/// `../shared/corpus`, if that exists. If not, the test says so where the runner does not hide it.
pub fn shared() -> Option<PathBuf> {
    let (shared, thread) = (root().join("../shared/corpus"), std::thread::current());
    if !shared.exists() {
        let test = thread.name().unwrap_or("a test");
        _ = writeln!(
            io::stderr(),
            "skipped: the cases of ../shared/corpus in {test}, as it is absent"
        );
    }
    shared.exists().then_some(shared)
}

/// The project's own cases, and those of `../shared/corpus` where that exists.
pub fn rows() -> Vec<Row> {
    let mut rows = read(&root().join("tests/cases"));
    if let Some(shared) = shared() {
        rows.extend(read(&shared));
        // These have no traces, and only have to compile.
        let files = fs::read_dir(shared.join("tp-dejavu/specs")).into_iter().flatten().flatten();
        for spec in files.map(|file| file.path()) {
            if spec.extension().is_some_and(|extension| extension == "qtl") {
                let answer = Answer::Violations(Vec::new());
                rows.push(Row { spec, trace: None, flags: Vec::new(), answer });
            }
        }
    }
    rows
}

/// The rows of `cases.tsv` in `directory`.
pub fn read(directory: &Path) -> Vec<Row> {
    let table = fs::read_to_string(directory.join("cases.tsv")).expect("cases.tsv is readable");
    let row = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        let number = |text: &str| text.parse().expect("an event number");
        Row {
            spec: directory.join(fields[0]),
            trace: (fields[1] != "-").then(|| directory.join(fields[1])),
            flags: fields[2].split(' ').filter(|flag| *flag != "-").map(str::to_owned).collect(),
            answer: match fields[3] {
                "reject" => Answer::BadSpec,
                "error" => Answer::BadTrace,
                "none" => Answer::Violations(Vec::new()),
                numbers => Answer::Violations(numbers.split(' ').map(number).collect()),
            },
        }
    };
    table.lines().skip(1).map(row).collect()
}

/// The event number and property of each violation in a monitor's text output.
pub fn violations(stdout: &[u8]) -> Vec<(usize, String)> {
    let violation = |line: &str| {
        let rest = line.strip_prefix("*** Property ")?;
        let (property, rest) = rest.split_once(" violated on event number ")?;
        Some((rest.split_once(':')?.0.parse().ok()?, property.to_owned()))
    };
    String::from_utf8_lossy(stdout).lines().filter_map(violation).collect()
}

//! The examples have the violations that their README lists.

use dejavu_oracle::corpus::{root, violations};
use std::fs;
use std::process::Command;

fn listed(readme: &str, example: &str) -> Vec<(usize, String)> {
    let row = |line: &str| {
        let cells: Vec<_> = line.strip_prefix(&format!("| {example} | "))?.split(" | ").collect();
        Some((cells[0].parse().unwrap(), cells[1].replace('`', "")))
    };
    readme.lines().filter_map(row).collect()
}

#[test]
fn each_example_shows_its_violations_and_no_warning() {
    let examples = root().join("examples");
    let readme = fs::read_to_string(examples.join("README.md")).unwrap();
    let mut count = 0;
    for folder in fs::read_dir(examples).unwrap().map(|entry| entry.unwrap().path()) {
        let traces = ["trace.csv", "trace.timed.csv"].map(|name| folder.join(name));
        let Some(trace) = traces.iter().find(|trace| trace.exists()) else { continue };
        let mut check = Command::new(env!("CARGO_BIN_EXE_dejavu"));
        check.arg("check").arg(folder.join("spec.qtl")).arg(trace);
        if folder.join("spec.pqtl").exists() {
            check.arg("--operational").arg(folder.join("spec.pqtl"));
        }
        let output = check.output().unwrap();
        let name = folder.file_name().unwrap().to_str().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{name}");
        assert_eq!(violations(&output.stdout), listed(&readme, name), "{name}");
        assert_eq!(output.status.code(), Some(1), "{name}");
        count += 1;
    }
    assert!(count >= 7);
}

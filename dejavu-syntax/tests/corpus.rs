//! The specs of the shared corpus, where it is present.

use std::fs;
use std::path::{Path, PathBuf};

/// Well formed, but refused by the planner.
const UNGUARDED: &str = "edges/unbounded_comparison.qtl";

fn specs(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { specs(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "qtl")).collect()
}

#[test]
fn only_the_ill_formed_specs_are_rejected() {
    let Some(corpus) = dejavu_oracle::corpus::shared() else { return };
    let cases = fs::read_to_string(corpus.join("cases.tsv")).unwrap();
    let rows = cases.lines().filter(|row| row.contains("\treject\t"));
    let rejected: Vec<_> = rows.filter_map(|row| row.split('\t').next()).collect();
    for path in [specs(&corpus), specs(&corpus.join("../workloads"))].concat() {
        let source = fs::read_to_string(&path).unwrap();
        let parsed = dejavu_syntax::parse(&source);
        let ill_formed = rejected.iter().any(|r| path.ends_with(r)) && !path.ends_with(UNGUARDED);
        let name = path.display().to_string();
        let report = dejavu_syntax::render(&parsed.diagnostics, &name, &source, false);
        assert_eq!(parsed.spec.is_none(), ill_formed, "{name}\n{report}");
    }
}

//! What it costs to keep verdicts, against a plain check of the same trace.

use crate::measure::Outcome;
use crate::table::{Ratio, count, figure, heading, megabytes, ratio, row, seconds};
use crate::workshop::Workshop;
use anyhow::{Error, Result};
use dejavu_benchmarks::Workload;
use std::fs;
use std::path::Path;

/// One with few violations, and one with little else.
const WORKLOADS: [&str; 2] = ["sessions", "firewall"];

/// An option, the file that it takes, and more options.
const VARIANTS: [(&str, &str, &[&str]); 4] = [
    ("--junit", "junit.xml", &[]),
    ("--store", "runs.db", &[]),
    ("--store", "runs.db", &["--store-all"]),
    ("--report", "report.html", &[]),
];

pub fn section(shop: &Workshop) -> Result<()> {
    let events = shop.options.events[0];
    let columns = [
        "Workload and option",
        "Time, s",
        "÷ plain",
        "Memory, MB",
        "Stored verdicts per s",
        "File, MB",
    ];
    heading(&format!("Keeping verdicts, {} events", count(events)), &columns);
    for name in WORKLOADS {
        let workload = Workload::named(name).map_err(Error::msg)?;
        let (spec, trace) =
            (shop.spec(&workload)?, shop.trace(&workload, events, workload.format)?);
        let [plain] = shop.race([Some(shop.check(&spec, &trace.0))])?;
        shop.count_fault(plain);
        row(name, &[seconds(plain), "-".into(), megabytes(plain), "-".into(), "-".into()]);
        for (option, file, more) in VARIANTS {
            let (file, mut check) = (shop.directory.join(file), shop.check(&spec, &trace.0));
            check.0.arg(option).arg(&file).args(more);
            remove(&file);
            // The runs of a race all add to one store.
            let copies = if option == "--store" { shop.options.runs } else { 1 };
            let outcome = shop.race([Some(check)])?[0].checked(plain.answers());
            shop.count_fault(outcome);
            let rate = if option == "--store" { rate(&file, outcome)? } else { None };
            let size = figure(fs::metadata(&file)?.len() as f64 / 1e6 / f64::from(copies));
            let (slowdown, rate) =
                (ratio(Ratio::of(outcome, plain)), rate.map_or("-".into(), count));
            let title = format!("{name}, `{}`", more.first().unwrap_or(&option));
            row(&title, &[seconds(outcome), slowdown, megabytes(outcome), rate, size]);
            remove(&file);
        }
    }
    Ok(())
}

/// Over the whole run, reading and judging included. It says nothing where few are stored.
fn rate(store: &Path, outcome: Outcome) -> Result<Option<usize>> {
    let query = "SELECT sum(violations + satisfied) FROM checks WHERE run_id = 1";
    let stored: f64 = rusqlite::Connection::open(store)?.query_row(query, [], |row| row.get(0))?;
    Ok(outcome
        .usage()
        .filter(|_| stored >= 10_000.0)
        .map(|usage| (stored / usage.seconds) as usize))
}

/// Also the files that SQLite leaves beside a database when a run is killed.
fn remove(file: &Path) {
    for path in [file.into(), file.with_extension("db-wal"), file.with_extension("db-shm")] {
        _ = fs::remove_file(path);
    }
}

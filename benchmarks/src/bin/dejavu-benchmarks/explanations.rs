//! What it costs to explain the last violation of a long trace, next to checking the trace.

use crate::answers::{Answers, Dialect};
use crate::measure::Program;
use crate::table::{Ratio, count, heading, megabytes, ratio, row, seconds};
use crate::workshop::Workshop;
use anyhow::Result;
use dejavu_benchmarks::Group;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

pub fn run(shop: &Workshop) -> Result<()> {
    let events = shop.options.events[0];
    let times = ["Workload", "Event", "`check`, s", "`explain`, s", "÷ `check`"];
    let columns = [&times[..], &["`check`, MB", "`explain`, MB"]].concat();
    heading(&format!("Explaining the last violation in {} events", count(events)), &columns);
    for workload in &shop.workloads(&[Group::Core, Group::Heavy, Group::Wide]) {
        let (spec, trace) = (shop.spec(workload)?, shop.trace(workload, events, workload.format)?);
        let Some((event, violations)) = last_violations(shop, &spec, &trace.0)? else { continue };
        let check = shop.check(&spec, &trace.0);
        let mut explain = Command::new(check.0.get_program());
        explain.arg("explain").arg(&spec).arg(&trace.0).args(["--event", &event.to_string()]);
        let [check, explain] =
            shop.race([Some(check), Some(Program(explain, Dialect::Explain))])?;
        let explain = explain.checked(Some(Answers::at(vec![event; violations])));
        shop.count_fault(explain);
        let times =
            [count(event), seconds(check), seconds(explain), ratio(Ratio::of(explain, check))];
        row(&workload.name, &[&times[..], &[check, explain].map(megabytes)].concat());
    }
    Ok(())
}

/// The last event that violates a property, and how many it violates.
fn last_violations(shop: &Workshop, spec: &Path, trace: &Path) -> Result<Option<(usize, usize)>> {
    let (Program(mut check, _), results) =
        (shop.check(spec, trace), shop.directory.join("results"));
    check.args(["--quiet", "--result-file"]).arg(&results).stdout(Stdio::null()).status()?;
    let mut last = None;
    for line in BufReader::new(File::open(results)?).lines() {
        let event = line?.parse()?;
        let earlier = last.filter(|&(at, _)| at == event).map_or(0, |(_, violations)| violations);
        last = Some((event, earlier + 1));
    }
    Ok(last)
}

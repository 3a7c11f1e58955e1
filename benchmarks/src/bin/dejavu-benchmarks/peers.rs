//! Other monitoring tools. Each is timed on the trace alone, after any compiling that it needs.

use crate::answers::Dialect;
use crate::measure::{Outcome, Program, restrict};
use crate::workshop::{Workshop, home};
use anyhow::{Context, Result};
use dejavu_benchmarks::{Format, Workload};
use std::fs;
use std::path::{self, Path};
use std::process::Command;

/// The CPU time that DejaVu may take to translate a spec, and again to compile its monitor.
const PREPARATION_SECONDS: u64 = 60;

impl Workshop {
    pub fn monpoly(&self, workload: &Workload, events: usize) -> Result<Outcome> {
        let formula = home().join("mfotl").join(workload.spec_name).with_extension("mfotl");
        let Some(monpoly) = self.options.monpoly.as_ref().filter(|_| formula.exists()) else {
            return Ok(Outcome::NotRun);
        };
        let log = self.trace(workload, events, Format::MonPoly)?;
        let mut command = Command::new(monpoly);
        command.arg("-sig").arg(formula.with_extension("sig")).arg("-formula").arg(formula);
        command.arg("-log").arg(&log.0).arg("-nonewlastts");
        self.measure(&mut Program(command, Dialect::MonPoly))
    }

    pub fn original_dejavu(&self, spec: &Path, trace: &Path) -> Result<Outcome> {
        let Some(jar) = &self.options.dejavu_jar else { return Ok(Outcome::NotRun) };
        let directory = self.directory.join("dejavu");
        _ = fs::remove_dir_all(&directory);
        fs::create_dir_all(&directory)?;
        let classes = format!(".:{}", path::absolute(jar)?.display());
        let tool = |name| {
            let mut command = Command::new(name);
            command.current_dir(&directory).args(["-cp", &classes]);
            command
        };
        let (mut translate, mut compile, mut monitor) =
            (tool("java"), tool("scalac"), tool("java"));
        translate.arg("dejavu.Verify").arg(spec);
        compile.args(["-J-Xmx1g", "TraceMonitor.scala"]);
        for mut step in [translate, compile] {
            // DejaVu's parser does not finish on some specs.
            restrict(&mut step, PREPARATION_SECONDS, u64::MAX);
            let output = step.output().with_context(|| format!("cannot start {step:?}"))?;
            if !output.status.success() {
                eprintln!("{step:?}: {:.2000}", String::from_utf8_lossy(&output.stderr));
                return Ok(Outcome::Failed);
            }
        }
        // The rest of the limit is for the virtual machine itself.
        let heap = format!("-Xmx{}m", self.options.memory_limit * 3 / 4);
        monitor.args([&heap, "TraceMonitor"]).arg(trace).arg("20");
        self.measure(&mut Program(monitor, Dialect::DejaVu))
    }
}

//! How long `dejavu lint` takes on each example and workload, and whether it decides everything.

use crate::measure::{self, Usage};
use crate::table::{figure, heading, row};
use crate::workshop::{Workshop, home};
use anyhow::{Result, bail};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn section(shop: &Workshop) -> Result<()> {
    let columns = ["Spec", "2 values, s", "3 values, s", "3 ÷ 2", "Memory, MB", "Undecided"];
    heading("Linting", &columns);
    for (name, spec) in specs()? {
        let ((two, open_at_two), (three, open_at_three)) =
            (lint(shop, &spec, 2)?, lint(shop, &spec, 3)?);
        let undecided = match (open_at_two, open_at_three) {
            (true, _) => "at 2",
            (false, true) => "at 3",
            (false, false) => "none",
        };
        let growth = format!("{}×", figure(three.seconds / two.seconds));
        let (memory, [two, three]) =
            (figure(three.megabytes), [two, three].map(|u| figure(u.seconds)));
        row(&name, &[two, three, growth, memory, undecided.into()]);
    }
    Ok(())
}

fn specs() -> Result<Vec<(String, PathBuf)>> {
    let mut specs = Vec::new();
    for (prefix, folder) in [("examples/", "../examples"), ("", "specs")] {
        for entry in fs::read_dir(home().join(folder))? {
            let path = entry?.path();
            let name = format!("{prefix}{}", path.file_stem().unwrap_or_default().display());
            specs.push((name, if path.is_dir() { path.join("spec.qtl") } else { path }));
        }
    }
    specs.retain(|(_, path)| path.is_file() && path.extension() == Some("qtl".as_ref()));
    specs.sort();
    Ok(specs)
}

/// The fastest run, and whether it left a question undecided.
fn lint(shop: &Workshop, spec: &Path, values: usize) -> Result<(Usage, bool)> {
    let output = shop.directory.join("stdout");
    let mut best = Usage { seconds: f64::INFINITY, megabytes: 0.0 };
    for _ in 0..shop.options.runs {
        let mut command = Command::new(&shop.dejavu);
        command.arg("lint").arg(spec).args(["--values", &values.to_string()]);
        command.stdin(Stdio::null()).stdout(fs::File::create(&output)?);
        match measure::run(&mut command)? {
            (status, _) if !matches!(status.code(), Some(0 | 1 | 3)) => {
                bail!("{command:?}: {status}")
            }
            (_, usage) if usage.seconds < best.seconds => best = usage,
            _ => {}
        }
    }
    Ok((best, fs::read_to_string(output)?.contains("undecided")))
}

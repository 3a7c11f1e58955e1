//! Generated binaries resume what `dejavu check` does.

use crate::random_edits::run_with_edits;
use crate::recorded::{cases, decisive_shapes_of};
use crate::support::{Folder, csv, plan_for};
use dejavu_codegen::emit;
use dejavu_oracle::Scratch;
use std::collections::HashMap;
use std::process::Command;

#[test]
fn generated_monitors_resume_released_checkpoints_and_edited_specs() {
    // Two cases for each shape of relation.
    let mut counts = HashMap::new();
    let mut sample = Vec::from_iter(cases(1).into_iter().map(|(case, _)| case));
    sample.retain(|case| {
        let count = |shape| *counts.entry(shape).and_modify(|count| *count += 1).or_insert(1);
        decisive_shapes_of(case).into_iter().map(count).min().is_some_and(|count| count <= 2)
    });
    sample.extend((0..8).filter_map(run_with_edits));
    let modules = sample.iter().map(|it| emit::monitor(&plan_for(&it.spec, &it.checkpoint)));
    let modules = Vec::from_iter(modules);
    let binary = Scratch::with_driver(env!("CARGO_TARGET_TMPDIR"), "resuming", &modules).build();
    for (module, case) in sample.iter().enumerate() {
        let (folder, mut command) = (Folder::new(), Command::new(&binary));
        folder.write("checkpoint", &case.checkpoint);
        let command = command.env("MONITOR", module.to_string());
        let run = folder.monitor(command, &csv(&case.trace), "--allow-new-properties");
        assert_eq!(run.violations, case.expected, "{}\n{}", run.messages, case.name);
        assert!(run.messages.contains("resuming after"), "{}\n{}", run.messages, case.name);
    }
}

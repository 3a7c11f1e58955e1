//! The sources of the runtime and the driver, cut down to the features that a package has.

use super::manifest::Features;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const SOURCES: &[Source] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

struct Source {
    /// Within the package.
    path: &'static str,
    text: &'static str,
    gates: &'static [Gate],
}

/// A `#[cfg]` attribute. Lines count from 1.
struct Gate {
    /// Without spaces.
    condition: &'static str,
    line: usize,
    /// What the attribute is on, with its comments and attributes.
    code: RangeInclusive<usize>,
    /// The name of that code, if it is a module.
    module: Option<&'static str>,
}

/// The path and the text of each source file under `directory` that `features` need.
pub fn vendored(directory: &str, features: &Features) -> Vec<(&'static str, String)> {
    let sources = SOURCES.iter().filter(|source| Path::new(source.path).starts_with(directory));
    let absent: Vec<_> = sources.clone().flat_map(|it| it.absent_modules(features)).collect();
    let is_needed = |source: &&Source| {
        let module = Path::new(source.path).with_extension("");
        !absent.iter().any(|absent| module.starts_with(absent))
    };
    sources.filter(is_needed).map(|source| (source.path, source.cut(features))).collect()
}

impl Source {
    fn absent_modules(&self, features: &Features) -> impl Iterator<Item = PathBuf> {
        let file = Path::new(self.path);
        let is_root = file.ends_with("lib.rs") || file.ends_with("mod.rs");
        let directory = if is_root { file.with_file_name("") } else { file.with_extension("") };
        let absent = self.gates.iter().filter(|gate| gate.holds(features) == Some(false));
        absent.filter_map(move |gate| Some(directory.join(gate.module?)))
    }

    /// The text without code that is never compiled, and without conditions that always hold.
    fn cut(&self, features: &Features) -> String {
        let is_cut = |line| {
            self.gates.iter().any(|gate| match gate.holds(features) {
                Some(true) => gate.line == line,
                Some(false) => gate.code.contains(&line),
                None => false,
            })
        };
        let mut text = String::new();
        for (line, _) in self.text.lines().zip(1..).filter(|&(_, number)| !is_cut(number)) {
            // A cut leaves behind the blank line that set the code apart.
            if text.ends_with("\n\n") && ["", "}"].contains(&line.trim()) {
                text.pop();
            }
            text.extend([line, "\n"]);
        }
        format!("{}\n", text.trim_end())
    }
}

impl Gate {
    /// `None` if that is left for the compiler to decide.
    fn holds(&self, features: &Features) -> Option<bool> {
        match self.condition.split('"').collect::<Vec<_>>()[..] {
            ["test"] => Some(false),
            ["feature=", name, ""] if !features.present.contains(name) => Some(false),
            ["not(feature=", name, ")"] if !features.present.contains(name) => Some(true),
            _ => None,
        }
    }
}

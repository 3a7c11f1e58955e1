//! A package whose monitor has an operational program in front of it.

use super::{Package, PackageName, marked};

const EXPORT: &str = "
mod operational;

pub use operational::Operational;

/// The monitor behind the program in `spec.pqtl`. It takes raw events, as the binary does.
pub fn pipeline() -> runtime::phase::Pipeline<Operational, Monitor> {
    runtime::phase::Pipeline::new(Operational::default(), Monitor::default())
}
";

/// The C functions would give raw events straight to the monitor, and so wrong verdicts.
const NO_C: &str =
    "compile_error!(\"a monitor with an operational program has no C interface\");\n";

impl Package {
    /// `source` is the program, and `module` the Rust that was generated from it.
    pub fn with_operational(mut self, name: &PackageName, source: &str, module: String) -> Self {
        let library = name.library();
        let main = format!(include_str!("templates/operational.main.rs.in"), library = library);
        let readme = format!(include_str!("templates/operational.md.in"), library = library);
        let replaced = [
            ("src/operational.rs", module),
            ("src/main.rs", main),
            ("src/c.rs", NO_C.into()),
            ("spec.pqtl", source.into()),
        ];
        self.files.retain(|path, _| !path.starts_with("include/"));
        self.files.extend(replaced.map(|(path, text)| (path.into(), marked(path, text))));
        self.files.entry("src/lib.rs".into()).or_default().push_str(EXPORT);
        let text = self.files.entry("README.md".into()).or_default();
        let start = text.find("## Use it from C").unwrap_or(text.len());
        let end = text[start..].find("\n## ").map_or(text.len(), |length| start + length);
        text.replace_range(start..end, &readme);
        *text = text.split_inclusive('\n').filter(|line| !line.contains("`include/`")).collect();
        self
    }
}

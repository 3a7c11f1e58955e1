//! The files of a generated package.

use super::c_interface::{C_LIBRARY_ARGUMENTS, CInterface};
use super::directory::Update;
use super::manifest::{self, DRIVER, Features, RUNTIME};
use super::marker::marked;
use super::name::PackageName;
use super::report::Report;
use super::sources;
use dejavu_planner::Plan;
use dejavu_syntax::Spec;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::path::Path;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The features of the runtime that no plan needs, and that a [`Form::Library`] has on request.
pub const EXTRAS: [&str; 3] = ["snapshot", "c", "phase"];

/// How a package relates to the directories around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workspace {
    /// It is its own workspace, with its own release profile.
    Own,
    /// It is a member of a workspace above it.
    Member,
}

/// How much a package has besides its monitor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// The parts of the runtime that the monitor uses, and these [`EXTRAS`].
    Library(Vec<String>),
    /// Also the binary and the driver, with snapshots and the C interface as features.
    Program,
    /// A program whose runtime is the same for every spec, so that a cache compiles it once.
    Cached,
}

/// A monitor as a Cargo package.
#[derive(Clone, Debug)]
pub struct Package {
    spec: Spec,
    plan: Plan,
    name: PackageName,
    workspace: Workspace,
    form: Form,
    /// The source of an operational program, and the Rust that was generated from it.
    operational: Option<(String, String)>,
}

impl Package {
    /// A package in the form [`Form::Cached`].
    pub fn new(spec: &Spec, plan: &Plan, name: &PackageName, workspace: Workspace) -> Self {
        let (spec, plan, name) = (spec.clone(), plan.clone(), name.clone());
        Self { spec, plan, name, workspace, form: Form::Cached, operational: None }
    }

    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// `source` is the program, and `module` the Rust that was generated from it.
    pub fn with_operational(self, source: &str, module: String) -> Self {
        Self { operational: Some((source.into(), module)), ..self }
    }

    /// Works out what would bring `directory` up to date, and changes nothing yet.
    pub fn update(&self, directory: &Path) -> Result<Update, Report> {
        Update::new(&self.files(), directory)
    }

    fn features(&self) -> Features {
        let (is_cached, is_operational) = (self.form == Form::Cached, self.operational.is_some());
        let (mut default, optional) = match &self.form {
            Form::Library(extras) => (extras.iter().map(String::as_str).collect(), &[][..]),
            Form::Program | Form::Cached => (vec!["phase"], &["snapshot", "c"][..]),
        };
        default.extend((is_cached || self.plan.has_sets()).then_some("sets"));
        default.extend((is_cached || is_operational).then_some("operational"));
        Features::new(&default, optional)
    }

    /// Whether the package has the binary (`cli`), an operational program or a feature of the runtime.
    fn has(&self, part: &str, features: &Features) -> bool {
        match part {
            "cli" => !matches!(self.form, Form::Library(_)),
            "operational" => self.operational.is_some(),
            // The C functions would give raw events straight to the monitor, and so wrong verdicts.
            "c" if self.operational.is_some() => false,
            feature => features.present.contains(feature),
        }
    }

    fn files(&self) -> BTreeMap<String, String> {
        let (Self { spec, plan, name, .. }, features) = (self, self.features());
        let has = |part: &str| self.has(part, &features);
        let (library, header) = (name.library(), format!("include/{}", name.header()));
        let root = format!(
            include_str!("templates/Cargo.toml.in"),
            name = name,
            library = library,
            version = VERSION,
        );
        let properties = spec.properties.iter().map(|it| format!("//! - `{}`\n", it.name)).join("");
        let lib = format!(include_str!("templates/lib.rs.in"), properties = properties);
        let mut files = vec![
            ("Cargo.toml", manifest::root(&select(&root, has), self.workspace == Workspace::Own)),
            ("runtime/Cargo.toml", RUNTIME.vendored(&name.to_string(), &library, &features)),
            ("src/lib.rs", select(&lib, has)),
            ("src/monitor.rs", crate::emit::monitor(plan)),
            ("rustfmt.toml", "disable_all_formatting = true\n".into()),
            ("README.md", select(&self.readme(has("cli")), has)),
            ("ast.dot", crate::dot::render(spec)),
            ("spec.qtl", spec.source.clone()),
            ("LICENSE-MIT", include_str!("../../../LICENSE-MIT").into()),
            ("LICENSE-APACHE", include_str!("../../../LICENSE-APACHE").into()),
        ];
        files.extend(sources::vendored("runtime", &features));
        if has("cli") {
            let main = format!(include_str!("templates/main.rs.in"), library = library);
            let manifest = DRIVER.vendored(&name.to_string(), &library, &features);
            files.extend([("src/main.rs", select(&main, has)), ("driver/Cargo.toml", manifest)]);
            files.extend(sources::vendored("driver", &features));
        }
        if has("c") {
            let c = CInterface::new(&plan.signature, name);
            files.extend([("src/c.rs", c.exports(&spec.source)), (&header, c.header())]);
        }
        if let Some((source, module)) = self.operational.clone() {
            files.extend([("spec.pqtl", source), ("src/operational.rs", module)]);
        }
        files.into_iter().map(|(path, text)| (path.into(), marked(path, text))).collect()
    }

    fn readme(&self, has_features: bool) -> String {
        let Self { spec, name, .. } = self;
        let mut arguments =
            C_LIBRARY_ARGUMENTS.iter().filter(|it| has_features || !it.contains("features"));
        format!(
            include_str!("templates/README.md.in"),
            name = name,
            library = name.library(),
            header = name.header(),
            version = VERSION,
            c_library_arguments = arguments.join(" "),
            events = spec.events.iter().map(|event| format!("- `{event}`\n")).join(""),
            properties = spec.properties.iter().map(|it| format!("- `{}`\n", it.name)).join(""),
        )
    }
}

/// Keeps the lines of a template that apply. One that starts with `?a,!b ` needs `a`, and no `b`.
fn select(template: &str, has: impl Fn(&str) -> bool) -> String {
    let holds = |condition: &str| condition.strip_prefix('!').map_or(has(condition), |it| !has(it));
    let lines = template.lines().filter_map(|line| {
        let Some(line) = line.strip_prefix('?') else { return Some(line) };
        let (conditions, text) = line.split_once(' ').unwrap_or((line, ""));
        conditions.split(',').all(holds).then_some(text)
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

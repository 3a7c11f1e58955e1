//! The package's manifests, derived from this project's own.

use itertools::Itertools;
use std::collections::BTreeSet;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

const WORKSPACE: &str = include_str!("../../../Cargo.toml");

/// A crate that travels inside the package.
#[derive(Clone, Copy)]
pub struct Part {
    directory: &'static str,
    manifest: &'static str,
}

pub const RUNTIME: Part =
    Part { directory: "runtime", manifest: include_str!("../../../dejavu-runtime/Cargo.toml") };
pub const DRIVER: Part =
    Part { directory: "driver", manifest: include_str!("../../../dejavu-driver/Cargo.toml") };

/// Completes the package's own manifest. As its own workspace, it also gets the release profile.
pub fn root(template: &str, is_workspace: bool) -> String {
    let mut manifest = parse(template);
    inherit_package(&mut manifest);
    if is_workspace {
        let profile = &parse(WORKSPACE)["profile"]["release"];
        format!("{manifest}\n[workspace]\n\n[profile.release]\n{profile}")
    } else {
        manifest.to_string()
    }
}

/// The features of the runtime that a package has. The others go, with their dependencies.
pub struct Features {
    pub present: BTreeSet<String>,
    default: Array,
}

impl Features {
    /// The `default` features are on, and the `optional` ones are for the package's user to turn on.
    pub fn new(default: &[&str], optional: &[&str]) -> Self {
        let (manifest, mut present) = (parse(RUNTIME.manifest), BTreeSet::new());
        let mut pending = Vec::from_iter(default.iter().chain(optional).copied());
        while let Some(feature) = pending.pop() {
            if let Some(implied) = manifest["features"].get(feature) {
                pending.extend(strings(implied));
                present.insert(feature.into());
            }
        }
        Self { present, default: default.iter().copied().sorted().dedup().collect() }
    }

    fn prune(&self, manifest: &mut Table) {
        let Some(table) = manifest.get_mut("features").and_then(Item::as_table_mut) else { return };
        table["default"] = value(self.default.clone());
        table.retain(|name, _| name == "default" || self.present.contains(name));
        let entries = table.iter().flat_map(|(_, entries)| strings(entries));
        let used: Vec<String> =
            entries.filter_map(|entry| Some(entry.strip_prefix("dep:")?.into())).collect();
        if let Some(dependencies) = manifest["dependencies"].as_table_mut() {
            dependencies
                .retain(|name, item| item.get("optional").is_none() || used.contains(&name.into()));
        }
    }
}

impl Part {
    /// Its manifest inside the package `name`, whose library is `library`.
    pub fn vendored(self, name: &str, library: &str, features: &Features) -> String {
        let mut manifest = parse(self.manifest);
        inherit_package(&mut manifest);
        manifest["package"]["name"] = value(format!("{name}-{}", self.directory));
        for_each_platform(&mut manifest, |platform| {
            platform.remove("dev-dependencies");
            let dependencies = platform.get_mut("dependencies").and_then(Item::as_table_mut);
            dependencies.into_iter().for_each(|table| inherit_dependencies(table, name));
        });
        features.prune(&mut manifest);
        let target = manifest.entry("lib").or_insert(toml_edit::table());
        target["name"] = value(format!("{library}_{}", self.directory));
        // The examples in its docs use the crate's original name.
        target["doctest"] = value(false);
        manifest.to_string()
    }
}

fn strings(array: &Item) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(|entry| entry.as_str())
}

/// The names of the crates that the runtime and the driver use directly.
pub fn dependencies() -> Vec<String> {
    let mut names = Vec::new();
    for part in [RUNTIME, DRIVER] {
        for_each_platform(&mut parse(part.manifest), |platform| {
            let tables = platform.get("dependencies").and_then(Item::as_table);
            names.extend(tables.into_iter().flatten().map(|(name, _)| name.to_owned()));
        });
    }
    names
}

fn parse(manifest: &str) -> DocumentMut {
    manifest.parse().expect("our own manifests are valid TOML")
}

/// Visits the top level, and each `[target.…]` table.
fn for_each_platform(manifest: &mut Table, mut visit: impl FnMut(&mut Table)) {
    visit(manifest);
    if let Some(targets) = manifest.get_mut("target").and_then(Item::as_table_mut) {
        targets.iter_mut().filter_map(|(_, target)| target.as_table_mut()).for_each(visit);
    }
}

/// Replaces the entries that say `workspace = true`.
fn inherit(table: &mut Table, resolve: impl Fn(&str, &Item) -> Item) {
    for (mut key, item) in table.iter_mut().filter(|(_, item)| item.get("workspace").is_some()) {
        *item = resolve(key.get(), item);
        key.fmt();
    }
}

fn inherit_package(manifest: &mut DocumentMut) {
    let ours = parse(WORKSPACE);
    if let Some(package) = manifest["package"].as_table_mut() {
        inherit(package, |key, _| ours["workspace"]["package"][key].clone());
    }
}

/// The only inherited dependencies are the other parts of the package `name`.
fn inherit_dependencies(dependencies: &mut Table, name: &str) {
    inherit(dependencies, |key, local| {
        let directory = key.trim_start_matches("dejavu-");
        let (package, path) = (format!("{name}-{directory}"), format!("../{directory}"));
        let mut fields = InlineTable::from_iter([("package", package), ("path", path)]);
        let features = local.get("features").and_then(Item::as_value);
        fields.extend(features.map(|features| ("features", features.clone())));
        fields.fmt();
        value(fields)
    });
}

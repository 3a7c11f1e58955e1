//! The package's three manifests, derived from this project's own.

use super::{PackageName, VERSION, Workspace};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, value};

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

pub fn root(name: &PackageName, workspace: Workspace) -> String {
    let ours = parse(WORKSPACE);
    let mut manifest = parse(&format!(
        include_str!("templates/Cargo.toml.in"),
        name = name,
        library = name.library(),
        version = VERSION,
    ));
    inherit_package(&mut manifest, &ours);
    match workspace {
        Workspace::Own => {
            format!("{manifest}\n[workspace]\n\n[profile.release]\n{}", ours["profile"]["release"])
        }
        Workspace::Member => manifest.to_string(),
    }
}

pub fn vendored(name: &PackageName, part: Part) -> String {
    let ours = parse(WORKSPACE);
    let mut manifest = parse(part.manifest);
    inherit_package(&mut manifest, &ours);
    manifest["package"]["name"] = value(format!("{name}-{}", part.directory));
    manifest["package"]["publish"] = value(false);
    for targets in ["test", "bench", "example"] {
        manifest.remove(targets);
    }
    if manifest.get("lints").is_some_and(is_inherited) {
        manifest["lints"] = ours["workspace"]["lints"].clone();
    }
    for_each_platform(&mut manifest, |platform| {
        platform.remove("dev-dependencies");
        let dependencies = platform.get_mut("dependencies").and_then(Item::as_table_mut);
        dependencies.into_iter().for_each(|table| inherit_dependencies(table, &ours, name));
    });
    let library = manifest.entry("lib").or_insert(toml_edit::table());
    library["name"] = value(format!("{}_{}", name.library(), part.directory));
    // The examples in its docs use the crate's original name.
    library["doctest"] = value(false);
    manifest.to_string()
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

fn is_inherited(item: &Item) -> bool {
    item.get("workspace").is_some()
}

/// Replaces the entries that say `workspace = true`.
fn inherit(table: &mut Table, resolve: impl Fn(&str, &Item) -> Item) {
    for (mut key, item) in table.iter_mut().filter(|(_, item)| is_inherited(item)) {
        *item = resolve(key.get(), item);
        key.fmt();
    }
}

fn inherit_package(manifest: &mut DocumentMut, ours: &DocumentMut) {
    if let Some(package) = manifest["package"].as_table_mut() {
        inherit(package, |key, _| ours["workspace"]["package"][key].clone());
    }
}

fn inherit_dependencies(dependencies: &mut Table, ours: &DocumentMut, name: &PackageName) {
    inherit(dependencies, |key, local| {
        let shared = &ours["workspace"]["dependencies"][key];
        let mut merged = InlineTable::new();
        if let Some(directory) = key.strip_prefix("dejavu-") {
            merged.insert("package", format!("{name}-{directory}").into());
            merged.insert("path", format!("../{directory}").into());
        } else if let Some(version) = shared.as_str() {
            merged.insert("version", version.into());
        }
        let tables = [shared, local].into_iter().filter_map(Item::as_table_like);
        let fields = tables.flat_map(TableLike::iter);
        for (field, item) in fields.filter(|(field, _)| !["workspace", "path"].contains(field)) {
            match (merged.get_mut(field).and_then(|known| known.as_array_mut()), item.as_array()) {
                (Some(features), Some(more)) => features.extend(more.iter().cloned()),
                _ => merged.extend(item.as_value().map(|value| (field, value.clone()))),
            }
        }
        merged.fmt();
        value(merged)
    });
}

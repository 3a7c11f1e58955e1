//! Embeds the sources of the runtime and the driver, without their tests, for generated packages.

use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut table = Vec::new();
    for part in ["runtime", "driver"] {
        let sources = PathBuf::from(format!("../dejavu-{part}/src"));
        println!("cargo::rerun-if-changed={}", sources.display());
        for (path, text) in read_sources(&sources)? {
            let path = path.strip_prefix(&sources)?.to_string_lossy().replace('\\', "/");
            table.push((format!("{part}/src/{path}"), text));
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("vendored.rs"), format!("&{table:?}"))?)
}

fn read_sources(directory: &Path) -> Result<Vec<(PathBuf, String)>, Box<dyn Error>> {
    let (mut files, mut test_modules) = (Vec::new(), Vec::new());
    let entries = WalkDir::new(directory).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_editor_file(&entry.file_name().to_string_lossy()))
    {
        let path = entry?.into_path();
        if path.is_dir() {
            continue;
        }
        let mut text = fs::read_to_string(&path)?.replace("\r\n", "\n");
        if path.extension().is_some_and(|extension| extension == "rs") {
            let modules = remove_tests(&mut text);
            test_modules.extend(modules.iter().map(|name| module_directory(&path).join(name)));
        }
        files.push((path, text));
    }
    files.retain(|(path, _)| !test_modules.iter().any(|m| path.with_extension("").starts_with(m)));
    Ok(files)
}

fn is_editor_file(name: &str) -> bool {
    name.starts_with(['.', '#']) || name.ends_with('~')
}

/// Where the submodules of `file` are.
fn module_directory(file: &Path) -> PathBuf {
    let is_root = file.ends_with("lib.rs") || file.ends_with("mod.rs");
    if is_root { file.with_file_name("") } else { file.with_extension("") }
}

/// Cuts out the `#[cfg(test)]` modules, and returns their names.
fn remove_tests(text: &mut String) -> Vec<String> {
    let mut modules = TestModules(Vec::new());
    // rustc reports a syntax error better, when it compiles that crate.
    if let Ok(file) = syn::parse_file(text) {
        modules.visit_file(&file);
    }
    for (_, range) in modules.0.iter().rev() {
        text.replace_range(text[..range.start].trim_end().len()..range.end, "");
    }
    modules.0.into_iter().map(|(name, _)| name).collect()
}

struct TestModules(Vec<(String, Range<usize>)>);

impl Visit<'_> for TestModules {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let mut lists =
            module.attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
        if lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test") {
            self.0.push((module.ident.to_string(), module.span().byte_range()));
        } else {
            visit::visit_item_mod(self, module);
        }
    }
}

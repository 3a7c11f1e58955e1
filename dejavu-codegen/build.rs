//! Embeds the sources of the runtime and the driver, and the places of their `#[cfg]` attributes.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut table = String::new();
    for part in ["runtime", "driver"] {
        let sources = PathBuf::from(format!("../dejavu-{part}/src"));
        println!("cargo::rerun-if-changed={}", sources.display());
        let entries = WalkDir::new(&sources).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|it| !is_editor_file(&it.file_name().to_string_lossy())) {
            let file = entry?.into_path();
            if file.is_file() {
                let path = file.strip_prefix(&sources)?.to_string_lossy().replace('\\', "/");
                let path = format!("{part}/src/{path}");
                let text = fs::read_to_string(&file)?.replace("\r\n", "\n");
                let gates = gates(&text);
                write!(table, "Source {{ path: {path:?}, text: {text:?}, gates: &[{gates}] }},")?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sources.rs"), format!("&[{table}]"))?)
}

fn is_editor_file(name: &str) -> bool {
    name.starts_with(['.', '#']) || name.ends_with('~')
}

/// A `Gate` for each `#[cfg]` in `text`, as Rust.
fn gates(text: &str) -> String {
    let mut finder = GateFinder::default();
    // rustc reports a syntax error better, when it compiles that crate.
    if let Ok(file) = syn::parse_file(text) {
        finder.visit_file(&file);
    }
    finder.gates
}

#[derive(Default)]
struct GateFinder {
    gates: String,
    /// The first and the last line of the code whose attributes come next.
    lines: (usize, usize),
    module: Option<String>,
}

macro_rules! gated {
    ($($method:ident: $node:ident),*) => {$(
        fn $method(&mut self, node: &syn::$node) {
            (self.lines, self.module) = ((node.span().start().line, node.span().end().line), None);
            visit::$method(self, node);
        }
    )*};
}

impl Visit<'_> for GateFinder {
    gated!(visit_item: Item, visit_impl_item: ImplItem, visit_trait_item: TraitItem);
    gated!(visit_field: Field, visit_variant: Variant);
    gated!(visit_stmt: Stmt, visit_arm: Arm, visit_field_value: FieldValue);

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.module = Some(module.ident.to_string());
        visit::visit_item_mod(self, module);
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        if list.path.is_ident("cfg") {
            let condition = list.tokens.to_string().replace(' ', "");
            let (line, (first, last), module) =
                (list.span().start().line, self.lines, &self.module);
            self.gates += &format!(
                "Gate {{ condition: {condition:?}, line: {line}, code: {first}..={last}, module: {module:?} }},"
            );
        }
    }
}

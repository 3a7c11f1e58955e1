//! Names that work as a package, a library and a binary on every platform.

use super::manifest;
use dejavu_planner::RUST_KEYWORDS;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

const LONGEST: usize = 48;

/// Names that cannot be used, by the reason why.
const RESERVED: [(&str, &str); 5] = [
    ("it is a Rust keyword", RUST_KEYWORDS),
    ("Rust has a built-in crate of that name", "alloc core proc_macro std test"),
    ("Cargo has a build directory of that name", "build deps examples incremental"),
    (
        "Windows does not allow it as a file name",
        "aux con nul prn com1 com2 com3 com4 com5 com6 com7 com8 com9 \
         lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9",
    ),
    (
        "it would be mistaken for dejavu's own crates, or for unrelated ones on crates.io",
        "dejavu dejavu_codegen dejavu_driver dejavu_runtime dejavu_syntax",
    ),
];

/// Libraries that compilers link by name. Under `-L`, a monitor's library would hide one of these.
const SYSTEM_LIBRARIES: &str = "atomic c dl gcc gcc_eh gcc_s kernel32 m msvcrt ntdll pthread rt system unwind userenv util ws2_32";

/// The name of a generated package and of its binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageName(String);

impl PackageName {
    /// The valid name that is closest to the stem of the spec's file name.
    pub fn after_file(spec: &Path) -> Self {
        Self::closest(&spec.file_stem().unwrap_or_default().to_string_lossy())
    }

    fn closest(text: &str) -> Self {
        let words = words(text, |c| c.is_ascii_alphanumeric() || c == '_').join("-");
        let stem = &words[..words.len().min(LONGEST - "monitor-".len())];
        let suffixed = format!("{stem}-monitor");
        let prefixed = format!("monitor-{stem}");
        let valid = [stem, &suffixed, prefixed.trim_end_matches('-')]
            .map(|name| objection(name).is_none().then(|| name.to_owned()));
        Self(valid.into_iter().flatten().next().unwrap_or_else(|| "monitor".into()))
    }

    /// The name of the library, in Rust code and as a file.
    pub fn library(&self) -> String {
        self.avoiding(SYSTEM_LIBRARIES)
    }

    /// The file name of the C header.
    pub(super) fn header(&self) -> String {
        self.avoiding(include_str!("system_headers.txt")) + ".h"
    }

    /// What the names in the C header start with.
    pub(super) fn prefix(&self) -> String {
        identifier(&self.0)
    }

    /// `taken` has names between white space, and comment lines that start with `#`.
    fn avoiding(&self, taken: &str) -> String {
        let (name, lines) = (self.prefix(), taken.lines().filter(|line| !line.starts_with('#')));
        let is_taken = lines.flat_map(str::split_whitespace).any(|other| other == name);
        if is_taken { name + "_monitor" } else { name }
    }
}

impl FromStr for PackageName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match objection(name) {
            None => Ok(Self(name.into())),
            Some(reason) => Err(format!("{reason}; try `{}`", Self::closest(name))),
        }
    }
}

impl fmt::Display for PackageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn words(text: &str, belongs: impl Fn(char) -> bool) -> Vec<&str> {
    text.split(|c| !belongs(c)).filter(|word| !word.is_empty()).collect()
}

fn identifier(name: &str) -> String {
    words(name, |c| c.is_ascii_alphanumeric()).join("_").to_ascii_lowercase()
}

fn objection(name: &str) -> Option<String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let library = identifier(name);
    let reserved = RESERVED.iter().find(|(_, names)| names.split(' ').any(|word| word == library));
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(allowed) {
        Some("a name is an ASCII letter, and then letters, digits, `-` and `_`".into())
    } else if name.len() > LONGEST {
        Some(format!("a name has at most {LONGEST} characters"))
    } else if let Some((reason, _)) = reserved {
        Some((*reason).into())
    } else if manifest::dependencies().iter().any(|other| identifier(other) == library) {
        Some("the monitor depends on a crate of that name".into())
    } else {
        None
    }
}

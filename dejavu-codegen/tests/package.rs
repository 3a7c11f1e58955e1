//! Generated packages as files: names, contents, and what regenerating may touch.

use dejavu_codegen::package::{Form, Package, PackageName, Report, Workspace};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;

const SPEC: &str = "prop opened : Forall f . close(f) -> P open(f)\n";
const OTHER: &str = "prop opened : Forall f . close(f) -> @ P open(f)\n";

fn package(source: &str) -> Package {
    let spec = dejavu_syntax::parse(source).spec.unwrap();
    Package::new(
        &spec,
        &dejavu_planner::compile(&spec).unwrap(),
        &"files".parse().unwrap(),
        Workspace::Own,
    )
}

struct Directory(TempDir);

impl Directory {
    fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn generated() -> Self {
        let directory = Self::empty();
        directory.generate(SPEC).unwrap();
        directory
    }

    fn generate(&self, source: &str) -> Result<(), Report> {
        package(source).update(self.0.path())?.apply()
    }

    fn stale(&self, source: &str) -> String {
        package(source).update(self.0.path()).unwrap().stale().join(" ")
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn record(&self, file: &str, text: &str) {
        let line = format!("{:08x} {file}\n", crc32fast::hash(text.as_bytes()));
        self.write(".dejavu-files", &(self.read(".dejavu-files") + &line));
    }
}

#[test]
fn only_changed_files_are_written() {
    let directory = Directory::generated();
    assert_eq!(directory.stale(SPEC), "");
    assert_eq!(directory.stale(OTHER), "ast.dot spec.qtl src/c.rs src/monitor.rs .dejavu-files");
    for file in ["spec.qtl", "Cargo.toml", ".dejavu-files"] {
        directory.write(file, &directory.read(file).replace('\n', "\r\n"));
    }
    assert_eq!(directory.stale(SPEC), "");
    directory.generate(OTHER).unwrap();
    assert_eq!(directory.read("spec.qtl"), OTHER);
}

#[test]
fn nothing_is_written_if_a_foreign_file_is_in_the_way() {
    for file in ["src/main.rs", "spec.qtl", ".dejavu-files", "runtime", "README.md/notes"] {
        let directory = Directory::empty();
        directory.write(file, "mine");
        directory.generate(SPEC).unwrap_err();
        assert_eq!(directory.read(file), "mine");
        assert_eq!(fs::read_dir(directory.0.path()).unwrap().count(), 1, "{file}");
    }
}

#[test]
fn a_spec_that_was_there_first_stays_its_authors() {
    let directory = Directory::empty();
    directory.write("spec.qtl", SPEC);
    directory.generate(SPEC).unwrap();
    assert_eq!(directory.stale(SPEC), "");
    assert!(directory.generate(OTHER).unwrap_err().to_string().contains("`spec.qtl`"));
    directory.write("spec.qtl", OTHER);
    directory.generate(OTHER).unwrap();
}

#[test]
fn edits_to_a_generated_file_are_kept_beside_it() {
    let directory = Directory::generated();
    let original = directory.read("src/main.rs");
    directory.write("src/main.rs", &format!("{original}// mine\n"));
    assert_eq!(directory.stale(SPEC), "src/main.rs");
    directory.generate(SPEC).unwrap();
    assert_eq!(directory.read("src/main.rs"), original);
    directory.write("src/main.rs", &format!("{original}// again\n"));
    directory.generate(SPEC).unwrap_err();
    assert!(directory.read("src/main.rs.edited").ends_with("// mine\n"));
}

#[test]
fn only_unedited_files_of_an_earlier_generation_are_removed() {
    let (directory, elsewhere) = (Directory::generated(), Directory::empty());
    for file in ["old/unedited.rs", "edited.rs", elsewhere.path("outside").to_str().unwrap()] {
        directory.write(file, "old\n");
        directory.record(file, "old\n");
    }
    directory.write("edited.rs", "mine\n");
    directory.write("src/bin/copy.rs", &directory.read("src/main.rs"));
    directory.generate(SPEC).unwrap();
    assert!(!directory.path("old").exists());
    assert!(directory.path("edited.rs").exists() && directory.path("src/bin/copy.rs").exists());
    assert!(elsewhere.path("outside").exists());
}

#[test]
fn a_library_and_a_program_replace_each_other_and_nothing_of_the_users() {
    let library = package(SPEC).with_form(Form::Library(Vec::new()));
    let (directory, fresh) = (Directory::generated(), Directory::empty());
    let program = files(directory.0.path());
    directory.write("driver/notes.txt", "mine");
    directory.write("src/main.rs", &format!("{}// mine\n", directory.read("src/main.rs")));
    let mine = ["driver/notes.txt", "src/main.rs.edited"].map(PathBuf::from);
    for directory in [&directory, &fresh] {
        library.update(directory.0.path()).unwrap().apply().unwrap();
    }
    assert_eq!(files(directory.0.path()), &files(fresh.0.path()) | &mine.clone().into());
    assert!(!directory.path("include").exists() && !directory.path("driver/src").exists());
    directory.generate(SPEC).unwrap();
    assert_eq!(files(directory.0.path()), &program | &mine.into());
    assert!(directory.read("src/main.rs.edited").ends_with("// mine\n"));
}

fn files(directory: &Path) -> BTreeSet<PathBuf> {
    let paths = WalkDir::new(directory).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|it| it.is_file()).map(|it| it.strip_prefix(directory).unwrap().into()).collect()
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let (directory, elsewhere) = (Directory::empty(), Directory::empty());
    std::os::unix::fs::symlink(elsewhere.path("new"), directory.path("ast.dot")).unwrap();
    directory.generate(SPEC).unwrap_err();
    assert!(!elsewhere.path("new").exists());
}

#[test]
fn the_vendored_crates_stand_alone() {
    let directory = Directory::generated();
    for part in ["runtime", "driver"] {
        let manifest = directory.read(&format!("{part}/Cargo.toml"));
        assert!(manifest.contains(&format!("name = \"files-{part}\"")), "{manifest}");
        assert!(!manifest.contains("workspace") && !manifest.contains("dev-dep"), "{manifest}");
        for line in manifest.lines().filter(|line| line.starts_with("dejavu")) {
            assert!(line.contains(r#"package = "files-runtime", path = "../runtime""#), "{line}");
        }
    }
    let record = directory.read(".dejavu-files");
    for (_, file) in record.lines().skip(1).filter_map(|line| line.split_once(' ')) {
        assert!(!directory.read(file).contains("#[test]"), "{file}");
    }
}

#[test]
fn any_file_name_gives_a_valid_package_name() {
    let long = "x".repeat(300);
    for (file, expected) in [
        ("specs/Lock_Order.qtl", "Lock_Order"),
        ("my spec (2).v1.qtl", "my-spec-2-v1"),
        ("test.qtl", "test-monitor"),
        ("Match.qtl", "Match-monitor"),
        ("dejavu.qtl", "dejavu-monitor"),
        ("foldhash.qtl", "foldhash-monitor"),
        ("1st.qtl", "monitor-1st"),
        ("規則.qtl", "monitor"),
        (&long, &long[..40]),
    ] {
        assert_eq!(PackageName::after_file(Path::new(file)), expected.parse().unwrap());
    }
}

#[test]
fn a_name_that_would_not_build_is_refused() {
    for name in
        ["", "1st", "a b", "a\"", "core", "self", "deps", "NUL", "dejavu_runtime", "foldhash"]
    {
        assert!(name.parse::<PackageName>().unwrap_err().contains("; try `"), "{name}");
    }
}

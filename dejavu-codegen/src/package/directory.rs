//! Brings a directory up to date with a package, without losing anything that a person wrote.

use super::Report;
use super::marker::{MARKER, has_marker};
use dejavu_syntax::Diagnostic;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// Lists the files that the last generation wrote, each with a checksum.
const RECORD: &str = ".dejavu-files";

/// One step of an [`Update`]. Paths are relative to the directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Write {
        path: String,
        text: String,
    },
    /// Moves a generated file that someone has edited out of the way.
    Keep {
        path: String,
        backup: String,
    },
    /// Removes a file that only an earlier generation wrote.
    Remove {
        path: String,
    },
}

/// The changes that would bring a directory up to date.
#[derive(Clone, Debug)]
pub struct Update {
    directory: PathBuf,
    changes: Vec<Change>,
    /// The files in the way.
    conflicts: Vec<String>,
}

/// What is at a path.
#[derive(PartialEq)]
enum Entry {
    Missing,
    /// With line ends as generated, since Git may have changed them.
    Text(String),
    /// A directory, a link or binary data.
    Other,
}

impl Update {
    pub(super) fn new(files: &BTreeMap<String, String>, directory: &Path) -> Result<Self, Report> {
        let mut update =
            Self { directory: directory.into(), changes: Vec::new(), conflicts: Vec::new() };
        let old_record = update.read(RECORD)?;
        let recorded = old_record.checksums();
        let mut record = format!("# {MARKER}: the files that it may replace or remove.\n");
        for (path, text) in files {
            if update.plan_file(path, text, recorded.get(path.as_str()).copied())? {
                record += &format!("{:08x} {path}\n", checksum(text));
            }
        }
        for (&path, &sum) in recorded.iter().filter(|(path, _)| !files.contains_key(**path)) {
            match update.read(path)? {
                Entry::Text(old) if checksum(&old) == sum => {
                    update.changes.push(Change::Remove { path: path.into() });
                }
                // Left in place, an edited `src/main.rs` would still be compiled.
                Entry::Text(old) if has_marker(&old) => update.keep(path)?,
                _ => {}
            }
        }
        match old_record {
            Entry::Text(old) if old == record => {}
            Entry::Text(old) if has_marker(&old) => update.write(RECORD, &record),
            Entry::Missing => update.write(RECORD, &record),
            _ => update.conflicts.push(RECORD.into()),
        }
        Ok(update)
    }

    /// Returns whether the file will be the generator's. It is not if it merely has the right text,
    /// as the user's own `spec.qtl` may.
    fn plan_file(&mut self, path: &str, text: &str, recorded: Option<u32>) -> Result<bool, Report> {
        match self.read(path)? {
            Entry::Missing => self.write(path, text),
            Entry::Text(old) if old == unix_lines(text) => {
                return Ok(has_marker(text) || recorded == Some(checksum(text)));
            }
            Entry::Text(old) if recorded == Some(checksum(&old)) => self.write(path, text),
            Entry::Text(old) if has_marker(&old) => {
                self.keep(path)?;
                self.write(path, text);
            }
            _ => self.conflicts.push(path.into()),
        }
        Ok(true)
    }

    fn keep(&mut self, path: &str) -> Result<(), Report> {
        let backup = format!("{path}.edited");
        if self.read(&backup)? != Entry::Missing {
            self.conflicts.push(backup.clone());
        }
        self.changes.push(Change::Keep { path: path.into(), backup });
        Ok(())
    }

    fn write(&mut self, path: &str, text: &str) {
        self.changes.push(Change::Write { path: path.into(), text: text.into() });
    }

    fn read(&self, path: &str) -> Result<Entry, Report> {
        let path = self.directory.join(path);
        Entry::at(&path).map_err(Report::io("read the output directory", &path))
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The paths that differ from the package.
    pub fn stale(&self) -> Vec<&str> {
        let changed = self.changes.iter().map(Change::path).dedup();
        changed.chain(self.conflicts.iter().map(String::as_str)).collect()
    }

    /// Makes the changes, or none of them if a file is in the way.
    pub fn apply(&self) -> Result<(), Report> {
        if !self.conflicts.is_empty() {
            let files = self.conflicts.join("`, `");
            let error = Diagnostic::error(format!(
                "would overwrite what dejavu did not generate: `{files}`"
            ))
            .hint("nothing was written; move what is in the way, or choose another directory");
            return Err(Report::about(&self.directory, error));
        }
        self.changes.iter().try_for_each(|change| {
            let file = self.directory.join(change.path());
            self.make(change, &file).map_err(Report::io("update the output directory", &file))
        })
    }

    fn make(&self, change: &Change, file: &Path) -> io::Result<()> {
        match change {
            Change::Write { text, .. } => {
                file.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::write(file, text)
            }
            Change::Keep { backup, .. } => fs::rename(file, self.directory.join(backup)),
            Change::Remove { .. } => {
                fs::remove_file(file)?;
                // Only an empty directory can be removed.
                let mut parents = file.ancestors().skip(1).take_while(|p| *p != self.directory);
                parents.all(|parent| fs::remove_dir(parent).is_ok());
                Ok(())
            }
        }
    }
}

impl Change {
    fn path(&self) -> &str {
        let (Self::Write { path, .. } | Self::Keep { path, .. } | Self::Remove { path }) = self;
        path
    }
}

impl Entry {
    fn at(path: &Path) -> io::Result<Self> {
        match fs::symlink_metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::Missing),
            Err(error) => Err(error),
            Ok(metadata) if !metadata.is_file() => Ok(Self::Other),
            Ok(_) => {
                let text = String::from_utf8(fs::read(path)?);
                Ok(text.map_or(Self::Other, |text| Self::Text(unix_lines(&text))))
            }
        }
    }

    /// Reads this as a record. A path that leaves the directory is ignored.
    fn checksums(&self) -> BTreeMap<&str, u32> {
        let Self::Text(record) = self else { return BTreeMap::new() };
        let entries = record.lines().filter_map(|line| {
            let (sum, path) = line.split_once(' ')?;
            let inside = Path::new(path).components().all(|c| matches!(c, Component::Normal(_)));
            inside.then_some((path, u32::from_str_radix(sum, 16).ok()?))
        });
        entries.collect()
    }
}

fn unix_lines(text: &str) -> String {
    text.lines().flat_map(|line| [line.trim_end_matches('\r'), "\n"]).collect()
}

fn checksum(text: &str) -> u32 {
    crc32fast::hash(unix_lines(text).as_bytes())
}

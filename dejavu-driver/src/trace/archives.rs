//! The files that rotation makes of a log, such as `app.log.1` and `app.log-20240501.gz`.

use super::compression::Compression;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

const COMPRESSED: [&str; 6] = [".gz", ".zst", ".xz", ".bz2", ".lz4", ".zip"];
/// Greater numbers are dates.
const GREATEST_INDEX: u64 = 9999;

#[derive(Clone, PartialEq)]
pub struct Archive {
    pub path: PathBuf,
    pub modified: SystemTime,
    pub created: SystemTime,
    pub is_compressed: bool,
    stamp: Stamp,
}

/// What rotation has added to a log's name.
#[derive(Clone, PartialEq)]
struct Stamp {
    numbers: Vec<u64>,
    /// The character before the first number.
    mark: char,
    /// Whether it follows the whole name, and does not stand before the extension.
    is_suffix: bool,
}

impl Stamp {
    fn of(name: &str, log: &str) -> Option<Self> {
        let name = uncompressed(name);
        let before_extension = || {
            let (stem, extension) = log.split_at(log.rfind('.')?);
            name.strip_prefix(stem)?.strip_suffix(extension)
        };
        let text = name.strip_prefix(log).or_else(before_extension)?;
        let mark = text.chars().next().filter(|c| ".-_".contains(*c))?;
        let numbers = text.split(['.', '-', '_', ':', 'T', 'Z']).filter(|part| !part.is_empty());
        let numbers: Vec<u64> = numbers.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        (!numbers.is_empty()).then(|| Self { numbers, mark, is_suffix: name.starts_with(log) })
    }
}

impl Archive {
    /// The N of `app.log.N`.
    pub fn index(&self) -> Option<u64> {
        if let [index @ ..=GREATEST_INDEX] = self.stamp.numbers[..] { Some(index) } else { None }
    }

    /// `app-2.log` may be another program's log, but `app.log.2`, `app-2.log.gz` and
    /// `app-2024-05-01.log` are none.
    pub fn is_certain(&self) -> bool {
        let numbers = &self.stamp.numbers;
        let is_date = numbers[0] >= if numbers.len() == 1 { 19_700_101 } else { 1970 };
        self.stamp.is_suffix || self.is_compressed || is_date
    }

    /// Whether one way of rotating has named both.
    pub fn is_named_like(&self, other: &Self) -> bool {
        let scheme = |it: &Self| (it.stamp.mark, it.stamp.is_suffix, it.index().is_some());
        scheme(self) == scheme(other) && self.path.parent() == other.path.parent()
    }

    /// Its content, unpacked.
    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        let mut bytes = BufReader::new(File::open(&self.path)?);
        match Compression::of(bytes.fill_buf()?) {
            Some(compression) => compression.decoder(bytes),
            None => Ok(Box::new(bytes)),
        }
    }
}

/// The archives of `log` in its directory and in `elsewhere`, oldest first.
pub fn beside(log: &Path, elsewhere: Option<&Path>) -> Vec<Archive> {
    let log = log.canonicalize().unwrap_or_else(|_| log.into());
    let directories =
        log.parent().into_iter().chain(elsewhere.filter(|&it| Some(it) != log.parent()));
    let entries = directories.flat_map(fs::read_dir).flatten().flatten();
    let archive = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let stamp = Stamp::of(&name, file_name(&log))?;
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Archive {
            path: entry.path(),
            modified: metadata.modified().ok()?.max(UNIX_EPOCH),
            created: metadata.created().unwrap_or(UNIX_EPOCH).max(UNIX_EPOCH),
            is_compressed: uncompressed(&name) != name,
            stamp,
        })
    };
    let mut archives: Vec<_> = entries.filter_map(archive).collect();
    archives.sort_by_key(|it| {
        (it.index().map(|index| GREATEST_INDEX - index), it.stamp.numbers.clone(), it.is_compressed)
    });
    // A file that is being compressed is there twice.
    archives.dedup_by(|packed, plain| packed.stamp == plain.stamp && packed.is_named_like(plain));
    archives
}

/// Whether a rotation or compression has moved files since `archives` were listed.
pub fn have_moved(archives: &[Archive], log: &Path) -> bool {
    let home = log.canonicalize().unwrap_or_default();
    let elsewhere = archives.iter().map(|it| it.path.parent()).find(|&it| it != home.parent());
    let now = beside(log, elsewhere.flatten());
    now.iter().map(|it| (&it.path, it.created)).ne(archives.iter().map(|it| (&it.path, it.created)))
}

/// The archives that were made after `own`, oldest first.
pub fn later_than(own: &Archive, archives: &[Archive]) -> Vec<Archive> {
    let mut series: Vec<_> = archives.iter().filter(|it| it.is_named_like(own)).cloned().collect();
    // logrotate gives the newest archive the least number, but some libraries the greatest. A late
    // write makes an older file look newer, and so does its compression.
    let is_older = |it: &Archive| {
        it.modified < own.modified
            && (!own.stamp.is_suffix
                || it.created < own.created && it.is_compressed >= own.is_compressed)
    };
    let mut lesser = series.iter().filter(|it| it.index() < own.index()).peekable();
    if lesser.peek().is_some() && lesser.all(is_older) {
        series.reverse();
    }
    series.into_iter().skip_while(|it| it != own).skip(1).collect()
}

/// Whether the numbers of `own` and the `later` archives show that some are missing. `first` is the
/// number that the newest archive gets, if that is known. If not, a series may start at any but 2.
pub fn has_holes(own: &Archive, later: &[Archive], first: Option<u64>) -> bool {
    let Some(index) = own.index() else { return false };
    let newest = later.last().and_then(Archive::index).unwrap_or(index);
    let lacks_newest = newest <= index && first.map_or(newest == 2, |first| newest > first);
    index.abs_diff(newest) != later.len() as u64 || lacks_newest && own.stamp.is_suffix
}

/// Whether `renamed`, which has no archive's name, has a neighbour that may be a later part of `log`.
pub fn has_twin(renamed: &Path, log: &Path, since: SystemTime) -> bool {
    let (own, log) = (file_name(renamed), file_name(log));
    let is_twin = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap_or_default();
        (name.len() == own.len() && name.starts_with(log) && name != own && name != log)
            && entry.metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= since)
    };
    renamed.parent().into_iter().flat_map(fs::read_dir).flatten().flatten().any(is_twin)
}

/// Whether two files of a trace that ends in `last` are parts of one rotated log.
pub fn are_one_log(one: &Path, other: &Path, last: &Path) -> bool {
    let is_stamp = |c: char| c.is_ascii_digit() || ".-_".contains(c);
    let log = uncompressed(file_name(last)).trim_end_matches(is_stamp);
    let is_part = |name| name == log || Stamp::of(name, log).is_some();
    let (one, other) = (file_name(one), file_name(other));
    one != other && is_part(one) && is_part(other)
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn uncompressed(name: &str) -> &str {
    COMPRESSED.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

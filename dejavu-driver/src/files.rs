//! Keeps other runs away from the files that a run writes, and gets their names onto the disk.
//!
//! The locks are the system's, so they end with the process, however that ends.

use dejavu_runtime::snapshot::{SnapshotError, read_manifest};
use same_file::Handle;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Opens or creates a file for this run alone, and changes nothing in it. A pipe or a device is
/// shared.
pub fn open_alone(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    let busy = || io::Error::new(ErrorKind::ResourceBusy, "another run is using it");
    options.write(true).truncate(false);
    // A lock on Windows would keep readers out too.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(options, 0x1 | 0x4); // Read and delete.
    match options.open(path) {
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(32) => Err(busy()),
        Ok(file) if cfg!(unix) && is_regular(&file) => match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(busy()),
            Err(TryLockError::Error(error)) if error.kind() != ErrorKind::Unsupported => Err(error),
            _ => Ok(file),
        },
        opened => opened,
    }
}

/// As [`open_alone`], for a file that is about to be overwritten.
pub fn open_output(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    refuse_checkpoint(path)?;
    open_alone(path, options)
}

/// Fails if a checkpoint is at `path`, or a run is going to save one there.
pub fn refuse_checkpoint(path: &Path) -> io::Result<()> {
    let lock = open_alone(&Lock::path(path), &mut File::options());
    if let Some(busy) = lock.err().filter(|error| error.kind() == ErrorKind::ResourceBusy) {
        return Err(busy);
    }
    match path.is_file().then(|| File::open(path).map(read_manifest)) {
        None | Some(Err(_) | Ok(Err(SnapshotError::NotASnapshot))) => Ok(()),
        _ => Err(io::Error::other("it is a checkpoint, which would be overwritten")),
    }
}

pub fn is_regular(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file())
}

/// The claim to a file that is replaced by renaming, and so cannot carry a lock itself.
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// A plain `.lock` may be what the script around this run has locked.
    fn path(claimed: &Path) -> PathBuf {
        target(claimed).with_added_extension("dejavu-lock")
    }

    pub fn beside(path: &Path) -> io::Result<Self> {
        let path = Self::path(path);
        loop {
            let file = Handle::from_file(open_alone(&path, File::options().create(true))?)?;
            // The run before may have removed the file between the opening and the locking.
            match Handle::from_path(&path) {
                Ok(current) if current == file => return Ok(Self { path, _file: file }),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Where `path` leads through symbolic links, whether or not a file is there yet.
pub fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

/// Waits until the name of a new or renamed file is on the disk.
pub fn sync_name(path: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(target(path).with_file_name(".")).and_then(|directory| directory.sync_all()) {
        // Windows and some network file systems cannot sync a directory.
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        synced => synced,
    }
}

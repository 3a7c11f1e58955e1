//! What opening and waiting for input takes on each system.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::fs::{Mode, OFlags};
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::fs::MetadataExt;
    use std::path::PathBuf;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock, atomic::AtomicBool};
    use std::{fs::File, io, path::Path, time::Duration};

    pub fn stdin() -> io::Result<File> {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    }

    /// Linux lets us wait for the writer of a named pipe in `wait`, where a signal can end the run.
    pub fn open(path: &Path) -> io::Result<File> {
        let at_once = if cfg!(target_os = "linux") { OFlags::NONBLOCK } else { OFlags::empty() };
        let file = rustix::fs::open(path, OFlags::CLOEXEC | at_once, Mode::empty())?;
        rustix::fs::fcntl_setfl(&file, OFlags::empty())?;
        Ok(file.into())
    }

    /// Whether a read would return at once.
    pub fn wait(file: &File, timeout: Duration) -> io::Result<bool> {
        match poll(&mut [PollFd::new(file, PollFlags::IN)], timeout.try_into().ok().as_ref()) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }

    /// Where an open file is now, or was when it was deleted. Only Linux tells.
    pub fn path_of(file: &File) -> Option<PathBuf> {
        std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()
    }

    pub fn is_deleted(file: &File) -> bool {
        file.metadata().is_ok_and(|file| file.nlink() == 0)
    }

    /// A number that grows when the process goes on after it was suspended.
    pub fn suspensions() -> usize {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        static CONTINUED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
            let flag = Arc::default();
            _ = signal_hook::flag::register(signal_hook::consts::SIGCONT, Arc::clone(&flag));
            flag
        });
        let added = usize::from(CONTINUED.swap(false, Ordering::Relaxed));
        COUNT.fetch_add(added, Ordering::Relaxed) + added
    }
}

#[cfg(windows)]
mod windows {
    use std::os::windows::io::AsHandle;
    use std::{fs::File, io, path::Path, time::Duration};

    pub fn stdin() -> io::Result<File> {
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    }

    pub fn open(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub fn wait(_file: &File, _timeout: Duration) -> io::Result<bool> {
        Ok(true)
    }

    pub fn path_of(_file: &File) -> Option<std::path::PathBuf> {
        None
    }

    pub fn is_deleted(_file: &File) -> bool {
        false
    }

    pub fn suspensions() -> usize {
        0
    }
}

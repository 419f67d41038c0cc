//! Reaches files in a process's own file system, which may be a container's.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::process::Process;

/// Enough for the largest file read, which is `libjvm.so`.
const MAX_FILE_BYTES: u64 = 32 << 20;

/// One of a process's folders, held open so that what was put there can be removed even after the process has exited.
pub(super) struct Folder(OwnedFd);

impl Folder {
    /// Our way to it, for as long as it is held.
    pub fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

impl Process {
    /// Opens a folder if the process's user can reach it.
    pub(super) fn folder(&self, path: &Path) -> io::Result<Folder> {
        let root = self.root()?;
        self.as_its_user(|| open_in(&root, path, OFlags::PATH | OFlags::DIRECTORY)).map(Folder)
    }

    /// Reads a file, without waiting on one that turns out to be a pipe.
    pub(super) fn read_file(&self, path: &Path) -> Option<Vec<u8>> {
        let file = open_in(&self.root().ok()?, path, OFlags::RDONLY | OFlags::NONBLOCK).ok()?;
        let mut bytes = Vec::with_capacity(1 << 16);
        File::from(file).take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    pub(super) fn read_text(&self, path: &Path) -> Option<String> {
        self.read_file(path).map(String::from_utf8_lossy_owned)
    }

    fn root(&self) -> io::Result<OwnedFd> {
        Ok(rustix::fs::open(self.entry("root"), OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?)
    }
}

/// Resolves symbolic links as the process does, within its root. Kernels before 5.6 cannot.
fn open_in(root: &OwnedFd, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let (path, flags) = (Path::new(".").join(path.strip_prefix("/").unwrap_or(path)), flags | OFlags::CLOEXEC);
    match rustix::fs::openat2(root, &path, flags, Mode::empty(), ResolveFlags::IN_ROOT) {
        Err(Errno::NOSYS | Errno::PERM) => Ok(rustix::fs::openat(root, &path, flags, Mode::empty())?),
        opened => Ok(opened?),
    }
}

//! Writes a file whole or not at all, and never over a heap dump.
//!
//! On Linux a draft has no name until it is complete, so even a kill leaves nothing behind.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use heapfold_hprof::Format;
use tempfile::TempPath;

use crate::failure::Failure;

/// Writes one file through a [`Draft`].
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    Draft::new(path)?.finish(write)
}

/// Refuses one file in two roles, where an output would replace an input or another output.
pub fn refuse_clashes<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    match paths.into_iter().find(|path| !seen.insert(resolved(path).unwrap_or_else(|_| path.to_path_buf()))) {
        Some(path) => Err(Failure::usage(format_args!("{} is named twice", path.display()))
            .help("give each input and each output a file of its own")),
        None => Ok(()),
    }
}

/// The next contents of a file. Start it before long work, so that a wrong path fails at once.
pub struct Draft {
    path: PathBuf,
    file: File,
    /// The file to replace, with links followed. A pipe or a device is written to directly, and has none.
    destination: Option<PathBuf>,
    /// The draft's own name, where it has one. Dropping this removes the file.
    name: Option<TempPath>,
}

impl Draft {
    /// Starts a file that keeps the permissions of the one it replaces, or else gets the usual ones.
    pub fn new(path: &Path) -> Result<Self, Failure> {
        if path == "-" {
            return Err(Failure::usage("- names no file to write").help("for standard output, write /dev/stdout"));
        }
        refuse_dump(path)?;
        Self::open(path).map_err(|error| failure(path, error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|start| path.starts_with(start));
        if is_descriptor || old.as_ref().is_some_and(|old| !old.is_file()) {
            let file = File::options().append(true).open(path)?;
            return Ok(Self { path: path.to_owned(), file, destination: None, name: None });
        }
        let destination = resolved(path)?;
        let folder = folder_of(&destination);
        let (file, name) = match unnamed::create(folder) {
            Ok(file) => (file, None),
            Err(_) => {
                let (file, name) = hidden_name().make_in(folder, |name| File::create_new(name))?.into_parts();
                (file, Some(name))
            }
        };
        if let Some(old) = old {
            // Some file systems have no permissions to keep.
            _ = file.set_permissions(old.permissions());
        }
        Ok(Self { path: path.to_owned(), file, destination: Some(destination), name })
    }

    /// The file to write to, before [`Draft::commit`].
    pub fn file(&self) -> &File {
        &self.file
    }

    /// A folder for scratch files, on the same disk where there is one.
    pub fn folder(&self) -> PathBuf {
        self.destination.as_deref().map_or_else(std::env::temp_dir, |file| folder_of(file).to_owned())
    }

    /// Lets only its owner read the file, as with a JVM's dump.
    pub fn make_private(&self) {
        #[cfg(unix)]
        if self.destination.is_some() {
            // Some file systems have no permissions to set.
            _ = self.file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
        }
    }

    /// Writes the contents and puts them in place.
    pub fn finish(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let mut out = BufWriter::new(&self.file);
        write(&mut out).and_then(|()| out.flush()).map_err(|error| failure(&self.path, error))?;
        drop(out);
        Self::commit(vec![self])
    }

    /// Puts drafts in place. Whatever takes time or room is done for all of them before any old file is replaced.
    pub fn commit(mut drafts: Vec<Self>) -> Result<(), Failure> {
        drafts.retain(|draft| draft.destination.is_some());
        for draft in &drafts {
            draft.file.sync_all().map_err(|error| failure(&draft.path, error))?;
            refuse_dump(&draft.path)?;
        }
        let mut moves = Vec::new();
        for Self { path, file, destination, name } in drafts {
            let Some(destination) = destination else { continue };
            let link = || hidden_name().make_in(folder_of(&destination), |name| unnamed::link(&file, name));
            let name = name.map_or_else(|| link().map(|linked| linked.into_temp_path()), Ok);
            moves.push((name.map_err(|error| failure(&path, error))?, destination, path));
        }
        moves.into_iter().try_for_each(|(name, to, path)| name.persist(to).map_err(|error| failure(&path, error.error)))
    }
}

pub(super) fn failure(path: &Path, error: io::Error) -> Failure {
    Failure::unwritable(path, error).help("name a file in a folder that exists, is writable and has room")
}

fn resolved(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn hidden_name() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".heapfold-");
    builder
}

/// No output is an archive, so any archive is refused unopened. So is a file that cannot be looked into.
pub(super) fn refuse_dump(path: &Path) -> Result<(), Failure> {
    if !fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0) {
        return Ok(());
    }
    let head = File::open(path).and_then(|mut file| Format::head_of(&mut file));
    let cause = match head.map(|head| Format::of(&head)) {
        Ok(Format::Hprof) => "it is a heap dump".to_owned(),
        _ if path.extension().is_some_and(|extension| extension == "hprof") => "it is named as a heap dump".to_owned(),
        Ok(Format::Text | Format::Unknown) => return Ok(()),
        Ok(format) => format!("it is {format}, which may hold a heap dump"),
        Err(error) => format!("it may be a heap dump, and cannot be read: {error}"),
    };
    Err(Failure::unwritable(path, cause).help("choose another name for the output"))
}

#[cfg(target_os = "linux")]
pub mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, fs, io};

    /// Fails where the file system has no unnamed files, or `/proc` is not there to name one by.
    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?);
        fs::metadata(descriptor(&file)).map(|_| file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, descriptor(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
pub mod unnamed {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report");
        write_file(&path, |out| out.write_all(b"old")).unwrap();
        write_file(&path, |out| out.write_all(&[0; 1 << 16]).and(Err(io::ErrorKind::StorageFull.into()))).unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn no_dump_is_replaced_whatever_its_name_or_packing() {
        let folder = tempfile::tempdir().unwrap();
        let dumps: [(_, &[u8]); 4] =
            [("a", b"JAVA PROFILE 1.0.2"), ("b", b"\x1f\x8b\x08"), ("c", b"\x28\xb5\x2f\xfd"), ("d.hprof", b"JAVA")];
        for (name, bytes) in dumps {
            let path = folder.path().join(name);
            fs::write(&path, bytes).unwrap();
            write_file(&path, |out| out.write_all(b"new")).unwrap_err();
            assert_eq!(fs::read(&path).unwrap(), bytes);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_followed_and_permissions_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        write_file(&link, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

//! Takes a heap dump that only its owner can read, and that appears whole or not at all.
//!
//! The JVM writes the dump itself, as its own user and in its own file system. It gets a private folder beside the
//! output if it can see that, and otherwise one of its own, from which the dump is copied.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use tempfile::{NamedTempFile, TempDir, TempPath};

use super::files::Folder;
use super::interrupts::HeldInterrupts;
use super::process::{StatusFile, read_lossy};
use super::{Attached, LiveError};

/// A dump spells references and headers out in full, which can double the heap's size.
const DUMP_BYTES_PER_HEAP_BYTE: u64 = 2;
/// For class names and stack traces, and for the lag of the heap's counters.
const SPARE_BYTES: u64 = 16 << 20;
const TMPFS_MAGIC: u64 = 0x0102_1994;
const DUMP_NAME: &str = "heap.hprof";

/// A private folder that the JVM can write to. It is removed when dropped.
struct Workplace {
    /// The folder, by our way to it.
    folder: TempDir,
    /// Keeps that way open until `folder`, which is dropped first, is removed.
    _held_parent: Folder,
    /// The folder around it, as the JVM knows that.
    parent: PathBuf,
    /// The dump can simply be renamed: the folder is beside the output, and the JVM's user is ours.
    needs_no_copy: bool,
}

impl Attached<'_> {
    /// Dumps the live heap to `output`, which must not exist, and returns the file's size. It pauses the JVM.
    /// `work_folder` is where a JVM that cannot see the output's folder writes first, in its own file system.
    pub fn capture(&self, output: &Path, work_folder: Option<&Path>) -> Result<u64, LiveError> {
        let cannot_write = || LiveError::during(format!("write {}", output.display()));
        let folder = std::path::absolute(output).and_then(|path| path.parent().unwrap_or(&path).canonicalize());
        let folder = folder.map_err(cannot_write())?;
        let _interrupts = HeldInterrupts::new();
        let copy = tempfile::Builder::new().prefix(".heapfold-").tempfile_in(&folder).map_err(cannot_write())?;
        let workplace = self.workplace(&folder, work_folder)?;
        self.check_room(&folder, &workplace)?;

        let name = workplace.folder.path().file_name().unwrap_or_default();
        let path_in_jvm = workplace.parent.join(name).join(DUMP_NAME);
        let answer = self.request([b"dumpheap", path_in_jvm.as_os_str().as_bytes(), b"-live"])?;
        // The status is 0 even when the dump fails.
        if !answer.contains("Heap dump file created") {
            return Err(self.unexpected(&answer));
        }
        self.collect(&workplace, &folder, copy, output).map_err(cannot_write())
    }

    fn workplace(&self, output_folder: &Path, work_folder: Option<&Path>) -> Result<Workplace, LiveError> {
        let process = &self.jvm.process;
        let create_in = |parent: &Path| {
            let mut builder = tempfile::Builder::new();
            builder.prefix(".heapfold-").permissions(Permissions::from_mode(0o700));
            let held = process.folder(parent)?;
            let folder = process.as_its_user(|| builder.tempdir_in(held.path()))?;
            let identity = |path: &Path| fs::metadata(path).map(|found| (found.dev(), found.ino())).ok();
            let needs_no_copy = identity(&held.path()) == identity(output_folder) && !process.is_another_users();
            io::Result::Ok(Workplace { folder, _held_parent: held, parent: parent.into(), needs_no_copy })
        };
        if let Some(parent) = work_folder {
            return create_in(parent).map_err(LiveError::during(format!("write to its {}", parent.display())));
        }
        if let Some(workplace) = create_in(output_folder).ok().filter(|workplace| workplace.needs_no_copy) {
            return Ok(workplace);
        }
        let working_folder = fs::read_link(process.entry("cwd")).ok();
        let others = [working_folder, Some("/var/tmp".into()), Some("/tmp".into())].into_iter().flatten();
        let workplaces = others.filter_map(|parent| create_in(&parent).ok());
        workplaces.max_by_key(|workplace| self.room_in(workplace.folder.path())).ok_or(LiveError::NowhereToDump)
    }

    /// The counters include garbage, so before refusing on their word it asks for the live size.
    fn check_room(&self, output_folder: &Path, workplace: &Workplace) -> Result<(), LiveError> {
        let device = |path: &Path| fs::metadata(path).map(|found| found.dev()).ok();
        let holds_both = !workplace.needs_no_copy && device(output_folder) == device(workplace.folder.path());
        let check = |heap_bytes: u64| {
            let dump_bytes = heap_bytes.saturating_mul(DUMP_BYTES_PER_HEAP_BYTE).saturating_add(SPARE_BYTES);
            let needed_bytes = dump_bytes.saturating_mul(if holds_both { 2 } else { 1 });
            for (path, name) in [(output_folder, output_folder), (workplace.folder.path(), &workplace.parent)] {
                let free_bytes = self.room_in(path);
                if free_bytes < needed_bytes {
                    return Err(LiveError::NoRoom { folder: name.into(), needed_bytes, free_bytes });
                }
            }
            Ok(())
        };
        let used_bytes = self.jvm.counters().map(|counters| counters.heap_used_bytes());
        match used_bytes.map(check) {
            Some(Ok(())) => Ok(()),
            Some(Err(refusal)) if check(0).is_err() => Err(refusal),
            _ => check(0).and_then(|()| check(self.census()?.heap_bytes)),
        }
    }

    /// A file in tmpfs is memory, charged to the JVM's container: filling it would get the JVM killed.
    fn room_in(&self, folder: &Path) -> u64 {
        let free_bytes = rustix::fs::statvfs(folder).map_or(0, |disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        let is_memory = rustix::fs::statfs(folder).is_ok_and(|disk| u64::try_from(disk.f_type) == Ok(TMPFS_MAGIC));
        if is_memory { free_bytes.min(self.spare_memory_bytes()) } else { free_bytes }
    }

    fn spare_memory_bytes(&self) -> u64 {
        let machine = StatusFile(read_lossy("/proc/meminfo".as_ref()).unwrap_or_default());
        let in_machine = machine.numbers("MemAvailable").next().map(|kibibytes| kibibytes << 10);
        let number =
            |file: &str| self.jvm.process.read_text(&Path::new("/sys/fs/cgroup").join(file))?.trim().parse().ok();
        let in_container =
            [("memory.max", "memory.current"), ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes")]
                .map(|(limit, used)| Some(u64::saturating_sub(number(limit)?, number(used)?)));
        in_container.into_iter().chain([in_machine]).flatten().min().unwrap_or(u64::MAX)
    }

    /// Moves or copies the dump to `output`.
    fn collect(&self, workplace: &Workplace, folder: &Path, mut copy: NamedTempFile, output: &Path) -> io::Result<u64> {
        let written = workplace.folder.path().join(DUMP_NAME);
        // The folder is the JVM's user's, who must not get root to copy some other file.
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let mut dump =
            self.jvm.process.as_its_user(|| File::options().read(true).custom_flags(flags).open(&written))?;
        let bytes = dump.metadata()?.len();
        if workplace.needs_no_copy {
            // A rename cannot cross mount namespaces, so it names the dump by our own way to the folder.
            let name = workplace.folder.path().file_name().unwrap_or_default();
            dump.set_permissions(Permissions::from_mode(0o600))?;
            TempPath::try_from_path(folder.join(name).join(DUMP_NAME))?.persist_noclobber(output)?;
        } else {
            io::copy(&mut dump, copy.as_file_mut())?;
            copy.persist_noclobber(output)?;
        }
        Ok(bytes)
    }
}

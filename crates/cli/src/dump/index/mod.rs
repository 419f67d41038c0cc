//! The stored index of a dump: where it lies, when it can be believed, and when it goes.
//!
//! An index starts with a *key*: the dump's inode, size and times, the options that shape a graph, this very
//! executable, and this boot. The kernel sets a file's change time on every write, so no edit keeps the key. With
//! the boot in it, an index needs no `fsync`. Any failure here only means that the dump is read as usual.

mod columns;

use std::fs::{self, DirBuilder, File, FileTimes, Metadata, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use heapfold_graph::stored::{Loader, Saver};
use rustix::fs::OFlags;

use self::columns::{ColumnReader, ColumnWriter};
use super::{DumpOptions, IndexOptions};
use crate::output::unnamed;

/// A dump with fewer objects is read in a moment anyway.
const MIN_OBJECTS: u64 = 1_000_000;

/// All indexes together take at most this much, and at most a quarter of the disk's free space.
const MAX_BYTES: u64 = 32 << 30;
const MAX_INDEXES: usize = 4;
const MAX_IDLE: Duration = Duration::from_hours(7 * 24);

/// No object takes less room in an index.
const MIN_OBJECT_BYTES: u64 = 6;

const EXTENSION: &str = "heapfold-index";

/// The modification time of every finished index. Any later write replaces it.
const SEAL: SystemTime = UNIX_EPOCH;

/// The place for one dump's index.
pub(super) struct Index {
    dump: File,
    /// The dump as it was before it was read.
    stamp: [u64; 7],
    key: String,
    folder: PathBuf,
    path: PathBuf,
    min_objects: u64,
}

impl Index {
    /// `None` if none is wanted, or if the dump is a pipe's copy or may still be changing.
    pub fn of(dump: &File, reading: &DumpOptions, options: &IndexOptions) -> Option<Self> {
        let metadata = dump.metadata().ok().filter(|it| !options.no_index && it.nlink() > 0 && has_settled(it))?;
        let cache = || {
            let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
            Some(given.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("heapfold"))
        };
        let folder = options.index_dir.clone().or_else(cache)?;
        let (program, boot) =
            (fs::metadata("/proc/self/exe").ok()?, fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?);
        let DumpOptions { dump_index, assume_jdk, assume_layout, .. } = reading;
        let key = format!("{:?}", (stamp(&metadata), stamp(&program), boot, dump_index, assume_jdk, assume_layout));

        // The name leaves the times out, so that a changed dump's index replaces the old one.
        let mut name = DefaultHasher::new();
        (metadata.dev(), metadata.ino(), dump_index).hash(&mut name);
        let path = folder.join(format!("{:016x}.{EXTENSION}", name.finish()));
        let min_objects = if options.index_dir.is_some() { 0 } else { MIN_OBJECTS };
        Some(Self { dump: dump.try_clone().ok()?, stamp: stamp(&metadata), key, folder, path, min_objects })
    }

    /// The index, if it is this user's alone, untouched, and has this key.
    pub fn open(&self) -> Option<impl Loader> {
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let file = File::options().read(true).custom_flags(flags).open(&self.path).ok()?;
        file.metadata().ok().filter(|it| is_own(it) && it.mode() & 0o077 == 0 && it.modified().ok() == Some(SEAL))?;
        _ = file.set_times(FileTimes::new().set_accessed(SystemTime::now()));
        let mut reader = ColumnReader::new(file);
        (reader.column::<u8>()? == self.key.as_bytes()).then_some(reader)
    }

    /// An unnamed file to store an index in, if one of this many objects is worth its room and has it.
    pub fn draft(&self, objects: u64) -> Option<ColumnWriter> {
        (objects >= self.min_objects).then_some(())?;
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder).ok()?;
        let room = self.room().filter(|&room| objects * MIN_OBJECT_BYTES <= room)?;
        // A cache that lies in memory would take what `--memory` is to spare.
        (self.min_objects == 0 || !heapfold_memory::is_memory(&self.folder)).then_some(())?;
        let file = unnamed::create(&self.folder).ok()?;
        file.set_permissions(Permissions::from_mode(0o600)).ok()?;
        let mut draft = ColumnWriter::new(file, room);
        draft.column(self.key.as_bytes());
        Some(draft)
    }

    /// Names a finished draft, unless the dump changed meanwhile, and removes the indexes that it leaves no room for.
    pub fn keep(&self, draft: ColumnWriter) -> Option<()> {
        let (mut room, file) = (draft.max_bytes, draft.finish()?);
        (stamp(&self.dump.metadata().ok()?) == self.stamp).then_some(())?;
        file.set_times(FileTimes::new().set_modified(SEAL).set_accessed(SystemTime::now())).ok()?;
        _ = fs::remove_file(&self.path);
        room = room.checked_sub(file.metadata().ok()?.len())?;
        for (count, (path, other)) in (2..).zip(self.indexes()) {
            let is_idle =
                other.accessed().ok().and_then(|used| used.elapsed().ok()).is_some_and(|idle| idle > MAX_IDLE);
            match room.checked_sub(other.len()).filter(|_| count <= MAX_INDEXES && !is_idle) {
                Some(left) => room = left,
                None => _ = fs::remove_file(path),
            }
        }
        unnamed::link(&file, &self.path).ok()
    }

    fn room(&self) -> Option<u64> {
        let (disk, taken) =
            (rustix::fs::statvfs(&self.folder).ok()?, self.indexes().iter().map(|(_, it)| it.len()).sum::<u64>());
        Some(MAX_BYTES.min((disk.f_bavail * disk.f_frsize + taken) / 4))
    }

    /// This user's indexes in the folder, the last used first.
    fn indexes(&self) -> Vec<(PathBuf, Metadata)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut indexes: Vec<_> = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
        indexes.retain(|(path, metadata)| path.extension().is_some_and(|it| it == EXTENSION) && is_own(metadata));
        indexes.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.accessed().ok()));
        indexes
    }
}

fn stamp(file: &Metadata) -> [u64; 7] {
    let [a, b, c, d] = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()].map(i64::cast_unsigned);
    [file.dev(), file.ino(), file.len(), a, b, c, d]
}

/// Whether a write from now on must change the change time, which is as coarse as a clock tick or two seconds.
fn has_settled(file: &Metadata) -> bool {
    let tick = if file.ctime_nsec() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
    let changed = Duration::new(file.ctime().try_into().unwrap_or(0), file.ctime_nsec() as u32);
    let Some(age) = UNIX_EPOCH.elapsed().ok().and_then(|now| now.checked_sub(changed)) else { return false };
    // A short wait is cheaper than the next question without an index.
    let wait = tick.saturating_sub(age);
    wait < Duration::from_millis(50) && {
        std::thread::sleep(wait);
        true
    }
}

fn is_own(file: &Metadata) -> bool {
    file.is_file() && file.uid() == rustix::process::geteuid().as_raw()
}

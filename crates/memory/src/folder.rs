//! Chooses where temporary files go. `/tmp` is often memory, where spilling would save nothing.

use std::path::{Path, PathBuf};

/// The first writable folder on a disk among the system's temporary one, `/var/tmp` and `others`.
/// Failing that, the first that is writable.
pub fn disk_folder(others: &[&Path]) -> PathBuf {
    let system = std::env::temp_dir();
    let candidates = [&system, Path::new("/var/tmp")].into_iter().chain(others.iter().copied());
    let mut writable = candidates.filter(|folder| tempfile::tempfile_in(folder).is_ok());
    let on_disk = writable.clone().find(|folder| !is_memory(folder));
    on_disk.or_else(|| writable.next()).unwrap_or(&system).to_owned()
}

/// Whether the files in a folder are kept in memory.
#[cfg(target_os = "linux")]
pub fn is_memory(folder: &Path) -> bool {
    const TMPFS_AND_RAMFS: [u32; 2] = [0x0102_1994, 0x8584_58f6];
    rustix::fs::statfs(folder).is_ok_and(|system| TMPFS_AND_RAMFS.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_memory(_: &Path) -> bool {
    false
}

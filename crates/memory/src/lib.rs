//! Keeps a process under a memory limit, with no change to the code that allocates.
//!
//! Its global allocator gives each large allocation a mapping of its own. Under the limit the mapping is anonymous, in
//! huge pages. Past it the mapping is of an unnamed temporary file, whose pages the kernel can write out and
//! take back. So the same `Vec` code runs in memory or on disk, and gives the same results.
//!
//! This works on Linux. Elsewhere the allocator is the system's, and no limit is enforced.

mod available;
mod folder;

use std::io;
use std::path::{Path, PathBuf};

pub use available::available_bytes;
pub use folder::disk_folder;

cfg_select! {
    target_os = "linux" => {
        mod allocator;
        pub use allocator::{COLUMN_ALIGNMENT, COLUMN_HEADER, map_column, set_limit};
        pub use folder::is_memory;
    }
    _ => {
        /// Does nothing on this system.
        pub fn set_limit(_: Limit) {}
    }
}

/// How much anonymous memory the process may use, and where the rest goes.
pub struct Limit {
    /// The limit.
    pub bytes: u64,
    /// The folder for spill files, asked for when the first is needed.
    pub folder: Box<dyn Fn() -> PathBuf + Send + Sync>,
    /// Ends the process when a spill file cannot be made, as on a full disk. An allocator cannot return that error.
    pub give_up: fn(&Path, io::Error) -> !,
}

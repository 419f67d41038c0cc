//! The allocator itself.

#![expect(unsafe_code, reason = "an allocator hands out raw memory")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustix::fs::{FallocateFlags, fallocate};
use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};

use crate::Limit;

/// Smaller allocations are the system's. They count against the limit, but cannot spill.
const MAPPED_BYTES: usize = 64 << 10;

/// Larger allocations are columns. They ask for huge pages, and spill first, to leave room for buffers.
const COLUMN_BYTES: usize = 4 << 20;

/// A mapping starts with a header of this size, whose first byte says whether it is of a file.
const HEADER_BYTES: usize = 128;

static LIMIT: OnceLock<Limit> = OnceLock::new();
static FOLDER: OnceLock<PathBuf> = OnceLock::new();
static ANONYMOUS_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Sets the limit for the rest of the process. Only the first call counts.
pub fn set_limit(limit: Limit) {
    _ = LIMIT.set(limit);
    // SAFETY: ignoring a signal installs no handler. A file-size limit then gives an error, as a full disk does.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

struct Allocator;

/// Declared here, since [`map_column`] gives a `Vec` memory that only this allocator can free.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn is_mapped(layout: Layout) -> bool {
    layout.size() >= MAPPED_BYTES && layout.align() <= HEADER_BYTES
}

/// Takes `more` bytes of the limit for an allocation of `size`, if they leave room for what cannot spill.
fn reserve(more: usize, size: usize) -> bool {
    let eighths = if size >= COLUMN_BYTES { 5 } else { 6 };
    let ceiling = LIMIT.get().map_or(u64::MAX, |limit| limit.bytes / 8 * eighths);
    let within = |used: usize| used.checked_add(more).filter(|&total| total as u64 <= ceiling);
    ANONYMOUS_BYTES.try_update(Relaxed, Relaxed, within).is_ok()
}

/// A new zeroed mapping, past its header. Null if the kernel has no address space for it.
fn map(size: usize) -> *mut u8 {
    let (length, access) = (size + HEADER_BYTES, ProtFlags::READ | ProtFlags::WRITE);
    if reserve(size, size) {
        // SAFETY: the kernel picks the address, so no existing memory is affected.
        if let Ok(start) = unsafe { mm::mmap_anonymous(null_mut(), length, access, MapFlags::PRIVATE) } {
            return advise(start.cast(), size).wrapping_add(HEADER_BYTES);
        }
        ANONYMOUS_BYTES.fetch_sub(size, Relaxed);
    }
    let Some(limit) = LIMIT.get() else { return null_mut() };
    let folder = FOLDER.get_or_init(&limit.folder);
    let start = map_file(folder, length).unwrap_or_else(|error| (limit.give_up)(folder, error));
    // SAFETY: the mapping is writable and longer than its header.
    unsafe { start.write(1) };
    start.wrapping_add(HEADER_BYTES)
}

/// Makes only small allocations, so it never calls itself.
fn map_file(folder: &Path, length: usize) -> io::Result<*mut u8> {
    let file = tempfile::tempfile_in(folder)?;
    // The blocks are reserved now, because a full disk under a mapping is a signal.
    match fallocate(&file, FallocateFlags::empty(), 0, length as u64) {
        Err(rustix::io::Errno::OPNOTSUPP) => {
            _ = io::copy(&mut io::Read::take(io::repeat(0), length as u64), &mut &file)?
        }
        reserved => reserved?,
    }
    // SAFETY: the kernel picks the address, and the file has no name by which anything could change it.
    Ok(unsafe { mm::mmap(null_mut(), length, ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED, &file, 0) }?.cast())
}

/// What must lie before a column in a file, from a multiple of [`COLUMN_ALIGNMENT`], for it to be mapped.
pub const COLUMN_HEADER: [u8; HEADER_BYTES] = [1; HEADER_BYTES];

/// A multiple of every page size.
pub const COLUMN_ALIGNMENT: u64 = 64 << 10;

/// The `length` items that follow a [`COLUMN_HEADER`] at `offset` in a file, whose pages are read as they are used.
///
/// Nothing may write to the file or shorten it while the result lives, which only its keeper can see to.
pub fn map_column<T: bytemuck::Pod>(file: &File, offset: u64, length: usize) -> io::Result<Vec<T>> {
    let layout = Layout::array::<T>(length).map_err(io::Error::other)?;
    let (end, mut header) = (offset.saturating_add((HEADER_BYTES + layout.size()) as u64), [0; HEADER_BYTES]);
    file.read_exact_at(&mut header, offset)?;
    if header != COLUMN_HEADER || end > file.metadata()?.len() {
        return Err(io::ErrorKind::InvalidData.into());
    } else if !is_mapped(layout) {
        let mut column = vec![T::zeroed(); length];
        file.read_exact_at(bytemuck::cast_slice_mut(&mut column), offset + HEADER_BYTES as u64)?;
        return Ok(column);
    }
    let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::NORESERVE);
    // SAFETY: the kernel picks the address, and the file holds the whole mapping. That is what `map` makes for this
    // layout when it spills, header included, so the global allocator can free or move it. Any bytes are a `T`.
    unsafe {
        let start = mm::mmap(null_mut(), HEADER_BYTES + layout.size(), access, flags, file, offset)?;
        Ok(Vec::from_raw_parts(start.byte_add(HEADER_BYTES).cast(), length, length))
    }
}

fn advise(start: *mut u8, size: usize) -> *mut u8 {
    if size >= COLUMN_BYTES {
        // SAFETY: this advice changes how the mapping is backed, and never what it holds.
        _ = unsafe { mm::madvise(start.cast(), size + HEADER_BYTES, Advice::LinuxHugepage) };
    }
    start
}

/// The start of a mapping, and whether it is anonymous.
///
/// # Safety
/// `pointer` came from [`map`] and is still mapped.
unsafe fn mapping_of(pointer: *mut u8) -> (*mut u8, bool) {
    let start = pointer.wrapping_sub(HEADER_BYTES);
    // SAFETY: the header lies before the pointer, in the same mapping.
    (start, unsafe { start.read() } == 0)
}

// SAFETY: a layout is served by the system or by a mapping of its own, and `is_mapped` gives the same answer when
// it is freed. A mapping is page-aligned and zeroed, so past its header it is aligned to `HEADER_BYTES`.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_mapped(layout) {
            return map(layout.size());
        }
        ANONYMOUS_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's guarantees are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if is_mapped(layout) {
            return map(layout.size());
        }
        ANONYMOUS_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's guarantees are passed on.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller says that this allocator gave `pointer` for `layout`, and that it is no longer used.
        let was_anonymous = unsafe {
            if is_mapped(layout) {
                let (start, is_anonymous) = mapping_of(pointer);
                _ = mm::munmap(start.cast(), layout.size() + HEADER_BYTES);
                is_anonymous
            } else {
                System.dealloc(pointer, layout);
                true
            }
        };
        ANONYMOUS_BYTES.fetch_sub(if was_anonymous { layout.size() } else { 0 }, Relaxed);
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller says that this allocator gave `pointer` for `layout`, and that `size` makes a valid
        // layout. A move copies the lesser of the two sizes between two distinct allocations.
        unsafe {
            let (old, new) = (layout.size(), Layout::from_size_align_unchecked(size, layout.align()));
            if !is_mapped(layout) && !is_mapped(new) {
                ANONYMOUS_BYTES.fetch_add(size.wrapping_sub(old), Relaxed);
                return System.realloc(pointer, layout, size);
            }
            if is_mapped(layout)
                && is_mapped(new)
                && let (start, true) = mapping_of(pointer)
                && (size <= old || reserve(size - old, size))
            {
                let resized = mm::mremap(start.cast(), old + HEADER_BYTES, size + HEADER_BYTES, MremapFlags::MAYMOVE);
                ANONYMOUS_BYTES.fetch_sub(old.max(size) - if resized.is_ok() { size } else { old }, Relaxed);
                if let Ok(start) = resized {
                    return advise(start.cast(), size).wrapping_add(HEADER_BYTES);
                }
            }
            let moved = self.alloc(new);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(pointer, old.min(size));
                self.dealloc(pointer, layout);
            }
            moved
        }
    }
}

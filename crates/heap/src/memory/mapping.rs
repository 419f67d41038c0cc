//! Zeroed memory that goes back to the operating system when it is dropped.

use std::ptr::NonNull;

use memmap2::{MmapOptions, MmapRaw};

/// Anything smaller than an operating-system page comes from the global allocator.
const SMALLEST_MAPPING_BYTES: usize = 4096;

/// Owned memory, aligned to 8 bytes.
pub(crate) struct Mapping {
    words: NonNull<[u64]>,
    mapped: Option<MmapRaw>,
}

// SAFETY: a `Mapping` owns its memory, as a `Box<[u64]>` does. Users of `base` synchronise their own accesses.
unsafe impl Send for Mapping {}
// SAFETY: as for `Send`.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// `bytes` is a multiple of 8. Memory that will soon be `filled` is faulted in by one call, which costs far less
    /// than a fault for each page.
    pub fn zeroed(bytes: usize, filled: bool) -> Option<Self> {
        if bytes < SMALLEST_MAPPING_BYTES {
            return Some(Self { words: Box::leak(vec![0; bytes / 8].into_boxed_slice()).into(), mapped: None });
        }
        let mut options = MmapOptions::new();
        if filled {
            options.populate();
        }
        let mapped = MmapRaw::from(options.len(bytes).map_anon().ok()?);
        let words = NonNull::slice_from_raw_parts(NonNull::new(mapped.as_mut_ptr().cast())?, bytes / 8);
        Some(Self { words, mapped: Some(mapped) })
    }

    #[inline]
    pub fn base(&self) -> *mut u8 {
        self.words.as_ptr().cast()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.words.len() * 8
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        // SAFETY: the memory is owned and was zeroed. A mapping is used through `base` or as words, never both.
        unsafe { self.words.as_ref() }
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [u64] {
        // SAFETY: as in `words`, and the borrow is exclusive.
        unsafe { self.words.as_mut() }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.mapped.is_none() {
            // SAFETY: `zeroed` leaked this box.
            drop(unsafe { Box::from_raw(self.words.as_ptr()) });
        }
    }
}

/// Starts loading the cache line at `pointer`.
#[inline]
pub(crate) fn prefetch<T>(pointer: *const T) {
    cfg_select! {
        all(target_arch = "x86_64", not(miri)) => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch never faults, and every x86-64 processor has SSE.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(pointer.cast()) }
        }
        all(target_arch = "aarch64", not(miri)) => {
            // SAFETY: a prefetch never faults and changes nothing.
            unsafe { std::arch::asm!("prfm pldl1keep, [{}]", in(reg) pointer, options(nostack, readonly, preserves_flags)) }
        }
        _ => {
            let _ = pointer;
        }
    }
}

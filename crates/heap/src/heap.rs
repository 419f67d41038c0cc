//! The heap's public face.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::Ordering::Release;
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;

use crate::builder::{Builder, Settings};
use crate::shared::Shared;
use crate::{AllocError, Bytes, Inspection, Stats, Str, background, eden};

/// A generational heap of strings. Share it between threads by reference, or in an `Arc`.
///
/// Its strings may outlive it: the memory is then freed after the last of them.
pub struct Heap {
    pub(crate) shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Heap {
    /// The longest string, in bytes: 1 GiB.
    pub const MAX_LEN: usize = 1 << 30;

    /// Starts from the default settings.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A process-wide heap with the default settings, built on first use.
    pub fn global() -> &'static Self {
        static GLOBAL: LazyLock<Heap> = LazyLock::new(Heap::default);
        &GLOBAL
    }

    pub(crate) fn new(settings: Settings) -> Self {
        let shared = Arc::new(Shared::new(settings));
        let spawn = || background::spawn(&shared).expect("the string heap's thread could not be started");
        Self { thread: (!shared.settings.manual).then(spawn), shared }
    }

    /// Copies `text` into the heap, without hashing it.
    ///
    /// # Panics
    /// Where [`try_alloc`](Self::try_alloc) fails.
    #[inline]
    pub fn alloc(&self, text: &str) -> Str {
        Str(self.alloc_bytes(text.as_bytes()))
    }

    /// Like [`alloc`](Self::alloc), but reports a full heap or an oversized string.
    ///
    /// ```
    /// use heapfold_heap::{AllocError, Heap};
    ///
    /// let heap = Heap::builder().max_bytes(1 << 20).build();
    /// assert_eq!(heap.try_alloc(&"x".repeat(2 << 20)), Err(AllocError::Full));
    /// assert!(heap.try_alloc("still usable").is_ok());
    /// ```
    #[inline]
    pub fn try_alloc(&self, text: &str) -> Result<Str, AllocError> {
        self.try_alloc_bytes(text.as_bytes()).map(Str)
    }

    /// Like [`alloc`](Self::alloc), for bytes that need not be UTF-8.
    #[inline]
    pub fn alloc_bytes(&self, bytes: &[u8]) -> Bytes {
        self.try_alloc_bytes(bytes).unwrap_or_else(|error| fail(error))
    }

    /// Like [`try_alloc`](Self::try_alloc), for bytes that need not be UTF-8.
    #[inline]
    pub fn try_alloc_bytes(&self, bytes: &[u8]) -> Result<Bytes, AllocError> {
        match eden::alloc_in_place(&self.shared, bytes, false) {
            Some(handle) => Ok(handle),
            None => self.refill_and_alloc(bytes),
        }
    }

    #[cold]
    fn refill_and_alloc(&self, bytes: &[u8]) -> Result<Bytes, AllocError> {
        self.alloc_slowly(bytes.len(), &|| eden::alloc(&self.shared, bytes, false))
    }

    /// Returns the one interned string with this text. Unlike deduplication, this hashes on the caller's thread and
    /// merges identities. The interner forgets a value when its last handle goes.
    ///
    /// ```
    /// let heap = heapfold_heap::Heap::builder().build();
    /// let region = heap.intern("US-EAST");
    /// assert!(region.same(&heap.intern("US-EAST")));
    /// assert!(!region.same(&heap.alloc("US-EAST")));
    /// ```
    ///
    /// # Panics
    /// Where [`try_intern`](Self::try_intern) fails.
    pub fn intern(&self, text: &str) -> Str {
        self.try_intern(text).unwrap_or_else(|error| fail(error))
    }

    /// Like [`intern`](Self::intern), but reports a full heap or an oversized string.
    pub fn try_intern(&self, text: &str) -> Result<Str, AllocError> {
        let (heap, bytes) = (&self.shared, text.as_bytes());
        let (interner, hash) = (&heap.interner, heap.hash(bytes));
        match interner.get_or_alloc(bytes, hash, || eden::alloc_in_place(heap, bytes, true)) {
            Some(handle) => Ok(handle),
            None => self
                .alloc_slowly(bytes.len(), &|| interner.get_or_alloc(bytes, hash, || eden::alloc(heap, bytes, true))),
        }
        .map(Str)
    }

    /// Keeps the collector up with allocation, then runs `alloc`. No lock may be held.
    #[cold]
    fn alloc_slowly(&self, len: usize, alloc: &dyn Fn() -> Option<Bytes>) -> Result<Bytes, AllocError> {
        let heap = &*self.shared;
        if len > Self::MAX_LEN {
            return Err(AllocError::TooLong { len });
        }
        while heap.is_over_young_budget()
            && heap.with_mover(|mover| heap.is_over_young_budget() && mover.step(heap, true))
        {}
        if let Some(thread) = &self.thread
            && heap.eden_is_full()
        {
            thread.thread().unpark();
        }
        alloc().or_else(|| self.collect_and_retry(len, alloc)).ok_or(AllocError::Full)
    }

    fn collect_and_retry(&self, len: usize, alloc: &dyn Fn() -> Option<Bytes>) -> Option<Bytes> {
        // What a collection frees may have to wait for another thread to finish a read, so one try is not enough.
        let tries = if len > self.shared.settings.max_bytes { 0 } else { 8 };
        for attempt in 0..tries {
            self.collect();
            match alloc() {
                None if self.stats().retired_bytes > 0 => {
                    std::thread::sleep(std::time::Duration::from_micros(50 << attempt))
                }
                outcome => return outcome,
            }
        }
        None
    }

    /// Ages every young string by one collection. Those that reach the threshold, or overflow survivor space, join
    /// the queue of candidates.
    ///
    /// This, [`drain`](Self::drain) and [`collect_old`](Self::collect_old) are the background thread's own steps.
    /// Any thread may call them at any time, and none of them waits for a guard.
    ///
    /// ```
    /// let heap = heapfold_heap::Heap::builder().age_threshold(2).manual().build();
    /// let kept = [heap.alloc("kept"), heap.alloc("kept")];
    /// let brief = heap.alloc("brief");
    /// heap.collect_young();
    /// drop(brief);
    /// heap.collect_young();
    /// heap.drain();
    /// assert_eq!((heap.stats().total.inspected, heap.stats().table_entries), (2, 1));
    ///
    /// drop(kept);
    /// heap.collect_old();
    /// assert_eq!(heap.stats().table_entries, 0);
    /// ```
    pub fn collect_young(&self) {
        let heap = &*self.shared;
        heap.with_mover(|mover| mover.collect_young(heap, heap.settings.survivor_bytes));
    }

    /// Deduplicates the candidates that are in the queue now.
    pub fn drain(&self) {
        self.drain_with(|_| {});
    }

    /// Like [`drain`](Self::drain), and tells `observe` of each candidate that this call inspects. It is called with
    /// no lock held, and its time does not count in the statistics.
    pub fn drain_with(&self, mut observe: impl FnMut(Inspection)) {
        let heap = &*self.shared;
        let mut inspections = Vec::new();
        let queued = heap.mover.lock().queued_spans();
        for _ in 0..queued {
            if !heap.with_mover(|mover| mover.drain_span(heap, |inspection| inspections.push(inspection))) {
                break;
            }
            inspections.drain(..).for_each(&mut observe);
        }
    }

    /// Frees dead old strings and their table entries, compacts old space, and returns spare memory to the operating
    /// system.
    pub fn collect_old(&self) {
        let heap = &*self.shared;
        heap.with_mover(|mover| mover.collect_old(heap));
    }

    /// A full collection: every young string is deduplicated now, whatever its age, and all garbage is freed.
    /// It suits the end of a bulk load.
    pub fn collect(&self) {
        let heap = &*self.shared;
        eden::leave(&self.shared);
        heap.with_mover(|mover| mover.collect_young(heap, 0));
        self.drain();
        self.collect_old();
    }

    /// What the heap has done, and what it holds.
    pub fn stats(&self) -> Stats {
        self.shared.mover.lock().stats(&self.shared)
    }
}

#[cold]
fn fail(error: AllocError) -> ! {
    panic!("{error}")
}

impl Default for Heap {
    fn default() -> Self {
        Self::builder().build()
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Heap").field(&self.stats()).finish()
    }
}

// No caller's code runs under a lock, so a caller's panic cannot leave the heap half changed.
impl UnwindSafe for Heap {}
impl RefUnwindSafe for Heap {}

impl Drop for Heap {
    fn drop(&mut self) {
        eden::leave(&self.shared);
        self.shared.closed.store(true, Release);
        match (self.thread.take(), self.shared.has_live_strings()) {
            (Some(thread), false) => {
                thread.thread().unpark();
                let _ = thread.join();
            }
            // If the thread cannot start, the memory leaks and the strings stay valid.
            (None, true) => drop(background::spawn(&self.shared)),
            (Some(_), true) | (None, false) => {}
        }
    }
}

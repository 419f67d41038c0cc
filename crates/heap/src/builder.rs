//! A heap's settings.

use std::time::Duration;

use crate::Heap;
use crate::memory::MAX_REGION_BYTES;

const MIB: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub age_threshold: u8,
    pub eden_bytes: usize,
    pub survivor_bytes: usize,
    pub young_budget_bytes: usize,
    pub max_bytes: usize,
    pub interval: Duration,
    pub manual: bool,
    // Only tests change the rest: to get tiny regions, no pooling and colliding hashes.
    pub region_bytes: usize,
    pub spare_bytes: usize,
    pub hash_mask: u32,
}

/// Configures a [`Heap`]. The defaults suit a long-running service.
///
/// ```
/// let heap = heapfold_heap::Heap::builder().age_threshold(5).max_bytes(1 << 30).build();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder(pub(crate) Settings);

impl Default for Builder {
    fn default() -> Self {
        Self(Settings {
            age_threshold: 3,
            eden_bytes: 8 * MIB,
            survivor_bytes: 32 * MIB,
            young_budget_bytes: 256 * MIB,
            max_bytes: usize::MAX,
            interval: Duration::from_millis(200),
            manual: false,
            region_bytes: MAX_REGION_BYTES,
            spare_bytes: 32 * MIB,
            hash_mask: u32::MAX,
        })
    }
}

impl Builder {
    /// The young collections that a string must survive to become a candidate: 3 by default, and at least 1.
    pub fn age_threshold(mut self, collections: u8) -> Self {
        self.0.age_threshold = collections.max(1);
        self
    }

    /// The allocation that starts a young collection: 8 MiB by default, and at most a quarter of the young budget.
    pub fn eden_bytes(mut self, bytes: usize) -> Self {
        self.0.eden_bytes = bytes;
        self
    }

    /// The room for strings below the age threshold: 32 MiB by default, and at most half of the young budget.
    /// When it overflows, the oldest become candidates early.
    pub fn survivor_bytes(mut self, bytes: usize) -> Self {
        self.0.survivor_bytes = bytes;
        self
    }

    /// The most that eden, survivors and waiting candidates may take: 256 MiB by default. Past it, a thread that
    /// allocates does some of the collector's work first.
    pub fn young_budget_bytes(mut self, bytes: usize) -> Self {
        self.0.young_budget_bytes = bytes;
        self
    }

    /// The memory past which allocation fails; by default there is only the process-wide limit. Each thread that
    /// allocates needs 320 KiB of it. The tables, and 1 MiB in which a full heap collects, come on top.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.0.max_bytes = bytes;
        self
    }

    /// The period of the timer that ages the strings of a quiet heap: 200 ms by default, and at least 1 ms.
    pub fn interval(mut self, interval: Duration) -> Self {
        self.0.interval = interval.max(Duration::from_millis(1));
        self
    }

    /// Starts no thread: the caller runs [`Heap::collect_young`], [`Heap::drain`] and [`Heap::collect_old`].
    /// Only if the heap is dropped before its strings does a thread start, to free them later.
    pub fn manual(mut self) -> Self {
        self.0.manual = true;
        self
    }

    /// Builds the heap.
    ///
    /// # Panics
    /// If the operating system refuses the background thread.
    pub fn build(self) -> Heap {
        let mut settings = self.0;
        // With these caps, a heap that is over its budget always has a full eden or a backlog to work on.
        settings.eden_bytes = settings.eden_bytes.min(settings.young_budget_bytes / 4).max(1);
        settings.survivor_bytes = settings.survivor_bytes.min(settings.young_budget_bytes / 2);
        Heap::new(settings)
    }
}

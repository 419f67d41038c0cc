//! Readers pin an epoch, and retired regions wait until every earlier pin has ended.

use std::sync::Arc;

use crossbeam_epoch::{Collector, LocalHandle};

use crate::memory::Span;
use crate::sync::{AtomicBool, Ordering, Safeguard, is_weakened, thread_local};

// Private, so that other users of crossbeam can neither delay this crate's memory nor supply a guard that protects
// nothing.
cfg_select! {
    loom => { loom::lazy_static! { static ref COLLECTOR: Collector = Collector::new(); } }
    _ => { static COLLECTOR: std::sync::LazyLock<Collector> = std::sync::LazyLock::new(Collector::new); }
}

thread_local! {
    static PARTICIPANT: LocalHandle = COLLECTOR.register();
}

/// Keeps borrowed text in place, in every heap. It never blocks the collector, but delays the freeing of memory for
/// as long as it is held. It cannot leave its thread.
#[derive(Debug)]
pub struct Guard(crossbeam_epoch::Guard);

/// Pins this thread, so that text can be borrowed. One guard can serve many reads, and guards can nest.
///
/// ```
/// use heapfold_heap::{Heap, pin};
///
/// let heap = Heap::builder().build();
/// let words = ["one", "guard"].map(|word| heap.alloc(word));
/// let guard = pin();
/// let borrowed: Vec<&str> = words.iter().map(|word| word.get(&guard)).collect();
/// assert_eq!(borrowed.join(" "), "one guard");
/// ```
#[inline]
#[must_use]
pub fn pin() -> Guard {
    // The thread-local has gone if another one's destructor reads a string.
    Guard(PARTICIPANT.try_with(LocalHandle::pin).unwrap_or_else(|_| COLLECTOR.register().pin()))
}

/// Spans that no slot names any more, but that a reader may still be in.
///
/// The epoch collector runs deferred work on any thread that pins, so it is given only a flag to set. The mover does
/// the unmapping, and no reader pays for it.
#[derive(Default)]
pub(crate) struct Limbo {
    retired: Vec<Span>,
    waiting: Option<Batch>,
    bytes: usize,
}

struct Batch {
    spans: Vec<Span>,
    expired: Arc<AtomicBool>,
}

impl Limbo {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn retire(&mut self, span: Span) {
        if !is_weakened(Safeguard::Deferral) {
            self.bytes += span.bytes();
            self.retired.push(span);
        }
    }

    /// Frees what no guard can reach. It never waits for one.
    pub fn reclaim(&mut self) {
        while let Some(batch) = self.waiting.take().or_else(|| Batch::start(&mut self.retired)) {
            if !batch.try_expire() {
                self.waiting = Some(batch);
                return;
            }
            self.bytes -= batch.spans.iter().map(Span::bytes).sum::<usize>();
        }
    }
}

impl Batch {
    fn start(retired: &mut Vec<Span>) -> Option<Self> {
        (!retired.is_empty()).then(|| {
            let expired = Arc::new(AtomicBool::new(false));
            let flag = Arc::clone(&expired);
            let Guard(guard) = pin();
            // Release: passes on to `try_expire` that the older guards have gone.
            guard.defer(move || flag.store(true, Ordering::Release));
            guard.flush();
            Self { spans: std::mem::take(retired), expired }
        })
    }

    /// Deferred work runs after the epoch has advanced twice, and each flush advances it once at most.
    fn try_expire(&self) -> bool {
        (0..2).any(|_| {
            pin().0.flush();
            self.expired.load(Ordering::Acquire)
        })
    }
}

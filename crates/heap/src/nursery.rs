//! Where allocating threads leave their regions for the mover.
//!
//! The mover never takes a region away from its thread. It collects the bodies below the published top while the thread
//! goes on above it, so the strings of an idle thread age like any others.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::memory::{Region, Span};
use crate::sync::Mutex;

/// The eden regions of all threads.
#[derive(Default)]
pub(crate) struct Nursery {
    /// Each region, and how much of it has been collected.
    regions: Mutex<Vec<(Arc<Region>, usize)>>,
    fresh_bytes: AtomicUsize,
}

impl Nursery {
    pub fn add(&self, region: &Arc<Region>) {
        let mut regions = self.regions.lock();
        regions.push((Arc::clone(region), 0));
        self.fresh_bytes.fetch_add(region.bytes(), Relaxed);
    }

    /// The size of the regions opened since the last `take_spans`.
    pub fn fresh_bytes(&self) -> usize {
        self.fresh_bytes.load(Relaxed)
    }

    /// What `take_spans` would return, and some empty spans.
    pub fn uncollected_spans(&self) -> Vec<Span> {
        self.regions.lock().iter().map(|(region, collected)| region.span_from(*collected)).collect()
    }

    /// Whether `take_spans` has anything to return or to release.
    pub fn needs_collecting(&self) -> bool {
        self.uncollected_spans().iter().any(|span| span.bytes() > 0 || span.region.is_sealed())
    }

    /// The bodies allocated since the last call, oldest first.
    pub fn take_spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut regions = self.regions.lock();
        self.fresh_bytes.store(0, Relaxed);
        regions.retain_mut(|(region, collected)| {
            let is_sealed = region.is_sealed();
            let span = region.span_from(*collected);
            *collected = span.end();
            if span.bytes() > 0 {
                spans.push(span);
            }
            !is_sealed
        });
        spans
    }
}

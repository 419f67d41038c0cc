//! The background thread. It wakes when eden fills and on a timer, and ends with the heap's last string.
//!
//! For the first interval of a burst of allocation it only ages and frees strings, so that a short burst does not
//! compete with hashing for the cores.

use std::io;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::shared::Shared;

pub(crate) fn spawn(heap: &Arc<Shared>) -> io::Result<JoinHandle<()>> {
    // Handles point into the heap's memory, so it must leak if the thread fails to start or to finish.
    let heap = ManuallyDrop::new(Arc::clone(heap));
    thread::Builder::new().name("heapfold-dedup".into()).spawn(move || {
        run(&heap);
        drop(ManuallyDrop::into_inner(heap));
    })
}

fn run(heap: &Shared) {
    let interval = heap.settings.interval;
    let mut last_tick = Instant::now();
    let mut collections_at_last_tick = 0;
    let mut burst: Option<Burst> = None;
    loop {
        if last_tick.elapsed() >= interval {
            collections_at_last_tick = heap.with_mover(|mover| mover.tick(heap, collections_at_last_tick));
            last_tick = Instant::now();
        }
        burst = Burst::update(burst, heap.eden_is_full(), interval);
        let may_hash = burst.is_none_or(|burst| burst.start.elapsed() >= interval) || heap.is_near_young_budget();
        if heap.with_mover(|mover| mover.step(heap, may_hash)) {
            continue;
        }
        // Acquire: pairs with `Heap::drop`, to see the last allocation.
        if heap.closed.load(Acquire) && !heap.has_live_strings() {
            return;
        }
        thread::park_timeout(interval.saturating_sub(last_tick.elapsed()));
    }
}

/// A spell in which eden fills faster than the timer ticks.
#[derive(Clone, Copy)]
struct Burst {
    start: Instant,
    eden_last_full: Instant,
}

impl Burst {
    fn update(burst: Option<Self>, eden_is_full: bool, interval: Duration) -> Option<Self> {
        let now = Instant::now();
        let burst = burst.filter(|burst| now - burst.eden_last_full < interval);
        if eden_is_full {
            Some(Self { start: burst.map_or(now, |burst| burst.start), eden_last_full: now })
        } else {
            burst
        }
    }
}
